//! One table over time.

use std::collections::{BTreeMap, HashMap};

use assay_model::{GateState, RowCounts, Status};
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use crate::record::series;
use crate::sql::{Columns, listed, storable};
use crate::{Store, StoreError};

pub(crate) const TABLE_COLUMNS: &str = "t.run, t.name, t.gate, t.score, t.staged, t.filtered, t.accepted, t.rejected";

/// How a table came out in one run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableCounts {
    pub name: String,
    pub gate: GateState,
    /// From 0 to 1.
    pub score: Option<f64>,
    /// `None` if its source could not be read.
    pub rows: Option<RowCounts>,
}

/// One run in a table's history.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableRun {
    pub run_id: String,
    pub started_at: DateTime<Utc>,
    #[serde(flatten)]
    pub table: TableCounts,
    pub checks: Vec<CheckCounts>,
    pub sources: Vec<SourceRecord>,
}

/// How a check came out in one run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckCounts {
    pub name: String,
    pub rule: String,
    pub rule_version: String,
    pub status: Status,
    pub evaluated: u64,
    pub failed: u64,
    pub unknown: u64,
    pub score: Option<f64>,
    /// Its records in the evidence. A whole-table verdict is one.
    pub violations: u64,
}

/// A source file's fingerprint, and the violations found in it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SourceRecord {
    pub path: String,
    pub bytes: u64,
    pub modified: Option<DateTime<Utc>>,
    pub rows: u64,
    /// Names the file by its content, where that was worked out.
    pub digest: Option<String>,
    /// By check.
    pub violations: BTreeMap<String, u64>,
}

impl Store {
    /// A table's latest runs from `since` on, newest first.
    pub async fn history(
        &self,
        table: &str,
        since: Option<DateTime<Utc>>,
        limit: u32,
    ) -> Result<Vec<TableRun>, StoreError> {
        let query = format!(
            "SELECT r.id, t.started_at, {TABLE_COLUMNS} FROM run_tables t JOIN runs r ON r.number = t.run \
             WHERE t.name = $1 AND t.started_at >= $2 ORDER BY t.started_at DESC, t.run DESC LIMIT $3"
        );
        let query = sqlx::query(AssertSqlSafe(query)).bind(storable(table));
        let since = since.map_or(i64::MIN, |time| time.timestamp_micros());
        let rows = query.bind(since).bind(i64::from(limit)).fetch_all(&self.pool).await?;
        let numbers = rows.iter().map(|row| row.try_get("run")).collect::<Result<Vec<i64>, _>>()?;

        let mut checks = self.by_run("run_checks", table, &numbers, CheckCounts::read).await?;
        let mut sources = self.by_run("run_sources", table, &numbers, SourceRecord::read).await?;
        let run = |(row, number): (&AnyRow, i64)| {
            Ok(TableRun {
                run_id: row.try_get("id")?,
                started_at: row.time("started_at")?,
                table: TableCounts::read(row)?,
                checks: checks.remove(&number).unwrap_or_default(),
                sources: sources.remove(&number).unwrap_or_default(),
            })
        };
        rows.iter().zip(numbers).map(run).collect()
    }

    /// Up to `count` values of a table's metric from runs no later than `until`, newest first.
    pub async fn last(
        &self,
        table: &str,
        metric: &str,
        count: usize,
        until: DateTime<Utc>,
    ) -> Result<Vec<f64>, StoreError> {
        let query = "SELECT value FROM run_metrics WHERE series = $1 AND started_at <= $2 \
                     ORDER BY started_at DESC, run DESC LIMIT $3";
        let query = sqlx::query_scalar(query).bind(series(table, metric)).bind(until.timestamp_micros());
        Ok(query.bind(i64::try_from(count).unwrap_or(i64::MAX)).fetch_all(&self.pool).await?)
    }

    async fn by_run<T>(
        &self,
        from: &'static str,
        table: &str,
        runs: &[i64],
        read: fn(&AnyRow) -> Result<T, StoreError>,
    ) -> Result<HashMap<i64, Vec<T>>, StoreError> {
        let mut found = HashMap::<_, Vec<_>>::new();
        if runs.is_empty() {
            return Ok(found);
        }
        let query = format!(
            "SELECT x.* FROM run_tables t JOIN {from} x ON x.run = t.run AND x.table_place = t.place \
             WHERE t.run IN ({}) AND t.name = $1 ORDER BY x.place",
            listed(runs)
        );
        for row in
            sqlx::query(AssertSqlSafe(query)).persistent(false).bind(storable(table)).fetch_all(&self.pool).await?
        {
            found.entry(row.try_get("run")?).or_default().push(read(&row)?);
        }
        Ok(found)
    }
}

impl TableCounts {
    pub(crate) fn read(row: &AnyRow) -> Result<Self, StoreError> {
        let rows = match row.try_get::<Option<i64>, _>("staged")? {
            None => None,
            Some(staged) => Some(RowCounts::new(
                staged as u64,
                row.count("filtered")?,
                row.count("accepted")?,
                row.count("rejected")?,
            )),
        };
        Ok(Self { name: row.try_get("name")?, gate: row.word("gate")?, score: row.try_get("score")?, rows })
    }
}

impl CheckCounts {
    fn read(row: &AnyRow) -> Result<Self, StoreError> {
        Ok(Self {
            name: row.try_get("name")?,
            rule: row.try_get("rule")?,
            rule_version: row.try_get("rule_version")?,
            status: row.word("status")?,
            evaluated: row.count("evaluated")?,
            failed: row.count("failed")?,
            unknown: row.count("unknown_rows")?,
            score: row.try_get("score")?,
            violations: row.count("violations")?,
        })
    }
}

impl SourceRecord {
    pub(crate) fn read(row: &AnyRow) -> Result<Self, StoreError> {
        Ok(Self {
            path: row.try_get("path")?,
            bytes: row.count("bytes")?,
            modified: row.try_get::<Option<i64>, _>("modified")?.and_then(DateTime::from_timestamp_micros),
            rows: row.count("row_count")?,
            digest: row.try_get("digest")?,
            violations: row.json("violations")?,
        })
    }
}
