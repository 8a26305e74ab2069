//! `assay suggest` and `assay init`

use std::fs;

use serde_json::{Value, json};

use crate::support::Folder;

fn csv(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", (1..=rows).map(|number| row(number) + "\n").collect::<String>())
}

/// `client` is a customer, with 5% orphans. `depot` is a site, which only its values show. `floor` is no link at all.
fn shop(more: &str) -> Folder {
    let customers = csv("id,email,manager_id", 40, |n| format!("{n},person{n}@example.org,"));
    let sites = csv("code,size", 30, |n| format!("S{n:03},{n}"));
    let orders = csv("order_id,client,depot,floor,status,amount,ordered_on,shipped_on,voucher", 200, |n| {
        let (client, status) = (if n % 20 == 0 { 99 } else { n % 40 + 1 }, ["open", "paid"][n % 2]);
        let (day, depot, floor) = (n % 20 + 1, n % 7 + 1, n % 12 + 1);
        format!("{n},{client},S{depot:03},{floor},{status},{n}.50,2024-01-{day:02},2024-02-{day:02},V-{:04}", n / 2)
    });
    let lines = csv("order_id,line_no,quantity", 600, |n| format!("{},{},{n}", n.div_ceil(3), n % 3));
    let tables = ["customers", "sites", "lines", "orders"].map(|name| format!("  {name}:\n    source: {name}.csv\n"));
    let project = format!("version: 1\ntables:\n{}{more}", tables.concat());
    let files = [
        ("customers.csv", customers),
        ("sites.csv", sites),
        ("orders.csv", orders),
        ("lines.csv", lines),
        ("assay.yaml", project),
    ];
    Folder::with(&files.each_ref().map(|(name, text)| (*name, text.as_str())))
}

fn suggest(folder: &Folder, table: &str) -> Value {
    folder.assay(&["suggest", "--table", table, "--format", "json"]).exits(0).json()
}

fn of_kind<'a>(found: &'a Value, kind: &str) -> Vec<&'a Value> {
    found["checks"].as_array().unwrap().iter().filter(|check| check["kind"] == kind).collect()
}

