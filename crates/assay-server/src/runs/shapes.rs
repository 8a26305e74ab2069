//! What the queue's routes take and give.

use assay_model::GateState;
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A request to run a table, by a person or by its schedule.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Job {
    pub id: i64,
    pub table: String,
    /// Whether it also publishes and quarantines.
    pub publish: bool,
    /// Null if the schedule asked for it.
    pub requested_by: Option<String>,
    pub state: JobState,
    pub queued_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
    /// Who asked it to stop. It may still be running.
    pub cancelled_by: Option<String>,
    /// The rows judged so far.
    pub rows_done: u64,
    /// The rows to judge: zero until the sources are loaded.
    pub rows_total: u64,
    /// The run that it recorded.
    pub run_id: Option<String>,
    /// That run's gate.
    pub gate: Option<GateState>,
    /// Why it failed or was interrupted.
    pub error: Option<String>,
}

/// Where a job is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JobState {
    Queued,
    Running,
    /// It recorded a run, whose gate may be open or blocked.
    Done,
    /// It could not start, met a limit, died, or could not record its run.
    Failed,
    Cancelled,
    /// Its server stopped while it ran.
    Interrupted,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RunNow {
    /// Also publish and quarantine. It takes an approver, unless the table's schedule publishes.
    #[serde(default)]
    pub publish: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct JobsQuery {
    /// Only this table's.
    pub table: Option<String>,
    pub state: Option<JobState>,
    /// Only those that are queued or running.
    #[serde(default)]
    pub active: bool,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct JobPath {
    pub job: i64,
}
