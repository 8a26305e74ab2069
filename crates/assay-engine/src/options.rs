//! What a caller can ask of a run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use chrono::{DateTime, Utc};
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};

use crate::STACK_BYTES;
use crate::cluster::Cluster;
use crate::error::{Error, Result};

/// How to judge a project.
#[derive(Clone)]
pub struct Options {
    /// The tables to report on; all monitored tables if empty.
    pub tables: Vec<String>,
    /// The checks to run, by name; all if empty.
    pub checks: Vec<String>,
    /// The run's time.
    pub now: DateTime<Utc>,
    pub plan: Plan,
    /// Judge only this many rows of each monitored table, spread over it.
    pub sample: Option<u64>,
    /// Load every column of the monitored tables, so that they can be published.
    pub whole_rows: bool,
    pub history: Option<Arc<dyn History>>,
    pub control: Arc<Control>,
    pub tuning: Tuning,
    /// Where rows are judged, if not here.
    pub cluster: Option<Arc<dyn Cluster>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            tables: Vec::new(),
            checks: Vec::new(),
            now: Utc::now(),
            plan: Plan::default(),
            sample: None,
            whole_rows: false,
            history: None,
            control: Arc::default(),
            tuning: Tuning::default(),
            cluster: None,
        }
    }
}

/// How rows meet their lookups. Both ways give the same answers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Plan {
    /// Probe in-memory indexes while judging.
    #[default]
    Tuned,
    /// Join in DataFusion, and evaluate every expression there.
    Plain,
}

/// Settings that change speed and memory, and never an answer.
#[derive(Debug, Clone, Copy)]
pub struct Tuning {
    /// Bytes of decoded columns kept for a second use, over all tables.
    pub cache_bytes: usize,
    /// Bytes of evidence kept in memory for each table; the rest is read again if it is wanted.
    pub evidence_bytes: usize,
    /// Bytes of parsed text kept in memory, over all tables.
    pub text_bytes: usize,
    /// Bytes of lookups kept in memory. The others are divided into buckets on disk.
    pub lookup_bytes: usize,
    /// Bytes for the buckets that are worked on at once.
    pub bucket_bytes: usize,
    /// Bytes for DataFusion's sorts, groups and joins.
    pub plan_bytes: usize,
    /// Each thread has batches and pages of its own.
    pub most_threads: usize,
    /// The bits of a hash that are used. Tests clear most of them to force collisions.
    pub hash_mask: u64,
}

impl Tuning {
    /// Shares out a memory limit. The shares add up to more, as they aren't all in use at once.
    pub fn within(bytes: usize) -> Self {
        Self {
            cache_bytes: (bytes / 8).min(512 << 20),
            evidence_bytes: (bytes / 32).min(32 << 20),
            text_bytes: bytes / 4,
            lookup_bytes: bytes / 8 * 3,
            bucket_bytes: bytes / 4,
            plan_bytes: bytes / 4 * 3,
            most_threads: (bytes / (96 << 20)).max(1),
            hash_mask: u64::MAX,
        }
    }

    /// Does parallel work on no more threads than the memory allows.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self.threads() {
            Ok(pool) => pool.install(work),
            Err(_) => work(),
        }
    }

    pub(crate) fn threads(&self) -> Result<ThreadPool, ThreadPoolBuildError> {
        let is_short = std::thread::available_parallelism().is_ok_and(|cores| self.most_threads < cores.get());
        // Zero leaves the number to rayon.
        let threads = if is_short { self.most_threads } else { 0 };
        ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self::within(usize::MAX)
    }
}

/// The figures of earlier runs.
pub trait History: Send + Sync {
    /// Up to `count` earlier values of one of a table's metrics, newest first.
    fn last(&self, table: &str, metric: &str, count: usize) -> Result<Vec<f64>, String>;
}

/// Lets another thread watch a run, or stop it.
#[derive(Debug, Default)]
pub struct Control {
    cancelled: AtomicBool,
    rows_done: AtomicU64,
    rows_total: AtomicU64,
}

impl Control {
    /// Asks the run to stop soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// The rows judged so far, and the rows to judge: zero until the sources are loaded.
    pub fn progress(&self) -> (u64, u64) {
        (self.rows_done.load(Relaxed), self.rows_total.load(Relaxed))
    }

    pub(crate) fn proceed(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn expect_rows(&self, rows: u64) {
        self.rows_total.fetch_add(rows, Relaxed);
    }

    pub(crate) fn advance(&self, rows: usize) {
        self.rows_done.fetch_add(rows as u64, Relaxed);
    }
}
