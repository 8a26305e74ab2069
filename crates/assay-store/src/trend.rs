//! The figures of a table's runs, from which drift and upkeep are told.

use std::collections::HashMap;
use std::sync::Arc;

use assay_model::Status;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::sql::listed;
use crate::{Store, StoreError, sql};

/// A run that could read the table.
#[derive(Clone, Debug, Default)]
pub struct PastRun {
    pub run_id: String,
    pub at: DateTime<Utc>,
    /// The rows of its source.
    pub rows: u64,
    /// `None` if they were not recorded.
    pub columns: Option<Arc<Vec<SourceColumn>>>,
    pub checks: Vec<PastCheck>,
    /// Whether some of the run's violations were dealt with, and their evidence is still there.
    pub has_decisions: bool,
}

/// A column of a source, as one run found it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceColumn {
    pub name: String,
    /// `None` if the run didn't read it, or it held no value.
    #[serde(rename = "type")]
    pub column_type: Option<String>,
}

/// How a check came out.
#[derive(Clone, Debug)]
pub struct PastCheck {
    pub name: String,
    /// It changes with the rule's text and the check's bindings, and not with its bar.
    pub digest: String,
    pub status: Status,
    pub evaluated: u64,
    pub failed: u64,
    /// Its records in the evidence.
    pub violations: u64,
}

impl Store {
    /// A table's newest `limit` runs that could read it, oldest first.
    pub async fn past_runs(&self, table: &str, limit: u32) -> Result<Vec<PastRun>, StoreError> {
        let runs = "SELECT t.run, r.id, t.started_at, t.staged, t.source_columns, r.evidence, \
                    r.violations - r.open_violations AS closed FROM run_tables t JOIN runs r ON r.number = t.run \
                    WHERE t.name = $1 AND t.staged IS NOT NULL ORDER BY t.started_at DESC, t.run DESC LIMIT $2";
        let rows = self.db().all(sql!(runs, table, limit)).await?;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let numbers = listed(&rows.iter().map(|row| row.get("run")).collect::<Result<Vec<i64>, _>>()?);
        let these = format!("t.run IN ({numbers}) AND t.name = $1");

        let query = format!(
            "SELECT digest, definition FROM definitions WHERE digest IN (SELECT source_columns FROM run_tables t WHERE {these})"
        );
        let mut schemas = HashMap::<String, Arc<Vec<SourceColumn>>>::new();
        for row in self.db().all(sql!(query, table)).await? {
            schemas.insert(row.get("digest")?, Arc::new(row.json("definition")?));
        }
        let query = format!(
            "SELECT c.run, c.name, c.definition, c.status, c.evaluated, c.failed, c.violations FROM run_tables t \
             JOIN run_checks c ON c.run = t.run AND c.table_place = t.place WHERE {these} ORDER BY c.place"
        );
        let mut checks = HashMap::<i64, Vec<_>>::new();
        for row in self.db().all(sql!(query, table)).await? {
            checks.entry(row.get("run")?).or_default().push(PastCheck {
                name: row.get("name")?,
                digest: row.get("definition")?,
                status: row.word("status")?,
                evaluated: row.get("evaluated")?,
                failed: row.get("failed")?,
                violations: row.get("violations")?,
            });
        }
        let run = |row: &crate::Row| {
            Ok(PastRun {
                run_id: row.get("id")?,
                at: row.get("started_at")?,
                rows: row.get("staged")?,
                columns: row.get::<Option<String>>("source_columns")?.and_then(|digest| schemas.get(&digest).cloned()),
                checks: checks.remove(&row.get("run")?).unwrap_or_default(),
                has_decisions: row.get::<i64>("closed")? > 0 && row.get::<Option<String>>("evidence")?.is_some(),
            })
        };
        rows.iter().rev().map(run).collect()
    }
}
