//! `assay test`

use serde_json::json;

use crate::outputs::each;
use crate::support::Folder;

const RULES: &str = "
version: 1
tables:
  products: {source: not-read.csv}
rules:
  priced:
    sql: |
      {{price}} BETWEEN p.list_price - {{slack}} AND p.list_price
      JOIN products p ON p.sku = {{sku}}
    params: {slack: 0}
    tests:
      - name: exact
        tables: {products: [{sku: '007', list_price: 0.30}]}
        valid: [{sku: '007', price: 0.3}]
        invalid: [{sku: '007', price: 0.29}, {sku: '007', price: 0.31}]
        unknown: [{sku: '7', price: 1}, {sku: '007'}]
      - params: {slack: 0.1}
        tables: {products: [{sku: a, list_price: 0.4}]}
        valid: [{sku: a, price: 0.3}]
  ordered:
    violations: SELECT id FROM {{input_view}} WHERE shipped < ordered OR note = ''
    merge_on: [id]
    tests:
      - valid: [{id: 1, ordered: 2026-01-09, shipped: 2026-01-10, note: null}]
        invalid: [{id: 2, ordered: 2026-01-10, shipped: 2026-01-09, note: x}, {id: 3, note: ''}]
  balanced:
    level: dataset
    sql: SELECT SUM({{amount}}) <> 0 AS condition FROM {{input_view}}
    tests: [{valid: [{amount: 5}, {amount: -5}]}, {invalid: [{amount: 5}]}]
  bare: {sql: '{{a}} > 0'}
";

#[test]
fn rules_of_every_shape_pass_their_tests_without_any_source() {
    let folder = Folder::with(&[("assay.yaml", RULES)]);
    let tested = folder.json("test", 0);
    assert_eq!(each(&tested["tests"], "name"), json!(["exact", "test 2", "test 1", "test 1", "test 2"]));
    assert_eq!(tested["untested"], json!(["bare"]));
    assert_eq!(folder.names("."), ["assay.yaml"]);
}

#[test]
fn a_rule_that_lets_a_borderline_row_through_fails() {
    let folder = Folder::with(&[("assay.yaml", &RULES.replace("slack: 0}", "slack: 0.01}"))]);
    let done = folder.assay(&["test", "--rule", "priced"]).exits(1);
    assert!(done.stdout.contains("should fail, but passes: sku='007', price=0.29\n"), "{}", done.stdout);
    assert!(done.stdout.ends_with("1 of 2 tests passed.\n"), "{}", done.stdout);
}

#[test]
fn a_test_that_shows_nothing_is_no_pass() {
    for (old, new, words) in [
        ("        tables: {products: [{sku: a, list_price: 0.4}]}\n", "", "needs rows for it under `tables`"),
        ("{sku: a, list_price: 0.4}", "{sku: a, cost: 0.4}", "list_price"),
    ] {
        let folder = Folder::with(&[("assay.yaml", RULES)]);
        folder.edit("assay.yaml", old, new);
        let error = folder.json("test", 3)["tests"][1]["error"].take();
        assert!(error.as_str().unwrap().contains(words), "{error}");
    }
    let folder = Folder::with(&[("assay.yaml", RULES)]);
    folder.refuses("test --rule bare", "nothing to test");
    folder.refuses("test --rule price", "did you mean `priced`");
}
