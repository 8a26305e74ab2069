//! What a caller can ask of a run.

use std::path::PathBuf;
use std::sync::Arc;

use assay_engine::{Control, Plan, Tuning};
use chrono::{DateTime, Utc};

/// How to run a project. By default: every check, at the present time, recorded in the history beside the project.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    pub(crate) tables: Vec<String>,
    pub(crate) checks: Vec<String>,
    pub(crate) now: Option<DateTime<Utc>>,
    pub(crate) plan: Plan,
    pub(crate) control: Arc<Control>,
    pub(crate) violations: Option<PathBuf>,
    pub(crate) no_history: bool,
    pub(crate) store: Option<String>,
    pub(crate) sample: Option<u64>,
    pub(crate) by: Option<String>,
    pub(crate) memory_limit: Option<u64>,
    pub(crate) cluster: Option<String>,
}

impl Options {
    /// Only this table. Repeat it for several.
    pub fn table(mut self, name: impl Into<String>) -> Self {
        self.tables.push(name.into());
        self
    }

    /// Only the check of this name. Repeat it for several.
    pub fn check(mut self, name: impl Into<String>) -> Self {
        self.checks.push(name.into());
        self
    }

    /// The run's time.
    pub fn now(self, now: DateTime<Utc>) -> Self {
        Self { now: Some(now), ..self }
    }

    /// How rows meet their references.
    pub fn plan(self, plan: Plan) -> Self {
        Self { plan, ..self }
    }

    /// Lets another thread watch the run, or stop it.
    pub fn control(self, control: Arc<Control>) -> Self {
        Self { control, ..self }
    }

    /// Writes every violation to this `.jsonl`, `.csv` or `.parquet` file.
    pub fn violations(self, path: impl Into<PathBuf>) -> Self {
        Self { violations: Some(path.into()), ..self }
    }

    /// Whether earlier runs are read, and this one is recorded.
    pub fn history(self, history: bool) -> Self {
        Self { no_history: !history, ..self }
    }

    /// Keeps the history at `postgres://USER:PASSWORD@HOST/DATABASE` or `sqlite:FILE`.
    pub fn store(self, url: impl Into<String>) -> Self {
        Self { store: Some(url.into()), ..self }
    }

    /// Judges only this many rows of each table, spread over it. Such a run is not recorded.
    pub fn sample(self, rows: u64) -> Self {
        Self { sample: Some(rows), ..self }
    }

    /// Who the history says ran it, in place of this process's user.
    pub fn by(self, name: impl Into<String>) -> Self {
        Self { by: Some(name.into()), ..self }
    }

    /// The bytes that lookups, sorts and parsed text may take before they spill to temporary files. By default, half
    /// of what the machine or its container has.
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// Has the workers of the scheduler at this `HOST:PORT` judge the rows.
    pub fn cluster(self, address: impl Into<String>) -> Self {
        Self { cluster: Some(address.into()), ..self }
    }

    pub(crate) fn tuning(&self) -> Tuning {
        crate::memory::tuning(self.memory_limit)
    }

    pub(crate) fn for_engine(&self) -> assay_engine::Options {
        assay_engine::Options {
            tables: self.tables.clone(),
            checks: self.checks.clone(),
            now: self.time(),
            plan: self.plan,
            control: self.control.clone(),
            sample: self.sample,
            tuning: self.tuning(),
            ..assay_engine::Options::default()
        }
    }

    pub(crate) fn time(&self) -> DateTime<Utc> {
        self.now.unwrap_or_else(Utc::now)
    }

    pub(crate) fn actor(&self) -> String {
        self.by.clone().unwrap_or_else(crate::history::current_user)
    }
}
