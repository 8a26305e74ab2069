//! Reading runs back.

use assay_model::{GateState, Report};
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use crate::history::TABLE_COLUMNS;
use crate::record::Examples;
use crate::sql::{Columns, listed, storable};
use crate::{SourceRecord, Store, StoreError, TableCounts};

/// A run, without its checks.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunSummary {
    pub run_id: String,
    /// The run's time.
    pub started_at: DateTime<Utc>,
    /// `check` or `run`.
    pub command: String,
    /// Who ran it.
    pub by: String,
    /// The project's folder.
    pub project: String,
    /// The release that ran it.
    pub assay_version: String,
    pub gate: GateState,
    /// `None` if the run is committing its destinations, or died doing so.
    pub exit_code: Option<u8>,
    pub violations: u64,
    /// The violations that nobody has dealt with.
    pub open_violations: u64,
    /// The name of its evidence file. `None` if it had no violations, or they were pruned.
    pub evidence: Option<String>,
    pub tables: Vec<TableCounts>,
}

/// All that is kept of a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StoredRun {
    pub run: RunSummary,
    /// The report as it was given, less its examples once evidence is pruned.
    pub report: Report,
    /// One for each of the report's tables.
    pub in_force: Vec<TableDefinitions>,
}

/// What a table was checked by, and what was read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableDefinitions {
    pub table: String,
    /// The table's own settings.
    pub settings: Value,
    /// The definition of each of the report's checks.
    pub checks: Vec<Value>,
    pub sources: Vec<SourceRecord>,
}

/// Which runs to list.
#[derive(Clone, Debug, Default)]
pub struct RunFilter {
    /// Only runs of this table.
    pub table: Option<String>,
    /// Only runs older than the one with this id: the next page.
    pub before: Option<String>,
    pub limit: u32,
}

impl Store {
    /// Runs, newest first.
    pub async fn runs(&self, filter: &RunFilter) -> Result<Vec<RunSummary>, StoreError> {
        let position = "SELECT started_at, number FROM runs WHERE id = $1";
        let (time, number): (i64, i64) = match &filter.before {
            Some(id) => {
                sqlx::query_as(position).bind(id).fetch_optional(&self.pool).await?.ok_or_else(|| no_run(id))?
            }
            None => (i64::MAX, i64::MAX),
        };
        let query = sqlx::query(match filter.table {
            None => {
                "SELECT * FROM runs WHERE (started_at, number) < ($1, $2) ORDER BY started_at DESC, number DESC LIMIT $3"
            }
            Some(_) => {
                "SELECT r.* FROM run_tables t JOIN runs r ON r.number = t.run \
                 WHERE t.name = $4 AND (t.started_at, t.run) < ($1, $2) ORDER BY t.started_at DESC, t.run DESC LIMIT $3"
            }
        });
        let query = query.bind(time).bind(number).bind(i64::from(filter.limit));
        let query = filter.table.iter().fold(query, |query, table| query.bind(storable(table)));
        self.summaries(query.fetch_all(&self.pool).await?).await
    }

    /// The run with exactly this id.
    pub async fn run(&self, id: &str) -> Result<Option<RunSummary>, StoreError> {
        let rows = sqlx::query("SELECT * FROM runs WHERE id = $1").bind(storable(id)).fetch_all(&self.pool).await?;
        Ok(self.summaries(rows).await?.pop())
    }

    /// The run whose id is `id`, or starts with it.
    pub async fn find_run(&self, id: &str) -> Result<RunSummary, StoreError> {
        if let Some(run) = self.run(id).await? {
            return Ok(run);
        }
        let similar = sqlx::query("SELECT * FROM runs WHERE $1 <> '' AND substr(id, 1, length($1)) = $1 LIMIT 2");
        let rows = similar.bind(storable(id)).fetch_all(&self.pool).await?;
        if rows.len() > 1 {
            return Err(StoreError::NoSuchRun(format!("several runs' ids start with `{id}`; give more of it")));
        }
        self.summaries(rows).await?.pop().ok_or_else(|| no_run(id))
    }

