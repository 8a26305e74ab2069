//! What people decided about violations. Decisions are only ever added, so each record's trail stays whole.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use roaring::RoaringTreemap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::{AnyExecutor, Row};

use crate::sql::{Columns, storable};
use crate::{Store, StoreError};

/// Where a violation stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Disposition {
    /// Nobody has dealt with it.
    #[default]
    Open,
    /// The value is right as it is.
    Accepted,
    /// The row was corrected.
    Fixed,
    /// The row is not wanted.
    Discarded,
}

impl Disposition {
    /// Its name in commands and files.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Accepted => "accepted",
            Self::Fixed => "fixed",
            Self::Discarded => "discarded",
        }
    }
}

impl fmt::Display for Disposition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}

impl FromStr for Disposition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found =
            [Self::Open, Self::Accepted, Self::Fixed, Self::Discarded].into_iter().find(|it| it.as_str() == text);
        found.ok_or_else(|| "a disposition is open, accepted, fixed or discarded".into())
    }
}

/// One disposition, given to any number of a run's violations.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub disposition: Disposition,
    pub by: String,
    pub at: DateTime<Utc>,
    pub reason: String,
    /// Places in the run's evidence file, from 1.
    pub records: RoaringTreemap,
}

/// Whether a decision also applies to violations that are already closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overrule {
    Yes,
    No,
}

impl Store {
    /// Records a decision, and returns how many violations it covers.
    pub async fn decide(&self, run_id: &str, mut decision: Decision, overrule: Overrule) -> Result<u64, StoreError> {
        let mut transaction = self.begin_writing().await?;
        // The update locks the run's row, so that two decisions can't both count from the same state.
        let lock = "UPDATE runs SET violations = violations WHERE id = $1 AND evidence IS NOT NULL RETURNING number, violations";
        let found: Option<(i64, i64)> = sqlx::query_as(lock).bind(run_id).fetch_optional(&mut *transaction).await?;
        let (run, violations) = found.ok_or_else(|| StoreError::NoSuchRun(format!("run {run_id} has no evidence")))?;

        let mut closed = RoaringTreemap::new();
        for earlier in decisions_of(&mut *transaction, run_id).await? {
            apply(&mut closed, &earlier);
        }
        decision.records.remove(0);
        decision.records.remove_range(violations as u64 + 1..);
        if overrule == Overrule::No {
            decision.records -= &closed;
        }
        if decision.records.is_empty() {
            return Ok(0);
        }
        apply(&mut closed, &decision);

        decision.records.optimize();
        let mut records = Vec::new();
        decision.records.serialize_into(&mut records)?;
        sqlx::query("INSERT INTO decisions (run, disposition, actor, decided_at, reason, records) VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(run)
            .bind(decision.disposition.as_str())
            .bind(storable(&decision.by))
            .bind(decision.at.timestamp_micros())
            .bind(storable(&decision.reason))
            .bind(records)
            .execute(&mut *transaction)
            .await?;
        let update = sqlx::query("UPDATE runs SET open_violations = $1 WHERE number = $2");
        update.bind(violations - closed.len() as i64).bind(run).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(decision.records.len())
    }

    /// A run's decisions, oldest first.
    pub async fn decisions(&self, run_id: &str) -> Result<Vec<Decision>, StoreError> {
        decisions_of(&self.pool, run_id).await
    }
}

fn apply(closed: &mut RoaringTreemap, decision: &Decision) {
    match decision.disposition {
        Disposition::Open => *closed -= &decision.records,
        _ => *closed |= &decision.records,
    }
}

async fn decisions_of(executor: impl AnyExecutor<'_>, run_id: &str) -> Result<Vec<Decision>, StoreError> {
    let query = "SELECT d.* FROM decisions d JOIN runs r ON r.number = d.run WHERE r.id = $1 ORDER BY d.number";
    let rows = sqlx::query(query).bind(run_id).fetch_all(executor).await?;
    rows.iter()
        .map(|row| {
            let records = RoaringTreemap::deserialize_from(row.try_get::<Vec<u8>, _>("records")?.as_slice());
            Ok(Decision {
                disposition: row.word("disposition")?,
                by: row.try_get("actor")?,
                at: row.time("decided_at")?,
                reason: row.try_get("reason")?,
                records: records.map_err(|error| StoreError::Damaged(error.to_string()))?,
            })
        })
        .collect()
}
