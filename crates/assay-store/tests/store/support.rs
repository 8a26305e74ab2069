use std::path::Path;

use assay_model::{
    CheckReport, Measurement, Metric, Project, Report, RowCounts, SourceFile, TableReport, Transcript, Why,
};
use assay_store::{Location, NewCheck, NewRun, NewSource, NewTable, Store};
use chrono::{DateTime, Days, Utc};
use serde_json::json;
use sqlx::{AnyConnection, Connection, Executor};

/// Noon on that day of March 2026.
pub fn day(day: u64) -> DateTime<Utc> {
    "2026-02-28T12:00:00Z".parse::<DateTime<Utc>>().unwrap() + Days::new(day)
}

/// The report of a run over one table, in which `failed` rows fail each of `checks` checks, and ten more pass.
pub fn report(id: &str, at: DateTime<Utc>, table: &str, checks: usize, failed: u64) -> Report {
    let columns: Vec<_> = (0..checks).map(|place| format!("c{place}")).collect();
    let text = json!({"version": 1, "tables": {table: {"source": "in.csv", "checks": [{"rule": "not_null", "each": columns}]}}});
    let project = Project::parse(Path::new("assay.yaml"), &text.to_string(), &Transcript::default()).unwrap();
    let table = &project.tables[0];
    let why = (failed > 0).then(|| Why::new(vec!["quoted-value".into()], Vec::new()));
    let found =
        Measurement { evaluated: failed + 10, failed, failure: "have no value".into(), why, ..Measurement::default() };
    let checks = table.checks.iter().map(|check| CheckReport::decide(check, Ok(found.clone()))).collect();
    let mut table = TableReport::decide(table, RowCounts::new(failed + 10, 0, 10, failed), checks);
    table.sources = vec![SourceFile::new("in.csv".into(), 5 << 30, Some(at), failed + 10)];
    table.metrics = vec![Metric::new("RowCount".into(), Some((failed + 10) as f64))];
    Report::new(id.into(), at, vec![table])
}

pub fn new_run<'a>(report: &'a Report, rule_text: &str) -> NewRun<'a> {
    let table = |table: &TableReport| NewTable {
        columns: None,
        definition: json!({"key": ["id"]}),
        checks: table
            .checks
            .iter()
            .map(|check| NewCheck { definition: json!({"sql": rule_text}), violations: check.failed })
            .collect(),
        sources: vec![NewSource {
            digest: Some("abc".into()),
            violations: table.checks.iter().map(|check| (check.name.clone(), check.failed)).collect(),
        }],
    };
    NewRun {
        report,
        command: "run".into(),
        by: "loader".into(),
        project: "/srv/shop".into(),
        is_finished: true,
        is_partial: false,
        evidence: (report.exit_code() != 0).then(|| format!("{}.parquet", report.run_id)),
        tables: report.tables.iter().map(table).collect(),
    }
}

/// Records a run of `orders` with one check.
pub async fn record(store: &Store, id: &str, at: DateTime<Utc>, failed: u64) {
    store.record(&new_run(&report(id, at, "orders", 1, failed), "a > 0")).await.unwrap();
}

/// Runs a statement behind the store's back.
pub async fn execute(location: &Location, statement: &'static str) {
    let url = match location {
        Location::Postgres(url) => url.to_string(),
        Location::Sqlite(path) => {
            let escaped: String = path.to_str().unwrap().bytes().map(|byte| format!("%{byte:02x}")).collect();
            format!("sqlite:{escaped}")
        }
    };
    let mut connection = AnyConnection::connect(&url).await.unwrap();
    connection.execute(statement).await.unwrap();
    connection.close().await.unwrap();
}
