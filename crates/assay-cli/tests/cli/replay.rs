//! Corrected rows on their way to the destination.

use serde_json::{Value, json};

use crate::outputs::each;
use crate::support::Folder;

const PROJECT: &str = "
version: 1
defaults: {gate: reject}
tables:
  orders:
    source: orders.csv
    filter: customer <> 0
    columns: {day: {type: date, format: '%d/%m/%Y'}}
    checks:
      - {rule: unique, name: once, with: {columns: [id]}}
      - {rule: in_range, name: positive, with: {column: total, min: 0}}
      - {rule: in_range, name: modest, with: {column: total, min: -1, max: 100}, gate: warn}
      - {rule: foreign_key, name: known, with: {columns: [customer], table: customers, references: [id]}}
      - {rule: row_count, with: {min: 5}, gate: block}
    publish: {to: clean.parquet, mode: append}
    quarantine: {to: bad.csv}
  customers: {source: customers.csv}
";
const ORDERS: &str = "id,customer,day,total\n1,1,01/02/2026,10\n2,1,01/02/2026,-5\n3,9,01/02/2026,30\n4,1,31/02/2026,40\n5,1,02/02/2026,50\n";

fn published(edits: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[("assay.yaml", PROJECT), ("orders.csv", ORDERS), ("customers.csv", "id\n1\n")]);
    edits.iter().for_each(|(old, new)| folder.edit("assay.yaml", old, new));
    folder.json("run", 0);
    folder
}

/// Published, there already, repeated, filtered, rejected.
fn counts(replayed: &Value) -> Value {
    ["published", "already_published", "repeated", "filtered", "rejected"]
        .iter()
        .map(|name| replayed[name].clone())
        .collect()
}

#[test]
fn good_rows_are_appended_once_and_their_violations_closed() {
    for (to, mode) in
        [("clean.parquet", "append"), ("clean/", "append"), ("clean.csv", "append"), ("clean.parquet", "replace")]
    {
        let folder = published(&[("clean.parquet, mode: append", &format!("{to}, mode: {mode}"))]);
        assert_eq!(counts(&folder.json("replay", 1)), json!([0, 0, 0, 0, 3]), "uncorrected rows stay out");

        folder.write("fixed.csv", folder.read("bad.csv"));
        folder.edit("fixed.csv", ",-5,", ",500.25,");
        // Right on its own, but the id is taken by a published row.
        folder.edit("fixed.csv", "\n4,1,31/02", "\n5,1,28/02");
        let replayed = folder.json("replay --from fixed.csv", 1);
        assert_eq!(counts(&replayed), json!([1, 0, 0, 0, 2]), "{to}");
        assert_eq!(each(&replayed["still_failing"], "checks"), json!([["known"], ["once"]]));
        assert_eq!((&replayed["closed_violations"], &replayed["skipped_checks"]), (&json!(1), &json!(["row_count"])));

        folder.edit("fixed.csv", "\n5,1,28/02", "\n4,1,28/02");
        folder.write("customers.csv", "id\n1\n9\n");
        assert_eq!(counts(&folder.json("replay --from fixed.csv", 0)), json!([2, 1, 0, 0, 0]));
        assert_eq!(counts(&folder.json("replay --from fixed.csv", 0)), json!([0, 3, 0, 0, 0]));
        assert_eq!(folder.column(to, 0), ["1", "5", "2", "3", "4"], "{to}");
        assert_eq!(folder.column(to, 3)[2], "500.25");
        assert_eq!(
            each(&folder.json("rejects --disposition open", 0)["rejects"], "check"),
            json!(["modest"]),
            "it still warns"
        );

        if mode == "append" {
            assert_eq!(
                folder.json("run", 0)["tables"][0]["publish"]["status"],
                "unchanged",
                "nor does the load double them"
            );
        }
    }
}

#[test]
fn corrections_are_checked_against_each_other_and_every_row_is_counted() {
    let folder = published(&[]);
    let header_and_rows = folder.read("bad.csv");
    let repeat = header_and_rows.lines().nth(1).unwrap();
    folder.write("fixed.csv", format!("{header_and_rows}{repeat}\n"));
    folder.edit("fixed.csv", "\n2,1,01/02/2026,-5", "\n7,1,01/02/2026,5");
    folder.edit("fixed.csv", "\n3,9,", "\n7,1,");
    folder.edit("fixed.csv", "\n4,1,31/02", "\n4,0,28/02");
    assert_eq!(counts(&folder.json("replay --from fixed.csv", 1)), json!([0, 0, 1, 1, 2]));
    assert_eq!(folder.column("clean.parquet", 0), ["1", "5"]);
}

#[test]
fn corrections_may_come_back_from_a_spreadsheet() {
    let folder = published(&[]);
    let bad = folder.read("bad.csv");
    let [header, row] = [0, 1].map(|line| bad.lines().nth(line).unwrap().replace(',', ";"));
    folder.write(
        "fixed.csv",
        format!("\u{feff}{header};Remarks\r\n;;;;;;;;;\r\n{};a refund\r\n", row.replace(";-5;", ";5;")),
    );
    assert_eq!(folder.json("replay --from fixed.csv", 0)["rows"], 1);
    assert_eq!(folder.table("clean.parquet").unwrap()[2], ["2", "1", "2026-02-01", "5"]);
}

