use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A sudden change in one run. It changes no verdict, score or gate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Drift {
    /// What changed.
    pub kind: DriftKind,
    /// The table.
    pub table: String,
    /// The check whose failure rate changed.
    pub check: Option<String>,
    /// The run that first showed it.
    pub run_id: String,
    /// That run's time.
    pub at: DateTime<Utc>,
    /// The run's count of rows, or its failure rate from 0 to 1. None for a schema.
    pub observed: Option<f64>,
    /// What the runs before it led one to expect.
    pub expected: Option<f64>,
    /// The change in words.
    pub message: String,
}

/// What changed suddenly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DriftKind {
    /// A table's columns, or their types.
    Schema,
    /// A table's count of rows.
    RowCount,
    /// The share of rows that fail a check.
    FailureRate,
}
