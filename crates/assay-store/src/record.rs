//! Writing a run down.

use std::collections::{BTreeMap, BTreeSet};

use assay_model::{Percent, Report, Why};
use serde_json::Value;
use sqlx::AnyConnection;

use crate::sql::{Field, digest, insert, storable, word};
use crate::{Bind, Json, SourceColumn, Store, StoreError, Word};

/// A run to record.
#[derive(Clone, Debug)]
pub struct NewRun<'a> {
    pub report: &'a Report,
    /// `check` or `run`.
    pub command: String,
    /// Who ran it.
    pub by: String,
    /// The project's folder.
    pub project: String,
    /// False if destinations are still to be committed; [`Store::finish`] follows.
    pub is_finished: bool,
    /// Whether only some checks were asked for.
    pub is_partial: bool,
    /// The name of its evidence file, if it has violations.
    pub evidence: Option<String>,
    /// One for each of the report's tables.
    pub tables: Vec<NewTable>,
}

/// What the report doesn't say of a table.
#[derive(Clone, Debug, Default)]
pub struct NewTable {
    /// The table's settings in force.
    pub definition: Value,
    /// The source's columns, if it could be read.
    pub columns: Option<Vec<SourceColumn>>,
    /// One for each of the report's checks.
    pub checks: Vec<NewCheck>,
    /// One for each of the report's sources.
    pub sources: Vec<NewSource>,
}

/// What the report doesn't say of a check.
#[derive(Clone, Debug, Default)]
pub struct NewCheck {
    /// The rule's exact text and the check's bindings.
    pub definition: Value,
    /// Its records in the evidence.
    pub violations: u64,
}

/// What the report doesn't say of a source file.
#[derive(Clone, Debug, Default)]
pub struct NewSource {
    /// Names the file by its content.
    pub digest: Option<String>,
    /// The violations in this file, by check.
    pub violations: BTreeMap<String, u64>,
}

/// The part of a report that quotes rows, by table and check.
pub(crate) type Examples = Vec<Vec<Option<Why>>>;

impl Store {
    /// Records a run, whole or not at all.
    pub async fn record(&self, new: &NewRun<'_>) -> Result<(), StoreError> {
        let report = new.report;
        let violations: u64 = new.tables.iter().flat_map(|table| &table.checks).map(|check| check.violations).sum();
        let mut transaction = self.begin_writing().await?;
        let run: i64 = sqlx::query_scalar(
            "INSERT INTO runs (id, started_at, command, actor, project, assay_version, gate, exit_code, violations, \
             open_violations, evidence, is_partial) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $9, $10, $11) \
             RETURNING number",
        )
        .bind(&report.run_id)
        .bind(report.started_at.timestamp_micros())
        .bind(&new.command)
        .bind(storable(&new.by))
        .bind(&new.project)
        .bind(env!("CARGO_PKG_VERSION"))
        .bind(word(report.gate))
        .bind(new.is_finished.then(|| i64::from(report.exit_code())))
        .bind(violations as i64)
        .bind(new.evidence.clone())
        .bind(i64::from(new.is_partial))
        .fetch_one(&mut *transaction)
        .await?;

        let (text, examples) = set_examples_apart(report)?;
        let rows = Rows::of(run, new);
        let definitions: Vec<_> =
            rows.definitions.iter().map(|(digest, text)| [digest.field(), text.field()]).collect();
        let connection = &mut *transaction;
        insert(connection, "reports (run, report, examples)", &[[run.field(), text.field(), examples.field()]]).await?;
        insert(connection, "definitions (digest, definition)", &definitions).await?;
        insert(connection, TABLES, &rows.tables).await?;
        insert(connection, CHECKS, &rows.checks).await?;
        insert(connection, SOURCES, &rows.sources).await?;
        insert(connection, "run_metrics (run, series, started_at, value)", &rows.metrics).await?;
        post_news(connection, report).await?;
        Ok(transaction.commit().await?)
    }

    /// Records how an unfinished run's commits went.
    pub async fn finish(&self, report: &Report) -> Result<(), StoreError> {
        let (text, _) = set_examples_apart(report)?;
        let mut transaction = self.begin_writing().await?;
        let run: i64 = sqlx::query_scalar(
            "UPDATE runs SET gate = $1, exit_code = $2 WHERE id = $3 AND exit_code IS NULL RETURNING number",
        )
        .bind(word(report.gate))
        .bind(i64::from(report.exit_code()))
        .bind(&report.run_id)
        .fetch_one(&mut *transaction)
        .await?;
        sqlx::query("UPDATE reports SET report = $1 WHERE run = $2")
            .bind(text)
            .bind(run)
            .execute(&mut *transaction)
            .await?;
        for (place, table) in report.tables.iter().enumerate() {
            let update = sqlx::query("UPDATE run_tables SET gate = $1 WHERE run = $2 AND place = $3");
            update.bind(word(table.gate)).bind(run).bind(place as i64).execute(&mut *transaction).await?;
        }
        post_news(&mut transaction, report).await?;
        Ok(transaction.commit().await?)
    }
}

