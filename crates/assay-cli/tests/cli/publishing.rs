//! What `assay run` writes, and when it doesn't.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::outputs::each;
use crate::support::Folder;

/// A table whose rows need a `qty` from 1 to 9, with more of its keys.
pub fn project(keys: &str) -> String {
    let check = "{rule: in_range, name: qty, with: {column: qty, min: 1, max: 9}, gate: reject}";
    format!("version: 1\ntables:\n  t: {{source: in.csv, checks: [{check}], {keys}}}\n")
}

fn load(keys: &str, csv: &str) -> Folder {
    Folder::with(&[("assay.yaml", &project(keys)), ("in.csv", csv)])
}

#[test]
fn every_row_goes_one_way_in_source_order() {
    let mut random = fastrand::Rng::with_seed(7);
    // More than one batch, part and file.
    let quantities: Vec<u32> = (0..120_000).map(|_| random.u32(0..12)).collect();
    let lines: Vec<_> = quantities.iter().enumerate().map(|(id, qty)| format!("{id},{qty}\n")).collect();
    let ids = |keep: fn(u32) -> bool| -> Vec<_> {
        (0..quantities.len()).filter(|&id| keep(quantities[id])).map(|id| id.to_string()).collect()
    };
    for (clean, bad) in [("clean.parquet", "bad.csv"), ("clean.csv", "bad/")] {
        let folder = load(&format!("filter: qty <> 11, publish: {{to: {clean}}}, quarantine: {{to: {bad}}}"), "");
        folder.edit("assay.yaml", "in.csv", "in");
        folder.write("in/a.csv", format!("id,qty\n{}", lines[..110_000].concat()));
        folder.write("in/b.csv", format!("id,qty\n{}", lines[110_000..].concat()));
        let table = &folder.json("run --no-history", 0)["tables"][0];
        assert!(folder.column(clean, 0) == ids(|qty| (1..=9).contains(&qty)), "{clean}");
        assert!(folder.column(bad, 0) == ids(|qty| qty == 0 || qty == 10), "{bad}");
        assert_eq!(table["publish"]["rows"], table["rows"]["accepted"]);
        assert_eq!(table["quarantine"]["rows"], table["rows"]["rejected"]);
        let is_traced = |row: &Vec<String>| {
            let first = if row[3] == "in/a.csv" { 0 } else { 110_000 };
            row[0].parse::<u64>().unwrap() + 1 == first + row[4].parse::<u64>().unwrap()
        };
        assert!(folder.table(bad).unwrap().iter().all(is_traced));
    }
}

