use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use assay_core::Control;

/// How to judge a project. By default: every check, at the present time, recorded in the history beside the project.
#[derive(Clone, Default)]
#[must_use]
pub struct Options(pub(crate) assay_core::Options);

impl Options {
    /// Only this table. Repeat it for several.
    pub fn table(self, name: impl Into<String>) -> Self {
        Self(self.0.table(name))
    }

    /// Only the check of this name. Repeat it for several. [`run`](crate::run) refuses it.
    pub fn check(self, name: impl Into<String>) -> Self {
        Self(self.0.check(name))
    }

    /// Judges only this many rows of each table, and records nothing. [`run`](crate::run) refuses it.
    pub fn sample(self, rows: u64) -> Self {
        Self(self.0.sample(rows))
    }

    /// The run's time, as a `SystemTime` or one of chrono's.
    pub fn now(self, now: impl Into<SystemTime>) -> Self {
        Self(self.0.now(now.into().into()))
    }

    /// Writes every violation to this `.jsonl`, `.csv` or `.parquet` file.
    pub fn violations(self, path: impl Into<PathBuf>) -> Self {
        Self(self.0.violations(path))
    }

    /// Whether earlier runs are read, and this one is recorded.
    pub fn history(self, history: bool) -> Self {
        Self(self.0.history(history))
    }

    /// Keeps the history at `postgres://USER:PASSWORD@HOST/DATABASE` or `sqlite:FILE`.
    pub fn store(self, url: impl Into<String>) -> Self {
        Self(self.0.store(url))
    }

    /// The bytes past which a run spills to temporary files: at least 64 MB, and by default half the machine's memory.
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self(self.0.memory_limit(bytes))
    }

    /// Lets another thread stop the run.
    pub fn stopper(self, stopper: &Stopper) -> Self {
        Self(self.0.control(stopper.0.clone()))
    }
}

/// Stops the runs that were given it or one of its clones.
///
/// ```
/// use assay::{Error, Options, Project, Stopper};
///
/// let project = Project::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop"))?;
/// let stopper = Stopper::default();
/// let options = Options::default().history(false).stopper(&stopper);
/// stopper.stop();
/// assert!(matches!(assay::check(&project, &options), Err(Error::Cancelled)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Stopper(Arc<Control>);

impl Stopper {
    /// Each run soon ends with [`Error::Cancelled`](crate::Error::Cancelled), unless it has begun to publish.
    pub fn stop(&self) {
        self.0.cancel();
    }
}
