//! What every request and background task shares.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use assay_store::Store;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::worker::Workers;
use crate::{alerts, authoring, insight, metrics, people, registry, results, runs};

/// How a server is to run.
pub struct Config {
    /// The address to bind, as `HOST:PORT`.
    pub listen: String,
    /// The folder that relative paths start from, and where evidence is kept.
    pub root: PathBuf,
    /// The store's URL, unless it is the SQLite file in `root`.
    pub store: Option<String>,
    /// The command that calls [`crate::work`].
    pub worker: Vec<OsString>,
    /// How long a worker may run.
    pub run_time_limit: Duration,
    /// The bytes of memory that a worker may hold.
    pub run_memory_limit: Option<u64>,
    /// The `HOST:PORT` of the scheduler whose workers judge the runs.
    pub cluster: Option<String>,
    /// How many jobs run at once.
    pub parallel_runs: usize,
    /// Where people reach the server, if that is not where it listens.
    pub public_url: Option<String>,
    /// Make a set-up link even though there is an admin.
    pub new_admin: bool,
}

pub(crate) struct App {
    pub config: Config,
    /// What links start with. It has no slash at its end.
    pub url: String,
    pub store: Store,
    pub workers: Workers,
    pub stopping: CancellationToken,
    /// Work that a shutdown waits for.
    pub tasks: TaskTracker,
    pub alerts: alerts::Alerts,
    pub columns: authoring::KnownColumns,
    pub door: people::Door,
    pub chores: insight::KnownChores,
    pub drift: insight::KnownDrift,
    pub metrics: metrics::Metrics,
    pub queue: runs::Queue,
    pub results: results::Results,
    pub snapshots: registry::Snapshots,
}

impl App {
    pub(crate) fn new(config: Config, url: String, store: Store) -> Self {
        let (stopping, tasks, alerts, chores, columns, door, drift, metrics, queue, results, snapshots) =
            Default::default();
        let workers = Workers::new(&config);
        Self {
            config,
            url,
            store,
            workers,
            stopping,
            tasks,
            alerts,
            columns,
            door,
            chores,
            drift,
            metrics,
            queue,
            results,
            snapshots,
        }
    }
}