#[test]
fn rules_in_sql_and_dqdl_see_the_published_rows_too() {
    let twice = "SELECT id FROM {{input_view}} GROUP BY id HAVING COUNT(*) > 1";
    let rule = format!("rules: {{twice: {{violations: '{twice}', merge_on: [id]}}}}\ntables:");
    for edit in [
        ("rule: unique, name: once, with: {columns: [id]}", "rule: twice"),
        ("    publish:", "    dqdl: r.dqdl\n    publish:"),
    ] {
        let folder = Folder::with(&[("assay.yaml", PROJECT), ("orders.csv", ORDERS), ("customers.csv", "id\n1\n")]);
        folder.write("r.dqdl", r#"Rules = [IsUnique "id", RowCount = 5]"#);
        folder.edit("assay.yaml", "tables:", &rule);
        folder.edit("assay.yaml", edit.0, edit.1);
        folder.write("assay.yaml", folder.read("assay.yaml").replace("name: once,", "gate: warn,"));
        folder.json("run", 0);
        folder.edit("bad.csv", "\n2,1,01/02/2026,-5", "\n1,1,01/02/2026,5");
        folder.edit("bad.csv", "\n3,9,", "\n3,1,");
        folder.json("replay", 1);
        assert_eq!(folder.column("clean.parquet", 0), ["1", "5", "3"], "{edit:?}");
    }
}

#[test]
fn a_parquet_quarantine_is_replayed_once_its_reference_is_right() {
    for bad in ["bad.parquet", "bad/"] {
        let folder = published(&[("bad.csv", bad)]);
        folder.write("customers.csv", "id\n1\n9\n");
        assert_eq!(counts(&folder.json("replay", 1)), json!([1, 0, 0, 0, 2]));
        assert_eq!(folder.table("clean.parquet").unwrap()[2], ["3", "9", "2026-02-01", "30"]);
    }
}

#[test]
fn a_row_may_point_only_at_published_rows() {
    let customers = "{source: customers.csv, checks: [{rule: in_range, with: {column: id, max: 5}}], \
                     publish: {to: customers.parquet, mode: append}}";
    let folder =
        published(&[("{source: customers.csv}", customers), ("references: [id]", "references: [id], rows: accepted")]);
    folder.write("customers.csv", "id\n2\n");
    folder.edit("bad.csv", "\n3,9,", "\n3,2,");
    assert_eq!(folder.json("replay", 1)["published"], 0);
    folder.json("run --table customers", 0);
    assert_eq!(folder.json("replay", 1)["published"], 1);
}

#[test]
fn a_check_that_cannot_run_stops_the_replay() {
    let folder = published(&[]);
    folder.edit("bad.csv", ",-5,", ",5,");
    folder.write("customers.csv", "other\n1\n");
    let done = folder.assay(&["replay"]).exits(3);
    assert!(done.stderr.contains("known could not be evaluated"), "{}", done.stderr);
    assert_eq!(folder.column("clean.parquet", 0), ["1", "5"]);
}

#[test]
fn rows_that_cannot_be_traced_or_are_masked_are_refused() {
    let folder = published(&[("columns: {day", "columns: {customer: {sensitive: true}, day")]);
    folder.refuses("replay", "row 1: `customer` is still masked");
    folder.refuses("replay --from orders.csv", "has no column `_assay_load`");
    folder.edit("bad.csv", "orders.csv,2,", "orders.csv,,");
    folder.refuses("replay", "row 1: `_assay_load` and `_assay_row` must stay");

    folder.write("orders.csv", "id,customer,day,total\n6,1,01/02/2026,-1\n");
    folder.json("run", 1);
    folder.refuses("replay", "its load is not in clean.parquet");
    assert_eq!(folder.column("clean.parquet", 0), ["1", "5"]);
}

#[test]
fn a_warning_that_could_not_be_evaluated_closes_nothing() {
    let folder = published(&[("references: [id]}}", "references: [id]}, gate: warn}")]);
    folder.edit("orders.csv", "\n2,1,", "\n2,9,");
    folder.json("run", 0);
    folder.write("fixed.csv", folder.read("bad.csv").replace(",-5,", ",5,"));
    folder.edit("assay.yaml", "{rule: unique, name: once, with: {columns: [id]}}", "{rule: not_null, each: id}");
    folder.write("customers.csv", "other\n1\n");
    assert_eq!(folder.json("replay --from fixed.csv", 1)["published"], 1);
    assert_eq!(each(&folder.json("rejects --row 2 --disposition open", 0)["rejects"], "check"), json!(["known"]));
}

#[test]
fn an_export_replaces_no_destination_and_no_reference() {
    let folder = published(&[]);
    folder.refuses("rejects --export clean.parquet", "holds rows of table `orders`");
    folder.refuses("rejects --export customers.csv", "table `customers` reads it");
}