/// Tells servers that a table's runs or jobs have changed. `$1` is its name.
pub const POST_NEWS: &str = "INSERT INTO table_news (name) VALUES ($1) \
                             ON CONFLICT (name) DO UPDATE SET revision = table_news.revision + 1";

/// In order of name, so that two runs can't deadlock.
async fn post_news(connection: &mut AnyConnection, report: &Report) -> Result<(), StoreError> {
    for name in report.tables.iter().map(|table| storable(&table.name)).collect::<BTreeSet<_>>() {
        sqlx::query(POST_NEWS).bind(name).execute(&mut *connection).await?;
    }
    Ok(())
}

fn set_examples_apart(report: &Report) -> Result<(String, Option<String>), StoreError> {
    let mut report = report.clone();
    let examples: Examples =
        report.tables.iter_mut().map(|table| table.checks.iter_mut().map(|check| check.why.take()).collect()).collect();
    let has_examples = examples.iter().flatten().any(Option::is_some);
    Ok((serde_json::to_string(&report)?, has_examples.then(|| serde_json::to_string(&examples)).transpose()?))
}

pub(crate) fn series(table: &str, metric: &str) -> String {
    digest(&format!("{table}\0{metric}"))
}

const TABLES: &str = "run_tables (run, place, name, started_at, gate, score, staged, filtered, accepted, rejected, definition, source_columns)";
const CHECKS: &str = "run_checks (run, table_place, place, name, rule, rule_version, definition, status, evaluated, \
                      failed, unknown_rows, score, violations, threshold, max_failed)";
const SOURCES: &str = "run_sources (run, table_place, place, path, bytes, modified, row_count, digest, violations)";

#[derive(Default)]
struct Rows {
    /// Sorted, so that two runs that bring the same new definitions can't deadlock on them.
    definitions: BTreeMap<String, String>,
    tables: Vec<[Field; 12]>,
    checks: Vec<[Field; 15]>,
    sources: Vec<[Field; 9]>,
    metrics: Vec<[Field; 4]>,
}

impl Rows {
    fn of(run: i64, new: &NewRun) -> Self {
        let mut rows = Self::default();
        let started_at = new.report.started_at;
        for (table_place, (table, more)) in new.report.tables.iter().zip(&new.tables).enumerate() {
            let definition = rows.define(&more.definition);
            let columns = more.columns.as_ref().map_or(Field::Text(None), |it| rows.define(&serde_json::json!(it)));
            rows.tables.push([
                run.field(),
                table_place.field(),
                table.name.field(),
                started_at.field(),
                Word(table.gate).field(),
                table.score.field(),
                table.rows.map(|rows| rows.staged).field(),
                table.rows.map(|rows| rows.filtered).field(),
                table.rows.map(|rows| rows.accepted).field(),
                table.rows.map(|rows| rows.rejected).field(),
                definition,
                columns,
            ]);
            for (place, (check, more)) in table.checks.iter().zip(&more.checks).enumerate() {
                let definition = rows.define(&more.definition);
                rows.checks.push([
                    run.field(),
                    table_place.field(),
                    place.field(),
                    check.name.field(),
                    check.rule.field(),
                    check.rule_version.field(),
                    definition,
                    Word(check.status).field(),
                    check.evaluated.field(),
                    check.failed.field(),
                    check.unknown.field(),
                    check.score.field(),
                    more.violations.field(),
                    check.threshold.as_ref().map(Percent::as_f64).field(),
                    check.max_failed.field(),
                ]);
            }
            for (place, (source, more)) in table.sources.iter().zip(&more.sources).enumerate() {
                rows.sources.push([
                    run.field(),
                    table_place.field(),
                    place.field(),
                    source.path.field(),
                    source.bytes.field(),
                    source.modified.field(),
                    source.rows.field(),
                    more.digest.field(),
                    Json(&more.violations).field(),
                ]);
            }
            for metric in table.metrics.iter().filter(|metric| metric.value.is_some_and(f64::is_finite)) {
                let series = series(&table.name, &metric.name);
                rows.metrics.push([run.field(), series.field(), started_at.field(), metric.value.field()]);
            }
        }
        rows
    }

    fn define(&mut self, definition: &Value) -> Field {
        let text = definition.to_string();
        let digest = digest(&text);
        let field = digest.field();
        self.definitions.insert(digest, text);
        field
    }
}