    /// A run's report, and the definitions that were in force.
    pub async fn details(&self, run: RunSummary) -> Result<StoredRun, StoreError> {
        let query = sqlx::query("SELECT p.* FROM reports p JOIN runs r ON r.number = p.run WHERE r.id = $1");
        let row = query.bind(&run.run_id).fetch_optional(&self.pool).await?.ok_or_else(|| no_run(&run.run_id))?;
        let number: i64 = row.try_get("run")?;
        let mut report: Report = row.json("report")?;
        let examples: Option<String> = row.try_get("examples")?;
        let examples: Examples = examples.map(|text| serde_json::from_str(&text)).transpose()?.unwrap_or_default();
        for (table, examples) in report.tables.iter_mut().zip(examples) {
            table.checks.iter_mut().zip(examples).for_each(|(check, why)| check.why = why);
        }

        let rows = |query: &'static str| sqlx::query(query).bind(number).fetch_all(&self.pool);
        let tables = "SELECT t.name, d.definition FROM run_tables t JOIN definitions d ON d.digest = t.definition \
                      WHERE t.run = $1 ORDER BY t.place";
        let checks = "SELECT c.table_place, d.definition FROM run_checks c JOIN definitions d ON d.digest = c.definition \
                      WHERE c.run = $1 ORDER BY c.table_place, c.place";
        let mut in_force = Vec::new();
        for row in rows(tables).await? {
            let (table, settings) = (row.try_get("name")?, row.json("definition")?);
            in_force.push(TableDefinitions { table, settings, checks: Vec::new(), sources: Vec::new() });
        }
        for row in rows(checks).await? {
            table_of(&mut in_force, &row)?.checks.push(row.json("definition")?);
        }
        for row in rows("SELECT * FROM run_sources WHERE run = $1 ORDER BY table_place, place").await? {
            table_of(&mut in_force, &row)?.sources.push(SourceRecord::read(&row)?);
        }
        Ok(StoredRun { run, report, in_force })
    }

    /// The runs with open violations that read this content as part of `table`, each with the file's path then.
    pub async fn runs_that_read(&self, table: &str, digest: &str) -> Result<Vec<(String, String)>, StoreError> {
        let query = "SELECT r.id, s.path FROM run_sources s JOIN runs r ON r.number = s.run \
                     JOIN run_tables t ON t.run = s.run AND t.place = s.table_place \
                     WHERE s.digest = $1 AND t.name = $2 AND r.evidence IS NOT NULL AND r.open_violations > 0 \
                     ORDER BY s.run, s.place";
        Ok(sqlx::query_as(query).bind(storable(digest)).bind(storable(table)).fetch_all(&self.pool).await?)
    }

    async fn summaries(&self, rows: Vec<AnyRow>) -> Result<Vec<RunSummary>, StoreError> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let numbers = rows.iter().map(|row| row.try_get("number")).collect::<Result<Vec<i64>, _>>()?;
        let query =
            format!("SELECT {TABLE_COLUMNS} FROM run_tables t WHERE run IN ({}) ORDER BY place", listed(&numbers));
        let mut tables = std::collections::HashMap::<i64, Vec<_>>::new();
        for row in sqlx::query(AssertSqlSafe(query)).persistent(false).fetch_all(&self.pool).await? {
            tables.entry(row.try_get("run")?).or_default().push(TableCounts::read(&row)?);
        }
        let summary = |(row, number): (&AnyRow, i64)| {
            Ok(RunSummary {
                run_id: row.try_get("id")?,
                started_at: row.time("started_at")?,
                command: row.try_get("command")?,
                by: row.try_get("actor")?,
                project: row.try_get("project")?,
                assay_version: row.try_get("assay_version")?,
                gate: row.word("gate")?,
                exit_code: row.try_get::<Option<i64>, _>("exit_code")?.map(|code| code as u8),
                violations: row.count("violations")?,
                open_violations: row.count("open_violations")?,
                evidence: row.try_get("evidence")?,
                tables: tables.remove(&number).unwrap_or_default(),
            })
        };
        rows.iter().zip(numbers).map(summary).collect()
    }
}

fn table_of<'a>(tables: &'a mut [TableDefinitions], row: &AnyRow) -> Result<&'a mut TableDefinitions, StoreError> {
    tables.get_mut(row.count("table_place")? as usize).ok_or_else(|| StoreError::Damaged("a run lacks a table".into()))
}

fn no_run(id: &str) -> StoreError {
    StoreError::NoSuchRun(format!("no run has the id `{id}`; `assay runs` lists them"))
}
