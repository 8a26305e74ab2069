//! `assay import`: what it writes is judged on data with known faults.

use serde_json::{Value, json};

use crate::support::Folder;

const ORDERS: &str = "id,customer,status,total,note\n1,1,paid,5,x\n2,9,lost,0,N/A\n2,1,test,-1,\n,1,paid,7.5,y\n";
const CUSTOMERS: &str = "id,email\n1,a@example.org\n2,nobody\n";

fn folder(file: &str) -> Folder {
    Folder::with(&[
        ("in.yml", file),
        ("data/orders.csv", ORDERS),
        ("data/customers.csv", CUSTOMERS),
        ("data/crm.people.csv", CUSTOMERS),
    ])
}

/// The notes of the import; then each check's name, status, failed rows and gate.
fn import_and_check(file: &str) -> (Vec<String>, Vec<String>) {
    let folder = folder(file);
    let imported = folder.assay(&["import", "in.yml", "--format", "json"]).exits(0).json();
    let word = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let line = |entry: &Value, keys: &[&str]| keys.iter().map(|key| word(&entry[key])).collect::<Vec<_>>().join(" ");
    let report = folder.assay(&["check", "--format", "json", "--no-history"]).exits(1).json();
    let checks = report["tables"].as_array().unwrap().iter().flat_map(|table| table["checks"].as_array().unwrap());
    let notes = imported["notes"].as_array().unwrap().iter().map(|note| line(note, &["place", "carried"]));
    (notes.collect(), checks.map(|check| line(check, &["name", "status", "failed", "gate"])).collect())
}

#[test]
fn dbts_tests_keep_their_meaning() {
    let (notes, checks) = import_and_check(
        r#"
version: 2
sources:
  - name: crm
    tables:
      - name: people
        freshness: {error_after: {count: 1, period: day}}
models:
  - name: orders
    tests:
      - dbt_utils.expression_is_true: {expression: "total >= 0"}
      - dbt_utils.equal_rowcount: {compare_model: "ref('customers')", group_by_columns: [id]}
    columns:
      - name: id
        tests: [unique, not_null, my_own_test]
      - name: customer
        data_tests:
          - relationships: {arguments: {to: "source('crm', 'people')", field: id}, config: {severity: warn}}
          - not_null: {config: {where: "day > {{ var('start') }}"}}
      - name: status
        tests:
          - accepted_values: {name: known, values: [paid], config: {where: "status <> 'test'", error_if: ">1"}}
      - name: total
        tests:
          - dbt_utils.accepted_range: {min_value: 0, inclusive: false}
          - dbt_utils.expression_is_true: {expression: "> 0; DROP TABLE orders"}
      - name: note
        tests: [{test_name: dbt_utils.not_null_proportion, at_least: 0.75}]
"#,
    );
    let expected = [
        "orders_expression fail 1 block",
        "unique(id) fail 2 block",
        "not_null(id) fail 1 block",
        "foreign_key(customer) fail 1 warn",
        "known pass 1 block",
        "orders_range fail 2 block",
        "not_null(note) pass 1 block",
    ];
    assert_eq!(checks, expected);
    let expected = [
        "orders, dbt_utils.equal_rowcount false",
        "orders.id, my_own_test false",
        "orders.customer, not_null false",
        "orders.status, accepted_values true",
        "crm.people, freshness error_after false",
        "orders.total, dbt_utils.expression_is_true false",
    ];
    assert_eq!(notes, expected);
}

#[test]
fn a_contracts_rules_keep_their_meaning() {
    let (notes, checks) = import_and_check(
        r#"
apiVersion: v3.1.0
kind: DataContract
slaProperties: [{property: retention, value: 3, unit: y}]
schema:
  - name: orders
    quality:
      - {id: size, metric: rowCount, mustBeBetween: [1, 4]}
      - {id: takings, type: sql, query: "SELECT SUM(total) FROM {object};", mustBeGreaterThan: 11.5}
      - {id: theirs, type: custom, engine: soda, implementation: x}
    properties:
      - {name: id, primaryKey: true}
      - {name: buyer, physicalName: customer, relationships: [{to: schema/c/properties/key}, {to: other.yaml#/schema/x}]}
      - name: status
        quality: [{id: known, metric: invalidValues, arguments: {validValues: [paid, test]}, mustBeLessThan: 2}]
      - {name: total, logicalType: integer, logicalTypeOptions: {exclusiveMinimum: 0, format: i32}}
      - name: note
        quality:
          - {id: under_a_quarter, metric: nullValues, mustBeLessThan: 25, unit: percent}
          - {id: up_to_a_quarter, metric: nullValues, mustBeLessOrEqualTo: 25, unit: percent}
          - {id: missing, metric: missingValues, arguments: {missingValues: [null, N/A]}, mustBe: 0, severity: warning}
  - name: customers
    id: c
    properties:
      - {name: id, id: key}
      - {name: email, classification: restricted, logicalTypeOptions: {pattern: "@"}}
"#,
    );
    let expected = [
        "has_schema pass 0 block",
        "unique(id) fail 2 block",
        "not_null(id) fail 1 block",
        "foreign_key(customer) fail 1 block",
        "known pass 1 block",
        "convertible(total) fail 1 block",
        "orders_bound fail 2 block",
        "under_a_quarter fail 4 block",
        "up_to_a_quarter pass 1 block",
        "missing fail 2 warn",
        "size pass 0 block",
        "takings fail 4 block",
        "has_schema pass 0 block",
        "matches(email) fail 1 block",
    ];
    assert_eq!(checks, expected);
    let expected = [
        "orders.customer, relationship false",
        "orders.total, format false",
        "orders, quality theirs false",
        "slaProperties, retention false",
    ];
    assert_eq!(notes, expected);
}

#[test]
fn nothing_is_overwritten_and_other_files_are_refused() {
    let folder = folder("models: [{name: orders, columns: [{name: id, tests: [unique]}]}]");
    folder.assay(&["import", "in.yml", "--source", "exports/{table}.parquet"]).exits(0);
    assert!(std::fs::read_to_string(folder.path("assay.yaml")).unwrap().contains("exports/orders.parquet"));
    assert!(folder.assay(&["import", "in.yml"]).exits(2).stderr.contains("is there already"));
    for (file, words) in
        [(json!({"a": 1}), "neither"), (json!({"kind": "DataContract", "apiVersion": "v2.2.2"}), "reads version 3")]
    {
        folder.write("in.yml", file.to_string());
        assert!(folder.assay(&["import", "in.yml", "--out", "new.yaml"]).exits(2).stderr.contains(words));
    }
}
