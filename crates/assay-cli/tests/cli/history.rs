//! The history's commands. Each test runs on SQLite, and on a real PostgreSQL.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::outputs::each;
use crate::support::Folder;
use assay_testing::postgres::{PASSWORD, new_database};

const PROJECT: &str = "
version: 1
tables:
  orders:
    source: in/*.csv
    key: [id]
    checks:
      - {rule: in_list, name: state, with: {column: state, values: [open]}, gate: reject, owner: sales}
      - {rule: small, name: small, threshold: 50}
      - {rule: row_count, with: {min: 9}, gate: warn}
rules:
  small: {sql: '{{qty}} < 10'}
";

struct Shop {
    folder: Folder,
    /// The arguments that choose the store.
    store: String,
}

impl Shop {
    #[track_caller]
    fn json(&self, command: &str, exit: i32) -> Value {
        self.folder.json(&format!("{command}{}", self.store), exit)
    }

    #[track_caller]
    fn refuses(&self, command: &str, words: &str) {
        self.folder.refuses(&format!("{command}{}", self.store), words);
    }

    fn ids(&self, filter: &str) -> Value {
        each(&self.json(&format!("rejects {filter}"), 0)["rejects"], "id")
    }
}

fn on_both(test: fn(&Shop)) {
    for store in [String::new(), format!(" --store {}", new_database())] {
        let files = [
            ("in/a.csv", "id,state,qty\n1,open,1\n2,=cmd|' /C calc'!A0,20\n"),
            ("in/b.csv", "id,state,qty\n3,lost,3\n4,open,4\n"),
        ];
        let folder = Folder::with(&files);
        folder.write("assay.yaml", PROJECT);
        test(&Shop { folder, store });
    }
}

#[test]
fn an_old_run_reads_the_same_after_its_rule_is_edited() {
    on_both(|shop| {
        let first = shop.json("check --now 2026-01-01", 0);
        shop.folder.edit("assay.yaml", "< 10", "< 2");
        let second = shop.json("check --now 2026-01-02", 1);
        shop.json("check --no-history", 1);
        shop.folder.write("assay.yaml", "not even: [a project");

        let runs = &shop.json("runs", 0)["runs"];
        assert_eq!(each(runs, "run_id"), json!([second["run_id"], first["run_id"]]));
        assert_eq!((each(runs, "exit_code"), each(runs, "violations")), (json!([1, 0]), json!([6, 4])));
        let shown = shop.json(&format!("show {}", first["run_id"].as_str().unwrap()), 0);
        assert_eq!(shown["report"], first);
        assert_eq!(shown["in_force"][0]["checks"][1]["definition"]["rule"]["sql"], "{{qty}} < 10");
        assert_eq!(shown["in_force"][0]["sources"][0]["digest"].as_str().unwrap().len(), 64);

        let history = &shop.json("history orders", 0)["runs"];
        assert_eq!(each(&history[1]["checks"], "violations"), json!([2, 1, 1]));
        assert_eq!(
            each(&history[0]["sources"], "violations"),
            json!([{"small": 1, "state": 1}, {"small": 2, "state": 1}])
        );
        assert_ne!(history[0]["checks"][1]["rule_version"], history[1]["checks"][1]["rule_version"]);
        shop.refuses("history order", "no recorded run has a table `order`");
        shop.refuses("show ffff", "no run has the id");
    });
}

#[test]
fn rejects_are_filtered_decided_and_exported() {
    on_both(|shop| {
        shop.refuses("rejects", "no ");
        shop.json("check --violations v.jsonl", 0);
        let all = &shop.json("rejects", 0)["rejects"];
        assert_eq!(
            (each(all, "check"), each(all, "row")),
            (json!(["row_count", "state", "small", "state"]), json!([null, 2, 2, 1]))
        );
        for (line, reject) in shop.folder.read("v.jsonl").lines().zip(all.as_array().unwrap()) {
            let record: Value = serde_json::from_str(line).unwrap();
            record.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(reject[field], *value, "{field}"));
        }
        assert_eq!(shop.ids("--check in_list"), json!([2, 4]));
        assert_eq!(shop.ids("--key id=2"), json!([2, 3]));
        assert_eq!(shop.ids("--file in/b.csv --row 1"), json!([4]));
        assert_eq!(shop.ids("--limit 1"), json!([1]));
        shop.refuses("rejects --check smal", "did you mean `small`");
        shop.refuses("rejects --all-runs --check smal", "did you mean `small`");
        shop.refuses("rejects --all-runs --table ordrs", "no run has a table `ordrs`");
        assert_eq!(shop.ids("--all-runs --table orders --check in_list"), json!([2, 4]));
        shop.refuses("rejects --id 5", "no violation with the id 5");
        shop.refuses("rejects --export in/a.csv", "sources are only ever read");

        assert_eq!(shop.json("rejects --key id=2 --set discarded --reason @test --by ann", 0)["decided"], 2);
        assert_eq!(shop.json("rejects --id 3 --set open --reason unsure", 0)["decided"], 1);
        assert_eq!(shop.ids("--disposition open"), json!([1, 3, 4]));
        assert_eq!(shop.json("runs", 0)["runs"][0]["open_violations"], 3);

        for file in ["out.csv", "out.parquet"] {
            assert_eq!(shop.json(&format!("rejects --disposition discarded --export {file}"), 0)["exported"], 1);
        }
        let row = shop.folder.table("out.csv").unwrap().remove(0);
        assert_eq!(
            [&row[9], &row[12], &row[13], &row[15]],
            [r#"{"state":"=cmd|' /C calc'!A0"}"#, "discarded", "ann", "'@test"]
        );
        assert!(row.iter().all(|cell| !cell.starts_with(['=', '+', '-', '@'])), "{row:?}");
    });
}

#[test]
fn evidence_is_private_and_is_pruned_apart_from_counts() {
    on_both(|shop| {
        let old = shop.json("check --now 2001-01-01", 0)["run_id"].as_str().unwrap().to_owned();
        shop.json("check", 0);
        let evidence = format!(".assay/evidence/{}", shop.folder.names(".assay/evidence")[0]);
        for name in [".assay", &evidence, &format!("{evidence}/{old}.parquet")] {
            assert_eq!(shop.folder.path(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
        }
        assert_eq!(shop.json("prune --evidence 30d --dry-run", 0)["violations"], 4);
        assert_eq!(shop.json("rejects --all-runs", 0)["total"], 8);

        shop.json("prune --evidence 30d", 0);
        assert_eq!(
            (shop.json("rejects --all-runs", 0)["total"].take(), shop.folder.names(&evidence).len()),
            (json!(4), 1)
        );
        shop.refuses(&format!("rejects --run {old}"), "has been pruned");
        let shown = shop.json(&format!("show {old}"), 0);
        assert_eq!(shown["report"]["tables"][0]["checks"][0]["failed"], 2);
        assert!(!shown.to_string().contains("calc"), "{shown}");

        assert_eq!(shop.json("prune --runs 52w", 0)["runs"], 1);
        assert_eq!(shop.json("runs", 0)["runs"].as_array().unwrap().len(), 1);
    });
}

#[test]
fn a_dqdl_rule_sees_earlier_runs() {
    on_both(|shop| {
        shop.folder.write("assay.yaml", "version: 1\ntables: {orders: {source: in, dqdl: r.dqdl}}");
        shop.folder.write("r.dqdl", "Rules = [RowCount >= avg(last(2))]");
        shop.json("check", 0);
        std::fs::remove_file(shop.folder.path("in/b.csv")).unwrap();
        shop.json("check --no-history", 0);
        shop.json("check", 1);
    });
}

#[test]
fn a_store_that_refuses_is_exit_3_and_its_password_is_never_shown() {
    let folder = Folder::with(&[("assay.yaml", PROJECT), ("in/a.csv", "id,state,qty\n1,open,1\n")]);
    let store = new_database().replace(PASSWORD, "wrong-secret");
    for command in ["check", "runs"] {
        let done = folder.assay(&[command, "--store", &store]).exits(3);
        let printed = done.stdout + &done.stderr;
        assert!(printed.contains("authentication failed") && !printed.contains("wrong-secret"), "{printed}");
    }
}

#[test]
fn looking_at_a_history_that_is_not_there_makes_none() {
    let folder = Folder::with(&[("assay.yaml", PROJECT)]);
    assert_eq!(folder.json("runs", 0), json!({"format": 1, "runs": []}));
    folder.json("prune --runs 1d", 0);
    assert_eq!(folder.names("."), ["assay.yaml"]);
}
