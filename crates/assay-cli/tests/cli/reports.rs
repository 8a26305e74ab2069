//! The forms of the report.

use crate::support::Folder;

const HOSTILE: &str = "\x1b[2J<script>alert(1)</script>]]>\u{202e}";

/// A report with a fixed time, and without its run's id.
fn report(folder: &Folder, args: &[&str], exit: i32) -> String {
    let text = folder.assay(&[&["check", "--no-history", "--now", "2026-03-10"], args].concat()).exits(exit).stdout;
    let id = ["\nRun ", "name=\"run_id\" value=\""]
        .iter()
        .find_map(|before| text.split_once(before)?.1.split([' ', '"']).next());
    id.map_or(text.clone(), |id| text.replace(id, "ID"))
}

fn troubled_load() -> Folder {
    let project = "version: 1
tables:
  orders:
    source: orders/*.csv
    checks:
      - {rule: in_range, with: {column: qty, min: 1}, gate: warn, max_failed: 1}
      - {rule: aggregate, with: {column: qty, function: avg, max: 5, group_by: [shop]}, gate: reject}
      - {rule: foreign_key, with: {columns: [shop], table: shops}, gate: reject, threshold: 50}
      - {rule: not_null, with: {column: price}}
      - {rule: has_schema, with: {columns: [{name: shop}, {name: qty}, {name: price}]}, gate: warn}
      - {rule: length, with: {column: shop, max: 9}, filter: \"shop = 'none'\"}
      - {rule: row_count, with: {min: 1}}
  shops: {source: shops.csv}
  lost:
    source: lost.csv
    checks: [{rule: row_count, with: {min: 1}}]
";
    Folder::with(&[
        ("assay.yaml", project),
        ("orders/april.csv", "shop,qty\nnorth,1\nnorth,0\nsouth,9\n"),
        ("orders/may.csv", "shop,qty\nsouth,8\nnorth,0\n\" west\",2\n,\n"),
        ("shops.csv", "shop\nnorth\nsouth\n"),
    ])
}

#[test]
fn text_of_the_shop() {
    insta::assert_snapshot!(report(&Folder::with_examples(), &["examples/shop"], 0));
}

#[test]
fn text_of_a_troubled_load() {
    insta::assert_snapshot!(report(&troubled_load(), &[], 3));
}

#[test]
fn junit_of_a_troubled_load() {
    insta::assert_snapshot!(report(&troubled_load(), &["--format", "junit"], 3));
}

#[test]
fn one_bad_row_never_reads_as_all_or_none() {
    let project = "version: 1\ntables:\n  t: {source: t.csv, checks: [{rule: in_range, with: {column: n, min: 1}}]}\n";
    let data = format!("id,n\n1,0\n1,\n{}", "1,1\n".repeat(39_998));
    let text = report(&Folder::with(&[("assay.yaml", project), ("t.csv", &data)]), &[], 1);
    assert!(text.contains("score 99.997%, 99.997% of checked rows accepted"), "{text}");
    assert!(text.contains("pass rate 99.997%, unknown 0.002%, needs 100%"), "{text}");
}

#[test]
fn users_text_stays_text() {
    let check =
        serde_json::json!({"rule": "length", "with": {"column": "note", "max": 1}, "name": HOSTILE, "owner": HOSTILE});
    let project = format!("version: 1\ntables:\n  t: {{source: t.csv, checks: [{check}]}}\n");
    let folder = Folder::with(&[("assay.yaml", &project), ("t.csv", &format!("note\n{HOSTILE}\n{HOSTILE}\n"))]);
    for format in ["text", "junit", "html"] {
        let shown = report(&folder, &["--format", format], 1);
        assert!(!shown.contains(['\x1b', '\u{202e}']) && shown.contains("\\u{1b}[2J"), "{shown}");
        assert_eq!(shown.contains("<script>"), format == "text", "{shown}");
    }
}

#[test]
fn html_holds_the_findings_and_loads_nothing() {
    let page = report(&Folder::with_examples(), &["examples/shop", "--format", "html"], 0);
    for finding in ["Gate open", "known_customer", "3 rows are 1 value of customer_id", "order_id=1009"] {
        assert!(page.contains(finding), "the page lacks {finding}");
    }
    for fetch in ["://", "src=", "<link", "url(", "@import", "customer5.example.org"] {
        assert!(!page.contains(fetch), "the page holds {fetch}");
    }
}
