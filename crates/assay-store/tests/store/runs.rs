use assay_model::{GateState, Report, Status};
use assay_store::{Expired, Location, NewRun, RunFilter, Store};
use serde_json::json;

use crate::support::{day, execute, new_run, record, report};

on_both!(
    a_run_reads_as_it_was_recorded,
    a_run_is_recorded_whole_or_not_at_all,
    an_unfinished_run_has_no_exit_code,
    runs_are_paged_newest_first,
    a_run_is_found_by_the_start_of_its_id,
    history_has_violations_by_check_and_source,
    last_gives_earlier_figures_newest_first,
    evidence_is_pruned_apart_from_counts,
);

async fn ids(store: &Store, table: Option<&str>, before: Option<&str>, limit: u32) -> Vec<String> {
    let filter = RunFilter { table: table.map(Into::into), before: before.map(Into::into), limit };
    store.runs(&filter).await.unwrap().into_iter().map(|run| run.run_id).collect()
}

async fn a_run_reads_as_it_was_recorded(location: Location) {
    let store = Store::open(&location).await.unwrap();
    let old = report("old", day(1), "o'rders", 300, 2);
    store.record(&new_run(&old, "price > 0 -- ü\0")).await.unwrap();
    store.record(&new_run(&report("new", day(2), "o'rders", 300, 0), "price >= 0")).await.unwrap();

    let stored = store.details(store.find_run("old").await.unwrap()).await.unwrap();
    assert_eq!(stored.report, old);
    assert_eq!(stored.in_force[0].checks, vec![json!({"sql": "price > 0 -- ü\0"}); 300]);
    assert_eq!(stored.in_force[0].settings, json!({"key": ["id"]}));
    let source = &stored.in_force[0].sources[0];
    assert_eq!((source.bytes, source.modified, source.digest.as_deref()), (5 << 30, Some(day(1)), Some("abc")));
    let run = stored.run;
    assert_eq!(
        (run.by.as_str(), run.started_at, run.gate, run.exit_code),
        ("loader", day(1), GateState::Blocked, Some(1))
    );
    assert_eq!((run.violations, run.open_violations, run.tables[0].rows), (600, 600, old.tables[0].rows));
}

async fn a_run_is_recorded_whole_or_not_at_all(location: Location) {
    let store = Store::open(&location).await.unwrap();
    execute(&location, "DROP TABLE run_metrics").await;
    store.record(&new_run(&report("a", day(1), "orders", 1, 0), "")).await.unwrap_err();
    assert_eq!(ids(&store, None, None, 9).await, [""; 0]);
}

async fn an_unfinished_run_has_no_exit_code(location: Location) {
    let store = Store::open(&location).await.unwrap();
    let mut report: Report = report("a", day(1), "orders", 1, 0);
    store.record(&NewRun { is_finished: false, ..new_run(&report, "") }).await.unwrap();
    assert_eq!(store.find_run("a").await.unwrap().exit_code, None);

    report.tables[0].error = Some("the disk is full".into());
    report.block(0, "a destination could not be written");
    store.finish(&report).await.unwrap();
    let stored = store.details(store.find_run("a").await.unwrap()).await.unwrap();
    assert_eq!((stored.run.exit_code, stored.run.tables[0].gate), (Some(3), GateState::Blocked));
    assert_eq!(stored.report, report);
    store.finish(&report).await.expect_err("a finished run never changes");
}

async fn runs_are_paged_newest_first(location: Location) {
    let store = Store::open(&location).await.unwrap();
    for (id, at, table) in [("c", 3, "orders"), ("a", 1, "orders"), ("b1", 2, "parts"), ("b2", 2, "orders")] {
        store.record(&new_run(&report(id, day(at), table, 1, 0), "")).await.unwrap();
    }
    assert_eq!(ids(&store, None, None, 2).await, ["c", "b2"]);
    assert_eq!(ids(&store, None, Some("b2"), 9).await, ["b1", "a"]);
    assert_eq!(ids(&store, Some("orders"), Some("c"), 9).await, ["b2", "a"]);
    assert_eq!(ids(&store, Some("orders' OR '1' = '1"), None, 9).await, [""; 0]);
}

