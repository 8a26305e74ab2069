use assay_model::{Gate, GateState, Level, RowCounts, Severity, Status, TableReport};
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Health;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct RunsQuery {
    /// Only this table's.
    pub table: Option<String>,
    pub gate: Option<GateState>,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

/// How one table came out in one run.
#[derive(Serialize, JsonSchema)]
pub(crate) struct RunEntry {
    pub run_id: String,
    pub table: String,
    pub started_at: DateTime<Utc>,
    /// `check`, or `run` if it also published and quarantined.
    pub command: String,
    /// Who ran it; `schedule` for a scheduled run.
    pub by: String,
    /// False while it commits its destinations, and for good if it died there.
    pub finished: bool,
    /// Whether only some checks were asked for, on the command line.
    pub partial: bool,
    pub gate: GateState,
    pub score: Option<f64>,
    /// Null if the source could not be read.
    pub rows: Option<RowCounts>,
    pub checks: u64,
    /// The checks that failed or could not be evaluated.
    pub failing: u64,
    pub violations: u64,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct RunPath {
    pub run: String,
}

/// A run as it read then, with those of its tables that the person may read.
#[derive(Serialize, JsonSchema)]
pub(crate) struct RunDetails {
    pub run_id: String,
    pub started_at: DateTime<Utc>,
    /// `check`, or `run` if it also published and quarantined.
    pub command: String,
    /// Who ran it; `schedule` for a scheduled run.
    pub by: String,
    /// False while it commits its destinations, and for good if it died there.
    pub finished: bool,
    /// Whether its failing rows and commonest values have been forgotten.
    pub evidence_pruned: bool,
    /// A run by the server has one.
    pub tables: Vec<RunTable>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct RunTable {
    pub health: Health,
    pub report: TableReport,
    /// One for each of the report's checks, in the same order.
    pub checks: Vec<CheckRecord>,
    /// Whether the table now has both a `publish` and a `quarantine`.
    pub replayable: bool,
}

/// What the report doesn't say of a check.
#[derive(Serialize, JsonSchema)]
pub(crate) struct CheckRecord {
    /// A verdict on the whole table is one.
    pub violations: u64,
    /// The rule's exact text and the check's bindings, as they ran.
    pub definition: serde_json::Value,
    /// Whether its message, figure and details are withheld: it reads a table that the person may not, or a column
    /// that has since become sensitive.
    pub withheld: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct HistoryQuery {
    pub table: String,
    /// How many of the newest runs: 1 to 200, by default 60.
    pub runs: Option<u32>,
}

/// A table over time.
#[derive(Serialize, JsonSchema)]
pub(crate) struct TableHistory {
    /// Oldest first.
    pub runs: Vec<RunEntry>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct CheckHistoryQuery {
    pub table: String,
    /// How many of the newest runs: 1 to 200, by default 60.
    pub runs: Option<u32>,
    /// Only checks whose name has this in it.
    pub search: Option<String>,
    /// Up to 100 checks at a time.
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

/// A check of the table's latest run, over time.
#[derive(Serialize, JsonSchema)]
pub(crate) struct CheckHistory {
    pub name: String,
    pub rule: String,
    pub owner: Option<String>,
    pub severity: Severity,
    pub gate: Gate,
    pub level: Level,
    /// The runs that had it, oldest first.
    pub points: Vec<CheckPoint>,
}

/// How a check came out in one run, and the bar that it had then.
#[derive(Serialize, JsonSchema)]
pub(crate) struct CheckPoint {
    pub run_id: String,
    pub started_at: DateTime<Utc>,
    pub rule_version: String,
    pub status: Status,
    pub evaluated: u64,
    pub failed: u64,
    pub unknown: u64,
    /// From 0 to 1.
    pub pass_rate: Option<f64>,
    /// From 0 to 100. Null under `max_failed`, and for DQDL.
    pub threshold: Option<f64>,
    pub max_failed: Option<u64>,
}

/// How long the history is kept. Null keeps it for ever.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RetentionSettings {
    /// Send it back unchanged, so that a stale edit is refused.
    #[serde(default)]
    pub revision: i64,
    /// The days after which failing rows and commonest values are forgotten. Their counts stay.
    #[schemars(range(min = 1, max = 36500))]
    pub evidence_days: Option<u32>,
    /// The days after which runs and jobs are forgotten altogether.
    #[schemars(range(min = 1, max = 36500))]
    pub run_days: Option<u32>,
}
