//! The result of a run. Statuses, scores and gates are pure functions of what the engine measured.

mod check;
mod delivery;
mod measurement;
mod message;
mod table;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use check::{CheckReport, Layer, Status};
pub use delivery::{Certainty, Delivery, DeliveryStatus};
pub use measurement::{BadValue, CheckError, Measurement, Metric, RowCounts, SampleRow, SourceFile, Why};
pub use message::{counted, grouped};
pub use table::{GateState, TableReport};

/// The version of the JSON form. It changes only if a field goes or changes its meaning.
const FORMAT: u32 = 1;

/// The result of one run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// The version of the JSON form.
    pub format: u32,
    /// What the history and the violations call this run.
    pub run_id: String,
    /// The run's time.
    pub started_at: DateTime<Utc>,
    /// Blocked if any table's is.
    pub gate: GateState,
    /// The monitored tables, in the project's order.
    pub tables: Vec<TableReport>,
    /// What went wrong with the run as a whole, such as a history that could not be written.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
}

impl Report {
    /// The report of a run over `tables`.
    #[doc(hidden)]
    pub fn new(run_id: String, started_at: DateTime<Utc>, tables: Vec<TableReport>) -> Self {
        let blocked = tables.iter().any(|table| table.gate == GateState::Blocked);
        let gate = if blocked { GateState::Blocked } else { GateState::Open };
        Self { format: FORMAT, run_id, started_at, gate, tables, errors: Vec::new() }
    }

    /// Blocks the gate of the table at `place`, and with it the run's.
    #[doc(hidden)]
    pub fn block(&mut self, place: usize, reason: impl Into<String>) {
        self.tables[place].block(reason);
        self.gate = GateState::Blocked;
    }

    /// 3 if something could not be read, written or evaluated; else 1 if the gate is blocked; else 0.
    pub fn exit_code(&self) -> u8 {
        let broken = |table: &TableReport| table.error.is_some() || table.checks.iter().any(CheckReport::breaks_run);
        match self.gate {
            _ if !self.errors.is_empty() || self.tables.iter().any(broken) => 3,
            GateState::Blocked => 1,
            GateState::Open => 0,
        }
    }
}
