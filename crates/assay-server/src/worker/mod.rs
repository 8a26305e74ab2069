//! Whatever reads data runs in a child process, so that a limit or a crash ends one task and never the server.

mod child;
mod process;
mod protocol;
mod tasks;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use assay_core::{Control, LEAST_MEMORY_LIMIT, Options, Project};
use assay_model::definition::WrittenProject;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

pub use child::work;
pub(crate) use process::Failure;
use process::Launcher;
pub(crate) use protocol::Progress;

use crate::Config;
use crate::http::{Error, Result};

/// How long a request waits for a free worker before it is turned away.
const PATIENCE: Duration = Duration::from_secs(30);
const FEWEST_WORKERS: usize = 4;

/// Work for a child process. Each is listed in `tasks.rs`.
pub(crate) trait Task: Serialize + DeserializeOwned {
    const NAME: &'static str;
    type Output: Serialize + DeserializeOwned;

    fn run(self, context: &Context) -> std::result::Result<Self::Output, assay_core::Error>;
}

/// What a task is given in its process.
pub(crate) struct Context {
    pub root: PathBuf,
    pub store: Option<String>,
    /// The bytes at which the server ends the process.
    pub memory_limit: Option<u64>,
    pub cluster: Option<String>,
    pub control: Arc<Control>,
}

impl Context {
    /// The project, with its paths taken from the server's folder and its variables from the server's environment.
    pub(crate) fn project(&self, written: &WrittenProject) -> std::result::Result<Project, assay_core::Error> {
        let resolved = written.resolve(&self.root, &|name| std::env::var(name).ok());
        resolved.map(assay_core::project_of).map_err(assay_core::Error::Invalid)
    }

    /// Options that use the server's store, report progress and obey a cancel.
    pub(crate) fn options(&self) -> Options {
        let options = self.store.iter().fold(Options::default().control(self.control.clone()), Options::store);
        // A run's peak can be up to twice the limit at which it spills.
        let spill_at = self.memory_limit.map(|bytes| (bytes / 2).max(LEAST_MEMORY_LIMIT));
        spill_at.into_iter().fold(options, Options::memory_limit)
    }
}

/// Starts child processes. Clones share their limits.
#[derive(Clone)]
pub(crate) struct Workers {
    launcher: Arc<Launcher>,
    /// For tasks that someone is waiting on. The queue bounds its runs itself, so they never take these.
    free: Arc<Semaphore>,
}

impl Workers {
    pub(crate) fn new(config: &Config) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { launcher: Arc::new(Launcher::new(config)), free: Arc::new(Semaphore::new(cores.max(FEWEST_WORKERS))) }
    }

    /// Does a task for a request. Dropping the future kills its process.
    pub(crate) async fn call<T: Task>(&self, task: T) -> Result<T::Output> {
        let Ok(Ok(_permit)) = tokio::time::timeout(PATIENCE, self.free.acquire()).await else {
            return Err(Error::busy("every worker is busy; try again in a moment"));
        };
        Ok(self.launcher.run(task, Urgency::Awaited, &CancellationToken::new(), |_| ()).await?)
    }

    /// Does a task that nobody waits on, at a low priority. The caller bounds how many run at once.
    pub(crate) async fn background<T: Task>(
        &self,
        task: T,
        cancel: &CancellationToken,
        progress: impl FnMut(Progress),
    ) -> std::result::Result<T::Output, Failure> {
        self.launcher.run(task, Urgency::Background, cancel, progress).await
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize)]
enum Urgency {
    Awaited,
    Background,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(error) => error.into(),
            other => Self::unavailable(other.to_string()),
        }
    }
}
