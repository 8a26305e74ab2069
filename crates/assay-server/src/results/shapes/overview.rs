use assay_model::{Gate, GateState, RowCounts, Severity, Status};
use chrono::{DateTime, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How a table stands, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Health {
    /// Every check passed.
    Passing,
    /// It has no run.
    #[default]
    Unchecked,
    /// A check failed, and the gate is open.
    Failing,
    /// The gate is blocked.
    Blocked,
    /// It could not be read, evaluated or delivered, or its last job failed or was interrupted.
    Error,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct OverviewQuery {
    /// The days that trends cover, up to today in UTC: 1 to 90, by default 30.
    pub days: Option<u32>,
}

/// The monitored tables that the person may read, taken together.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Overview {
    /// The mean of the tables' latest scores.
    pub score: Option<f64>,
    pub tables: HealthCounts,
    /// One for each day, oldest first.
    pub trend: Vec<TrendDay>,
    /// The checks of the tables' latest runs, from critical to low.
    pub by_severity: Vec<SeverityGroup>,
    /// The same checks by their owner, or else their table's. Those with the most failures come first.
    pub by_owner: Vec<OwnerGroup>,
    /// The ten newest blocked loads of those days.
    pub blocked_loads: Vec<BlockedLoad>,
}

/// How many tables have each health.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct HealthCounts {
    pub total: u64,
    pub passing: u64,
    pub unchecked: u64,
    pub failing: u64,
    pub blocked: u64,
    pub error: u64,
}

/// The runs of one day, in UTC.
#[derive(Serialize, JsonSchema)]
pub(crate) struct TrendDay {
    pub day: NaiveDate,
    /// The mean of the tables' mean scores.
    pub score: Option<f64>,
    pub runs: u64,
    /// The runs whose gate was blocked.
    pub blocked: u64,
    pub staged_rows: u64,
    pub rejected_rows: u64,
}

/// Some checks of the latest runs.
#[derive(Serialize, JsonSchema)]
pub(crate) struct CheckTally {
    pub checks: u64,
    /// Those that failed or could not be evaluated.
    pub failing: u64,
    /// Those that block their table's gate.
    pub blocking: u64,
    /// The mean of their scores.
    pub score: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct SeverityGroup {
    pub severity: Severity,
    #[serde(flatten)]
    pub tally: CheckTally,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct OwnerGroup {
    /// Null for the checks that nobody owns.
    pub owner: Option<String>,
    #[serde(flatten)]
    pub tally: CheckTally,
}

/// A run whose gate was blocked.
#[derive(Serialize, JsonSchema)]
pub(crate) struct BlockedLoad {
    pub table: String,
    pub run_id: String,
    pub started_at: DateTime<Utc>,
    pub reasons: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct StandingsQuery {
    /// The days that trends cover: 1 to 90, by default 30.
    pub days: Option<u32>,
    /// Only tables whose name has this in it.
    pub search: Option<String>,
    pub health: Option<Health>,
    /// Only tables with a failing check of this severity.
    pub severity: Option<Severity>,
    /// Only tables that this owner has, or has a check on.
    pub owner: Option<String>,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct StandingQuery {
    pub table: String,
    /// The days that trends cover: 1 to 90, by default 30.
    pub days: Option<u32>,
}

/// How a table stands now.
#[derive(Serialize, JsonSchema)]
pub(crate) struct TableStanding {
    pub table: String,
    pub owner: Option<String>,
    /// False for a table that only the command line runs, into the same store.
    pub registered: bool,
    pub health: Health,
    /// Why it is blocked or in error.
    pub reasons: Vec<String>,
    /// The job that failed or was interrupted since the latest run, whose figures are then out of date.
    pub failed_job: Option<i64>,
    pub latest: Option<LatestRun>,
    /// When its schedule next runs it.
    pub next_run_at: Option<DateTime<Utc>>,
    /// Its mean score on each day, oldest first.
    pub trend: Vec<Option<f64>>,
    /// Its runs in those days whose gate was blocked.
    pub blocked_loads: u64,
}

/// A table's newest run of all its checks.
#[derive(Clone, Serialize, JsonSchema)]
pub(crate) struct LatestRun {
    pub run_id: String,
    pub started_at: DateTime<Utc>,
    pub gate: GateState,
    pub score: Option<f64>,
    /// Null if the source could not be read.
    pub rows: Option<RowCounts>,
    pub checks: u64,
    /// The checks that failed or could not be evaluated.
    pub failing: u64,
    /// Up to five of those, the gravest first.
    pub worst: Vec<FailingCheck>,
}

/// A check that failed or could not be evaluated. It holds no value of any row.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct FailingCheck {
    pub name: String,
    pub rule: String,
    pub rule_version: String,
    pub owner: Option<String>,
    pub severity: Severity,
    pub gate: Gate,
    pub status: Status,
    pub evaluated: u64,
    pub failed: u64,
}
