//! `assay drift` and `assay upkeep`

use serde_json::{Value, json};

use crate::support::Folder;

const PROJECT: &str = r#"
version: 1
defaults: {gate: warn}
tables:
  loads:
    source: load.csv
    checks:
      - {rule: not_null, name: complete, with: {column: n}, threshold: 50}
      - {rule: in_range, name: strict, with: {column: id, min: 20}}
rules:
  spare: {sql: "{{n}} > 0"}
"#;

fn load(folder: &Folder, day: u32, header: &str, rows: usize, missing: usize) {
    let rows: String = (0..rows).map(|row| format!("{row},{},\n", if row < missing { "" } else { "1" })).collect();
    folder.write("load.csv", format!("{header}\n{rows}"));
    folder.assay(&["check", "--now", &format!("2026-03-{day:02}")]).exits(0);
}

fn listed(folder: &Folder, command: &str, list: &str, field: &str) -> Value {
    let found = folder.assay(&[command, "--format", "json"]).exits(0).json();
    found[list].as_array().unwrap().iter().map(|item| json!([item["kind"], item[field]])).collect()
}

#[test]
fn the_history_shows_sudden_changes_and_checks_that_want_attention() {
    let folder = Folder::with(&[("assay.yaml", PROJECT)]);
    assert!(folder.assay(&["drift"]).exits(2).stderr.contains("no run has been recorded"));
    (1..=10).for_each(|day| load(&folder, day, "id,n,note", 1000, 5));
    assert_eq!(listed(&folder, "drift", "changes", "check"), json!([]));

    let accept = ["rejects", "--check", "strict", "--set", "accepted", "--reason", "They are fine."];
    folder.assay(&accept).exits(0);
    let chores = json!([
        ["always_red", "strict"],
        ["mostly_accepted", "strict"],
        ["outgrown", "complete"],
        ["unused", null],
        ["no_owner", null],
        ["no_tests", null]
    ]);
    assert_eq!(listed(&folder, "upkeep", "chores", "check"), chores);
    assert!(folder.assay(&["upkeep"]).stdout.contains("raise its threshold from 50 to 98.2"));

    load(&folder, 11, "id,n,note", 1000, 200);
    load(&folder, 12, "id,n,remark", 600, 3);
    assert_eq!(
        listed(&folder, "drift", "changes", "check"),
        json!([["schema", null], ["row_count", null], ["failure_rate", "complete"]])
    );
    let text = folder.assay(&["drift"]).stdout;
    assert!(text.contains("20% of rows fail complete, where about 0.5% was expected; it still passes"), "{text}");
    assert!(text.contains("`note` is gone, `remark` is new"), "{text}");
    folder.assay(&["drift", "--table", "lods"]).exits(2);
}
