//! Commands and their arguments.

use serde_json::{Value, json};

use crate::support::{Folder, repository};

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap()).collect()
}

#[test]
fn table_and_check_select_what_runs() {
    let folder = Folder::with_examples();
    let check =
        |more: &[&str]| folder.assay(&[&["check", "examples/shop", "--no-history", "--format", "json"], more].concat());
    assert_eq!(
        names(&check(&["--table", "lines", "--table", "customers"]).exits(0).json()["tables"]),
        ["customers", "lines"]
    );

    let report = check(&["--check", "known_customer"]).exits(0).json();
    assert_eq!(names(&report["tables"]), ["orders"]);
    assert_eq!(names(&report["tables"][0]["checks"]), ["known_customer"]);

    assert!(check(&["--table", "order"]).exits(2).stderr.contains("`orders`"));
    assert!(check(&["--check", "known_custmer"]).exits(2).stderr.contains("`known_customer`"));
    assert!(check(&["--table", "products"]).exits(2).stderr.contains("products"));
}

#[test]
fn now_takes_iso_times_only() {
    let folder = Folder::with_examples();
    let at = |now| {
        folder.assay(&[
            "check",
            "examples/shop",
            "--table",
            "customers",
            "--no-history",
            "--format",
            "json",
            "--now",
            now,
        ])
    };
    for now in ["2026-03-10", "2026-03-10 00:00:00", "2026-03-10T02:00:00+02:00"] {
        assert_eq!(at(now).json()["started_at"], "2026-03-10T00:00:00Z");
    }
    for now in ["10/03/2026", "10-03-26", "today"] {
        assert!(at(now).exits(2).stderr.contains("2026-01-31"));
    }
}

#[test]
fn a_ruleset_runs_without_a_project_file() {
    let folder = Folder::with(&[
        ("in/orders.csv", "id,customer\n1,7\n2,9\n"),
        ("old.csv", "id\n7\n"),
        ("rules.dqdl", r#"Rules = [ReferentialIntegrity "customer" "orders.id" = 1.0]"#),
    ]);
    let args = [
        "check",
        "in/orders.csv",
        "--no-history",
        "--format",
        "json",
        "--dqdl",
        "rules.dqdl",
        "--ref",
        "orders=old.csv",
    ];
    let table = &folder.assay(&args).exits(1).json()["tables"][0];
    assert_eq!((&table["name"], &table["checks"][0]["failed"]), (&json!("orders_checked"), &json!(1)));

    folder.write("rules.dqdl", r#"Rules = [RowCountMatch "ref" = 1.0]"#);
    assert!(folder.assay(&args).exits(2).stderr.contains("rules.dqdl:1"));
    let lost = folder.assay(&["check", "in/orders.csv", "--dqdl", "lost.dqdl"]).exits(2).stderr;
    assert!(lost.contains("cannot read lost.dqdl") && lost.lines().count() == 1, "{lost}");
    assert!(folder.assay(&args[..5]).exits(2).stderr.contains("--dqdl"));
}

#[test]
fn a_missing_project_file_is_named() {
    assert!(Folder::with(&[]).assay(&["check"]).exits(2).stderr.contains("cannot read assay.yaml"));
}

#[test]
fn rules_lists_built_ins_and_a_projects_own() {
    let folder = Folder::with_examples();
    let listed = folder.assay(&["rules", "--project", "examples/shop", "--format", "json"]).exits(0).json();
    let names = names(&listed["rules"]);
    assert!(names.contains(&"dataset_match") && names.contains(&"catalogue_price"), "{names:?}");
    insta::assert_snapshot!(
        folder.assay(&["rules", "discounts_are_small", "--project", "examples/shop"]).exits(0).stdout
    );
    assert!(folder.assay(&["rules", "uniqe"]).exits(2).stderr.contains("did you mean `unique`?"));
}

#[test]
fn explain_names_each_check_of_the_table() {
    let plan = Folder::with_examples().assay(&["explain", "examples/shop", "--table", "orders"]).exits(0).stdout;
    assert!(
        plan.contains("known_customer") && plan.contains("lines_add_up") && !plan.contains("catalogue_price"),
        "{plan}"
    );
}

#[test]
fn schema_prints_the_committed_schema() {
    let committed = std::fs::read_to_string(repository("schema/assay.schema.json")).unwrap();
    assert!(Folder::with(&[]).assay(&["schema"]).exits(0).stdout == committed);
}