fn names(found: &Value, kind: &str) -> Vec<String> {
    of_kind(found, kind).iter().map(|check| check["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn links_are_found_under_other_names_and_with_orphans_but_not_among_small_integers() {
    let found = suggest(&shop(""), "orders");
    assert_eq!(names(&found, "link"), ["foreign_key(client)", "foreign_key(depot)"]);
    let client = of_kind(&found, "link")[0];
    assert_eq!(client["check"]["with"], json!({"columns": ["client"], "table": "customers", "references": ["id"]}));
    assert_eq!(
        (&client["failed"], &client["pass_rate"], &client["check"]["threshold"]),
        (&json!(10), &json!(0.95), &json!(90))
    );
}

#[test]
fn each_kind_of_check_is_proposed() {
    let folder = shop(
        "rules:\n  modest: {sql: \"{{amount}} < 199\"}\n  huge: {sql: \"{{amount}} > 190\"}\n  other: {sql: \"{{x}} > 0\"}",
    );
    let found = suggest(&folder, "orders");
    assert_eq!(names(&found, "key"), ["unique(order_id)"]);
    assert_eq!(names(&found, "required").len(), 9);
    assert_eq!(names(&found, "list"), ["in_list(status)"]);
    assert!(names(&found, "range").contains(&"in_range(amount)".into()));
    assert_eq!(of_kind(&found, "format")[0]["check"]["with"]["pattern"], "^[A-Z]-[0-9]{4}$");
    assert!(names(&found, "dates").contains(&"compare(ordered_on,shipped_on)".into()));
    assert_eq!(names(&found, "rule"), ["modest(amount)"]);
    assert_eq!(names(&suggest(&folder, "lines"), "key"), ["unique(order_id,line_no)"]);

    let customers = suggest(&folder, "customers");
    assert_eq!(names(&customers, "format"), ["has_format(email)"]);
    assert_eq!(customers["sensitive"], json!([{"column": "email", "reason": "It holds e-mail addresses."}]));
}

#[test]
fn what_is_printed_can_be_pasted_passes_and_is_not_proposed_again() {
    let text = shop("").assay(&["suggest", "--table", "orders"]).exits(0).stdout;
    let folder = shop(&text.lines().map(|line| format!("    {line}\n")).collect::<String>());
    folder.assay(&["check", "--no-history"]).exits(0);
    assert_eq!(suggest(&folder, "orders")["checks"], json!([]));
}

#[test]
fn a_sensitive_columns_values_are_in_no_suggestion() {
    let found = suggest(&shop("    columns: {status: {sensitive: true}, voucher: {sensitive: true}}"), "orders");
    assert_eq!((names(&found, "list"), names(&found, "format")), (vec![], vec![]));
    assert!(!found.to_string().contains("paid"));
}

#[test]
fn a_reference_that_cannot_be_read_is_noted() {
    let folder = shop("");
    fs::remove_file(folder.path("sites.csv")).unwrap();
    let found = suggest(&folder, "orders");
    assert!(found["notes"][0].as_str().unwrap().starts_with("no links to sites"), "{found}");
    folder.assay(&["suggest", "--table", "sites"]).exits(3);
    assert!(folder.assay(&["suggest", "--table", "order"]).exits(2).stderr.contains("did you mean `orders`"));
}

#[test]
fn init_writes_a_project_that_passes_catches_a_bad_load_and_is_never_overwritten() {
    let folder = shop("");
    fs::remove_file(folder.path("assay.yaml")).unwrap();
    folder.assay(&["init"]).exits(0);
    folder.assay(&["check", "--no-history"]).exits(0);
    let written = fs::read_to_string(folder.path("assay.yaml")).unwrap();
    assert!(written.contains("email: {sensitive: true}") && written.contains("key: [order_id, line_no]"), "{written}");

    folder.write("sites.csv", "code,size\nS001,1\n");
    folder.assay(&["check", "--no-history"]).exits(1);
    assert!(folder.assay(&["init"]).exits(2).stderr.contains("exists already"));
    assert_eq!(fs::read_to_string(folder.path("assay.yaml")).unwrap(), written);
}

#[test]
fn init_works_out_how_to_read_awkward_files() {
    let folder = Folder::with(&[
        ("data/Order Items [1].csv", "\"a\nb: #\",yes,{{x}}\n1,2,3\n2,NA,3\n"),
        ("data/countries.csv", "code\nNA\nDE\n"),
        ("days/2024-01.csv", "n\n1\n"),
        ("days/2024-02.csv", "n\n2\n"),
        ("empty.csv", "a,b\n"),
        ("ragged.csv", "a,b\n1,2\n1,2,3\n"),
        ("notes.txt", "hello"),
    ]);
    folder.write("preise.csv", b"Preise\nid;preis;tag;ort\n1;19,99;31.01.2024;K\xf6ln\n2;5,5;01.02.2024;Ulm\n");
    assert!(folder.assay(&["init"]).exits(0).stdout.contains("left out: ragged.csv, line 3"));
    let report = folder.assay(&["check", "--no-history", "--format", "json"]).exits(0).json();
    let tables: Vec<_> = report["tables"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["name"].clone(), it["rows"]["accepted"].clone()))
        .collect();
    assert_eq!(json!(tables), json!([["order_items_1", 2], ["countries", 2], ["days", 2], ["preise", 2]]));
    let written = fs::read_to_string(folder.path("assay.yaml")).unwrap();
    assert_eq!(written.matches("nulls: [NA]").count(), 1, "{written}");
    assert!(written.contains(r#"read: {decimal: ",", encoding: windows-1252, skip: 1}"#), "{written}");
    assert!(written.contains(r#"tag: {type: date, format: "%d.%m.%Y"}"#), "{written}");
}

#[test]
fn init_needs_some_data() {
    let folder = Folder::with(&[("notes.txt", "hello")]);
    assert!(folder.assay(&["init"]).exits(2).stderr.contains("no data file"));
    assert!(folder.assay(&["init", "notes.txt"]).exits(2).stderr.contains("not a folder"));
    assert!(!folder.path("assay.yaml").exists());
}
