//! What the driver tells a worker.

use std::hash::BuildHasher;
use std::path::PathBuf;

use assay_io::Table;
use assay_model::Transcript;
use chrono::{DateTime, Utc};
use foldhash::quality::FixedState;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::publishing::RowsRequest;
use super::recording::RecordsRequest;
use crate::Plan;
use crate::error::{Error, Result};
use crate::lookup::FigureId;
use crate::table::TableRows;

/// It starts every order, as nothing else need be readable to another version.
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// All that a worker needs to bind a run again.
#[derive(Serialize, Deserialize)]
pub(super) struct Briefing {
    pub project: Transcript,
    pub sources: Vec<PinnedSource>,
    pub tables: Vec<String>,
    pub checks: Vec<String>,
    pub now: DateTime<Utc>,
    pub plan: Plan,
    pub sample: Option<u64>,
    pub whole_rows: bool,
    pub has_history: bool,
    /// How many probes the checks bind to.
    pub probes: usize,
}

/// A table as the driver found it.
#[derive(Serialize, Deserialize)]
pub(super) struct PinnedSource {
    pub table: String,
    pub root: PathBuf,
    pub delta_version: Option<i64>,
    /// `None` if it could not be read.
    pub digest: Option<u64>,
}

/// Equal only where the same rows have the same numbers and types, and keys go to the same buckets.
pub(super) fn digest(table: &Table) -> u64 {
    let files: Vec<_> = table.files().iter().map(|file| (file.bytes, file.modified, file.rows)).collect();
    let parts: Vec<_> = table.parts().iter().map(|part| part.rows as u64).collect();
    let types = (0..table.names().len()).map(|place| table.column(place).map(|column| &column.data_type));
    FixedState::default().hash_one((files, parts, table.names(), types.collect::<Vec<_>>()))
}

/// Something that the run has settled. Each may rest on those before it.
#[derive(Serialize, Deserialize)]
pub(crate) enum Fact {
    Lookup(usize, Result<Holding>),
    Figure(FigureId, Result<Vec<u8>>),
    Accepted(String, Result<TableRows>),
}

/// How workers come by a lookup's rows.
#[derive(Serialize, Deserialize)]
pub(crate) enum Holding {
    /// Each reads them from their table.
    Read,
    /// These pieces are all of them.
    Given(Vec<Vec<u8>>),
    /// A shuffle brings each lane the partners of its own parts.
    Shuffled,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum PlanId {
    Lookup(usize),
    Figure(FigureId),
}

/// What lets a worker compile the same units of a table as the driver.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct UnitsId {
    /// Its place in the run.
    pub table: usize,
    pub fallbacks: Vec<bool>,
}

/// Lookups and probes go by their ids.
#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    /// Sends what it would take to hold a lookup.
    Weigh { lookup: usize, most_bytes: usize },
    /// Sends a lookup's rows to buckets.
    ScatterRows { lookup: usize, buckets: usize },
    /// Sends a probe's keys to buckets.
    ScatterKeys { probe: usize, buckets: usize },
    /// Takes those two, and sends each part its partners.
    Meet { probe: usize, buckets: usize },
    /// Takes a lookup's rows, and sends something if a key repeats.
    FindRepeats { buckets: usize },
    /// Runs those steps of a plan that need only the lane's own rows.
    StartPlan(PlanId),
    /// Takes what they gave, and runs the rest.
    FinishPlan(PlanId, Then),
    /// Sends each part's outcomes.
    Judge { units: UnitsId, broken: Vec<usize> },
    /// Writes rows for a destination.
    WriteRows(Box<RowsRequest>),
    /// Writes violations.
    WriteRecords(Box<RecordsRequest>),
}

/// Where a plan's rows go.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Then {
    Return,
    ToBuckets(usize),
    ToParts,
}

/// One stage's task, and how it is connected.
#[derive(Serialize, Deserialize)]
pub(super) struct Orders<'a> {
    /// It names the run, too.
    pub seed: u64,
    pub briefing: &'a [u8],
    #[serde(borrow)]
    pub facts: Vec<&'a [u8]>,
    pub task: Task,
    pub lanes: usize,
    pub next_lanes: usize,
    pub inputs: Vec<Input>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Input {
    pub lanes: usize,
    /// The probe whose partners it brings, unless the task reads it itself.
    pub probe: Option<usize>,
}

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_allocvec(value).map_err(|error| Error::Cluster(format!("a message could not be written: {error}")))
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(unreadable)
}

pub(super) fn unreadable(error: postcard::Error) -> Error {
    Error::Cluster(format!("a message could not be read ({error}); every machine needs the same build of Assay"))
}
