//! `--memory-limit`. The keys are long, so that few rows outgrow the least limit.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::support::{ASSAY, Finished, Folder};

const ROWS: usize = 24_000;
const LEAST: [&str; 2] = ["--memory-limit", "64MB"];

const PROJECT: &str = "
version: 1
defaults: {gate: reject, threshold: 0}
tables:
  orders:
    source: orders.csv
    key: [n]
    publish: {to: good.csv}
    checks:
      - {rule: unique, with: {columns: [id]}}
      - {rule: foreign_key, with: {columns: [id], table: ledger, references: [id]}}
      - {rule: same_amount}
      - {rule: no_more_than_booked}
      - {rule: aggregate, with: {column: amount, function: sum, max: 150, group_by: [id]}}
      - {rule: rolling, with: {column: amount, function: sum, rows: 3, order_by: [id], max: 200}}
      - {rule: dataset_match, gate: warn, with: {table: ledger, key: [id], columns: [amount]}}
  ledger: {source: ledger.csv}
rules:
  same_amount:
    sql: |
      {{amount}} = l.amount
      JOIN ledger l ON l.id = {{id}}
  no_more_than_booked:
    sql: '{{amount}} <= (SELECT MAX(l.amount) FROM ledger l WHERE l.id = {{id}})'
";

pub fn large_project() -> Folder {
    let id = |number: usize| format!("{:0>1200}", number * 7919 % 100_003);
    let order = |n: usize| format!("{n},{},{}\n", id(if n % 97 == 1 { n - 1 } else { n }), n % 100);
    let entry = |n: usize| format!("{},{}\n", id(n), n % 100 - usize::from(n % 500 == 7));
    let orders: String = (0..ROWS).map(order).collect();
    let ledger: String = (0..ROWS).filter(|n| n % 211 != 3).map(entry).collect();
    let (orders, ledger) = (format!("n,id,amount\n{orders}"), format!("id,amount\n{ledger}"));
    let folder = Folder::with(&[("assay.yaml", PROJECT), ("orders.csv", &orders), ("ledger.csv", &ledger)]);
    fs::create_dir(folder.path("tmp")).unwrap();
    folder
}

/// A run's tables, violations and published rows, without what names the run.
pub fn outcome(folder: &Folder, flags: &[&str]) -> (Value, String, String) {
    let args = ["run", "--no-history", "--format=json", "--violations=bad.jsonl", "--now=2026-01-31"];
    let done = Finished::of(folder.command(ASSAY).env("TMPDIR", folder.path("tmp")).args(args).args(flags));
    let report = done.exits(0).json();
    let take = |name| {
        let text = fs::read_to_string(folder.path(name)).unwrap();
        fs::remove_file(folder.path(name)).unwrap();
        text.replace(report["run_id"].as_str().unwrap(), "")
    };
    (report["tables"].clone(), take("bad.jsonl"), take("good.csv"))
}

#[test]
fn a_filtered_row_breaks_no_key_that_spills() {
    let folder = large_project();
    let project = "
version: 1
tables:
  orders: {source: orders.csv, checks: [{rule: booked, filter: n < 9, threshold: 0}]}
  ledger: {source: ledger.csv}
rules:
  booked:
    sql: EXISTS (SELECT 1 FROM ledger l WHERE l.id = {{id}} AND l.amount = {{n}} * 1000000000000000000)
";
    folder.write("assay.yaml", project);
    let check = folder.json("check --no-history --memory-limit 64MB", 0)["tables"][0]["checks"][0].take();
    assert_eq!((&check["evaluated"], &check["failed"]), (&9.into(), &8.into()));
}

#[test]
fn a_run_that_spills_gives_the_same_answers() {
    let folder = large_project();
    let (expected, spilled) = (outcome(&folder, &[]), outcome(&folder, &LEAST));
    let checks = expected.0[0]["checks"].as_array().unwrap();
    assert!(checks.iter().all(|check| (1..ROWS as u64).contains(&check["failed"].as_u64().unwrap())), "{checks:?}");
    assert_eq!(spilled.0, expected.0);
    assert!(spilled == expected, "the violations or the published rows differ");
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
}

#[test]
fn spill_files_have_no_name_and_a_crash_leaves_none() {
    let folder = large_project();
    let mut command = folder.command(ASSAY);
    command.env("TMPDIR", folder.path("tmp")).args(["check", "--no-history"]).args(LEAST).stdout(Stdio::null());
    let mut run = command.spawn().unwrap();
    // Each table's text has one, so any more are those of lookups.
    loop {
        assert!(run.try_wait().unwrap().is_none(), "the run ended without spilling");
        let open = fs::read_dir(format!("/proc/{}/fd", run.id())).unwrap().flatten().map(|entry| entry.path());
        let spilled = open.filter(|link| fs::read_link(link).is_ok_and(|path| path.starts_with(folder.path("tmp"))));
        if spilled.count() > 3 {
            break;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0, "a spill file has a name");
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_full_disk_is_a_clear_error_and_nothing_is_published() {
    // The text is small, and what the rules make of it is not.
    let project = "
version: 1
tables:
  t:
    source: t.csv
    publish: {to: good.csv}
    checks: [{rule: known}]
rules:
  known:
    sql: |
      EXISTS (SELECT 1 FROM t o WHERE LPAD(o.id, 2000, '0') = LPAD({{id}}, 2000, '0'))
";
    let rows: String = (0..ROWS).map(|n| format!("k{n}\n")).collect();
    let folder = Folder::with(&[("assay.yaml", project), ("t.csv", &format!("id\n{rows}"))]);
    // A write past this size fails as it does on a full disk.
    let script = "trap '' XFSZ; ulimit -f 1000; exec \"$0\" run --no-history --memory-limit 64MB";
    let done = Finished::of(folder.command("bash").args(["-c", script, ASSAY])).exits(3);
    assert!(done.stdout.contains("can't spill to a temporary file") && done.stdout.contains("TMPDIR"), "{done:?}");
    assert!(!folder.path("good.csv").exists());
}

#[test]
fn a_limit_that_makes_no_sense_is_refused() {
    let folder = Folder::with_examples();
    for (limit, advice) in [("256", "the least is 64MB"), ("lots", "256MB or 8GiB"), ("", "256MB or 8GiB")] {
        let done = folder.assay(&["check", "examples/shop", "--memory-limit", limit]).exits(2);
        assert!(done.stderr.contains(advice), "{done:?}");
    }
}
