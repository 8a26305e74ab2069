//! What a caller can ask of a run.

use std::sync::Arc;

use assay_engine::{Control, Plan};
use chrono::{DateTime, Utc};

/// How to run a project. By default, every check of every monitored table is judged, at the present time.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    pub(crate) tables: Vec<String>,
    pub(crate) checks: Vec<String>,
    pub(crate) now: Option<DateTime<Utc>>,
    pub(crate) plan: Plan,
    pub(crate) control: Arc<Control>,
}

impl Options {
    /// Judges this table and any others chosen the same way, and leaves the rest out.
    pub fn table(mut self, name: &str) -> Self {
        self.tables.push(name.to_owned());
        self
    }

    /// Runs the checks of this name and any others chosen the same way, and leaves the rest out.
    pub fn check(mut self, name: &str) -> Self {
        self.checks.push(name.to_owned());
        self
    }

    /// Sets the run's time.
    pub fn now(self, now: DateTime<Utc>) -> Self {
        Self { now: Some(now), ..self }
    }

    /// Chooses how rows meet their lookups. It changes no answer.
    pub fn plan(self, plan: Plan) -> Self {
        Self { plan, ..self }
    }

    /// Lets another thread watch the run, or stop it.
    pub fn control(self, control: Arc<Control>) -> Self {
        Self { control, ..self }
    }
}