#[test]
fn rejected_rows_are_as_they_arrived_with_every_check_that_they_broke() {
    for bad in ["bad.csv", "bad.parquet"] {
        let columns = "columns: {day: {type: date, format: '%d/%m/%Y'}}";
        let csv = "qty,day,note\n1,31/01/2026,fine\n010,31/02/2026,\" a,\"\"b\"\" \"\n";
        let folder = load(&format!("{columns}, publish: {{to: clean.parquet}}, quarantine: {{to: {bad}}}"), csv);
        let table = &folder.json("run", 1)["tables"][0];
        assert_eq!(
            folder.table(bad).unwrap()[0][..6],
            ["010", "31/02/2026", " a,\"b\" ", r#"["qty","type(day)"]"#, "in.csv", "2"]
        );
        assert_eq!((&table["publish"]["status"], &table["quarantine"]["status"]), (&json!("held"), &json!("written")));
        assert_eq!(folder.table("clean.parquet"), None);

        folder.edit("in.csv", "010,31/02", "2,28/02");
        folder.json("run", 0);
        assert_eq!(folder.column("clean.parquet", 1), ["2026-01-31", "2026-02-28"]);
        assert_eq!(folder.table(bad), Some(Vec::new()), "the earlier rejects don't linger");
    }
}

#[test]
fn a_typed_source_is_split_with_its_values_intact() {
    let folder = load(
        "publish: {to: typed.parquet}",
        "qty,price,day,name,ok\n1,0.10,2026-01-31,a,true\n5,12.50,,,false\n9,,2026-02-01,c,\n",
    );
    folder.json("run", 0);
    let source = folder.table("typed.parquet").unwrap();
    let keys = "publish: {to: clean.parquet}, quarantine: {to: bad.parquet}";
    folder.write("assay.yaml", project(keys).replace("in.csv", "typed.parquet").replace("max: 9", "max: 5"));
    folder.json("run", 0);
    assert_eq!(folder.table("clean.parquet").unwrap(), source[..2]);
    assert_eq!(folder.table("bad.parquet").unwrap()[0][..5], source[2]);
}

#[test]
fn one_blocked_or_unwritable_table_holds_back_all() {
    let other = "  u: {source: u.csv, checks: [{rule: not_null, each: [a]}], publish: {to: out/u.csv}}\n";
    let folder = load("publish: {to: out/t.csv}, quarantine: {to: bad.csv}", "id,qty\n1,1\n");
    folder.write("assay.yaml", folder.read("assay.yaml") + other);
    folder.write("u.csv", "a,b\n1,1\n");
    folder.json("run", 0);

    folder.write("in.csv", "id,qty\n2,2\n3,0\n");
    folder.write("u.csv", "a,b\n2,2\n,3\n");
    let report = folder.json("run", 1);
    assert_eq!(each(&report["tables"], "gate"), json!(["open", "blocked"]));
    assert_eq!(each(&each(&report["tables"], "publish"), "status"), json!(["held", "held"]));
    assert_eq!(folder.column("bad.csv", 0), ["3"]);

    std::fs::remove_file(folder.path("u.csv")).unwrap();
    folder.json("run", 3);

    folder.write("u.csv", "a,other\n2,2\n");
    folder.edit("assay.yaml", "out/u.csv}", "out/u.csv, mode: append}");
    let report = folder.json("run", 3);
    assert!(report["tables"][1]["error"].as_str().unwrap().contains("lack `b` and add `other`"), "{report}");
    assert_eq!([folder.column("out/t.csv", 0), folder.column("out/u.csv", 0)], [["1"], ["1"]]);
    assert!(folder.names("out").iter().all(|name| !name.contains("staged") && !name.contains("lock")));
}

#[test]
fn nothing_is_published_unless_the_run_can_be_recorded() {
    let folder = load("publish: {to: clean.csv}", "id,qty\n1,1\n");
    folder.write(".assay/history.sqlite", "this is no database, however long one looks at it");
    let report = folder.json("run", 3);
    assert!(report["errors"][0].as_str().unwrap().contains("history.sqlite"), "{report}");
    assert_eq!(
        report["tables"][0]["publish"],
        json!({"to": "clean.csv", "status": "held", "rows": 0, "already_published": 0})
    );
    assert_eq!(folder.table("clean.csv"), None);
}

#[test]
fn no_rows_replace_data_only_where_that_is_allowed() {
    let folder = load("publish: {to: clean.parquet}", "id,qty\n1,1\n");
    folder.json("run", 0);
    folder.write("in.csv", "id,qty\n");
    folder.json("run", 1);
    assert_eq!(folder.column("clean.parquet", 0), ["1"]);
    folder.edit("assay.yaml", "clean.parquet", "clean.parquet, allow_empty: true");
    folder.json("run", 0);
    assert_eq!(folder.table("clean.parquet"), Some(Vec::new()));
}

#[test]
fn a_load_is_appended_once_whatever_it_is_called() {
    for to in ["clean.parquet", "clean.csv", "clean/"] {
        let folder = load(&format!("publish: {{to: {to}, mode: append}}"), "");
        folder.edit("assay.yaml", "in.csv", "in");
        let delivered = || {
            let publish = folder.json("run --no-history", 0)["tables"][0]["publish"].take();
            json!([publish["status"], publish["rows"], publish["already_published"]])
        };
        folder.write("in/a.csv", "id,qty\n");
        assert_eq!(delivered(), json!(["written", 0, 0]));
        folder.write("in/a.csv", "id,qty\n1,1\n2,10\n");
        assert_eq!(delivered(), json!(["written", 1, 0]));
        assert_eq!(delivered(), json!(["unchanged", 0, 1]));
        folder.write("in/b.csv", "id,qty\n3,3\n");
        folder.write("in/copy-of-b.csv", "id,qty\n3,3\n");
        assert_eq!(delivered(), json!(["written", 1, 2]));
        // A row that is accepted only now is all that is new.
        folder.edit("assay.yaml", "max: 9", "max: 10");
        assert_eq!(delivered(), json!(["written", 1, 3]));
        assert_eq!(folder.column(to, 0), ["1", "3", "2"], "{to}");
    }
}

#[test]
fn a_quarantine_folder_keeps_each_load_once() {
    let folder = load("publish: {to: clean.csv, mode: append}, quarantine: {to: bad/}", "");
    for csv in ["id,qty\n1,1\n2,0\n", "id,qty\n1,1\n2,0\n", "id,qty\n3,3\n", "id,qty\n4,4\n5,0\n"] {
        folder.write("in.csv", csv);
        folder.json("run --no-history", 0);
    }
    let mut rejected = folder.column("bad", 0);
    rejected.sort();
    assert_eq!((rejected, folder.names("bad").len()), (vec!["2".to_owned(), "5".to_owned()], 2));
}

#[test]
fn sensitive_values_are_published_but_masked_everywhere_else() {
    let keys = "key: [mail], columns: {mail: {sensitive: true}, qty: {sensitive: true}}, publish: {to: clean.csv}, quarantine: {to: bad.csv}";
    let folder = load(keys, "mail,qty\nann@example.org,1\nbob@example.org,7654321\n,7654321\n");
    let printed = folder.assay(&["run", "--violations", "v.csv"]).exits(0).stdout;
    assert_eq!(folder.column("clean.csv", 0), ["ann@example.org"]);
    assert_eq!([folder.column("bad.csv", 0), folder.column("bad.csv", 1)], [["***", ""], ["***", "***"]]);
    let stored = [folder.json("show last", 0), folder.json("rejects", 0)].map(|json| json.to_string());
    for text in [printed, folder.read("v.csv"), folder.read("bad.csv")].iter().chain(&stored) {
        assert!(!text.contains("bob@") && !text.contains("7654321"), "{text}");
    }

    folder.edit("assay.yaml", "bad.csv", "bad.csv, mask_sensitive: false");
    folder.json("run", 0);
    assert_eq!(folder.column("bad.csv", 0), ["bob@example.org", ""]);
    assert_eq!(folder.path("bad.csv").metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn what_could_harm_data_is_refused_before_anything_runs() {
    for (keys, command, words) in [
        ("publish: {to: ./in.csv}", "run", "also a source"),
        ("quarantine: {to: x/../in.csv}", "run", "also a source"),
        ("publish: {to: a.csv}, quarantine: {to: a.csv}", "run", "overlaps the `publish`"),
        ("publish: {to: out/, mode: append}, quarantine: {to: out/bad.parquet}", "run", "overlaps"),
        ("publish: {to: out/}", "run", "can't be replaced in one step"),
        ("publish: {to: out.xlsx}", "run", "must end in .parquet"),
        ("publish: {to: a/}", "validate", "use `mode: append`"),
        ("publish: {to: a.csv}", "run --check qty", "only after all checks"),
        ("publish: {to: a.csv}", "check --violations a.csv", "writes its rows there"),
        ("publish: {to: a.csv}", "check --violations in.csv", "only ever read"),
        ("publish: {to: a.csv}", "check --violations v.txt", "must end in .jsonl"),
    ] {
        let folder = load(keys, "id,qty\n1,1\n");
        folder.refuses(command, words);
        assert_eq!(folder.names("."), ["assay.yaml", "in.csv"]);
    }
}

#[test]
fn a_check_never_publishes() {
    let folder = load("publish: {to: clean.csv}, quarantine: {to: bad.csv}", "id,qty\n1,1\n2,0\n");
    folder.json("check --no-history", 0);
    assert_eq!(folder.names("."), ["assay.yaml", "in.csv"]);
}
