//! `assay check --sample`

use serde_json::json;

use crate::outputs::each;
use crate::support::Folder;

const PROJECT: &str = "
version: 1
tables:
  t:
    source: t.csv
    checks:
      - {rule: not_null, each: [id]}
      - {rule: in_range, with: {column: id, max: 500}, gate: reject}
      - {rule: in_range, with: {column: id, max: 500}, gate: reject, threshold: 90}
      - {rule: unique, each: [id]}
      - {rule: row_count, with: {min: 1000}}
";

fn thousand_rows() -> Folder {
    let ids: Vec<_> = (1..=1000).map(|id| id.to_string()).collect();
    Folder::with(&[("assay.yaml", PROJECT), ("t.csv", &format!("id\n{}\n", ids.join("\n")))])
}

#[test]
fn a_sample_says_what_it_cannot_settle_and_records_nothing() {
    let folder = thousand_rows();
    let table = &folder.json("check --sample 100", 0)["tables"][0];
    assert_eq!(
        each(&table["checks"], "certainty"),
        json!(["estimate", "settled", "estimate", "unsettled", "unsettled"])
    );
    assert_eq!(table["sampled_from"], 1000);
    assert_eq!(
        table["rows"],
        json!({"staged": 100, "filtered": 0, "accepted": 50, "rejected": 50}),
        "the short count rejects none"
    );
    assert_eq!(folder.names("."), ["assay.yaml", "t.csv"]);
    folder.refuses("check --sample 0", "at least one row");
}

#[test]
fn what_is_settled_blocks_the_gate() {
    let folder = thousand_rows();
    folder.edit("assay.yaml", "min: 1000", "min: 1001");
    let table = &folder.json("check --sample 1000", 1)["tables"][0];
    assert_eq!(each(&table["checks"], "certainty"), json!(vec!["settled"; 5]));
    assert_eq!(table["rows"], folder.json("check --no-history", 1)["tables"][0]["rows"]);

    folder.edit(
        "assay.yaml",
        "row_count, with: {min: 1001}",
        "aggregate, with: {column: absent, function: sum, min: 1}",
    );
    assert_eq!(folder.json("check --sample 10", 3)["gate"], "blocked");
}