async fn a_run_is_found_by_the_start_of_its_id(location: Location) {
    let store = Store::open(&location).await.unwrap();
    record(&store, "ab12", day(1), 0).await;
    record(&store, "ab34", day(2), 0).await;
    assert_eq!(store.find_run("ab1").await.unwrap().run_id, "ab12");
    assert!(store.find_run("ab").await.unwrap_err().to_string().contains("several"));
    for unknown in ["%", "", "b"] {
        assert!(store.find_run(unknown).await.unwrap_err().to_string().contains("no run"));
    }
}

async fn history_has_violations_by_check_and_source(location: Location) {
    let store = Store::open(&location).await.unwrap();
    for (id, at, failed) in [("a", 1, 1), ("b", 2, 10), ("c", 3, 0)] {
        record(&store, id, day(at), failed).await;
    }
    let runs = store.history("orders", Some(day(2)), 9).await.unwrap();
    let brief: Vec<_> = runs.iter().map(|run| (run.run_id.as_str(), run.table.score, run.checks[0].status)).collect();
    assert_eq!(brief, [("c", Some(1.0), Status::Pass), ("b", Some(0.5), Status::Fail)]);
    assert_eq!((runs[1].checks[0].violations, runs[1].sources[0].violations["not_null(c0)"]), (10, 10));
    assert_eq!(store.history("orders", None, 1).await.unwrap(), runs[..1]);
    assert_eq!(store.history("parts", None, 9).await.unwrap(), []);
}

async fn last_gives_earlier_figures_newest_first(location: Location) {
    let store = Store::open(&location).await.unwrap();
    for (id, at, failed) in [("a", 1, 1), ("b", 2, 2), ("c", 2, 3), ("d", 9, 4)] {
        record(&store, id, day(at), failed).await;
    }
    let mut without_figure = report("e", day(3), "orders", 1, 0);
    without_figure.tables[0].metrics[0].value = None;
    store.record(&new_run(&without_figure, "")).await.unwrap();
    assert_eq!(store.last("orders", "RowCount", 2, day(5)).await.unwrap(), [13.0, 12.0]);
    assert_eq!(store.last("orders", "RowCount", usize::MAX, day(9)).await.unwrap(), [14.0, 13.0, 12.0, 11.0]);
    assert_eq!(store.last("parts", "RowCount", 2, day(9)).await.unwrap(), [0.0; 0]);
}

async fn evidence_is_pruned_apart_from_counts(location: Location) {
    let store = Store::open(&location).await.unwrap();
    for (id, at) in [("a", 1), ("b", 2), ("c", 3)] {
        record(&store, id, day(at), at).await;
    }
    assert_eq!(store.expired(day(3)).await.unwrap(), Expired { runs: 2, violations: 3 });
    store.prune_evidence(day(3)).await.unwrap();
    assert_eq!(store.evidence_before(day(9)).await.unwrap(), ["c.parquet"]);
    let pruned = store.details(store.find_run("b").await.unwrap()).await.unwrap();
    let check = &pruned.report.tables[0].checks[0];
    assert_eq!((pruned.run.violations, check.failed, &check.why), (2, 2, &None));

    store.prune_runs(day(2)).await.unwrap();
    assert_eq!(ids(&store, Some("orders"), None, 9).await, ["c", "b"]);
    assert_eq!(store.last("orders", "RowCount", 9, day(9)).await.unwrap(), [13.0, 12.0]);

    store.prune_evidence(day(9)).await.unwrap();
    if let Location::Sqlite(file) = &location {
        store.close().await;
        assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains("quoted-value"));
    }
}
