//! What all the parts of one run share.

use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::cluster::Driver;
use crate::options::{Options, Plan};
use crate::spill::Budget;

pub(crate) struct Context {
    pub options: Options,
    pub lookup_memory: Budget,
    /// Decides the keys' buckets. It is random, so that no file can be made to fill one.
    pub seed: u64,
    pub is_worker: bool,
    /// Set once the tables are loaded, if a cluster is to judge them.
    pub driver: OnceLock<Driver>,
    cached_bytes: AtomicUsize,
    next_id: AtomicUsize,
    next_figure: AtomicUsize,
}

impl Context {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            lookup_memory: Budget::new(options.tuning.lookup_bytes),
            seed: RandomState::new().hash_one(()),
            cached_bytes: AtomicUsize::new(0),
            next_id: AtomicUsize::new(1),
            next_figure: AtomicUsize::new(0),
            is_worker: false,
            driver: OnceLock::new(),
        }
    }

    pub fn for_worker(options: &Options, seed: u64) -> Self {
        Self { seed, is_worker: true, ..Self::new(options) }
    }

    pub fn driver(&self) -> Option<&Driver> {
        self.driver.get()
    }

    pub fn fresh_figure(&self) -> usize {
        self.next_figure.fetch_add(1, Relaxed)
    }

    pub fn is_tuned(&self) -> bool {
        self.options.plan == Plan::Tuned
    }

    /// A number that no other part of this run's plans has.
    pub fn fresh_id(&self) -> usize {
        self.next_id.fetch_add(1, Relaxed)
    }

    /// What one thread may use for a bucket.
    pub fn bucket_bytes(&self) -> usize {
        (self.options.tuning.bucket_bytes / rayon::current_num_threads()).max(1)
    }

    pub fn can_cache(&self, bytes: usize) -> bool {
        self.cached_bytes.load(Relaxed).saturating_add(bytes) <= self.options.tuning.cache_bytes
    }

    pub fn cached(&self, bytes: usize) {
        self.cached_bytes.fetch_add(bytes, Relaxed);
    }

    pub fn released(&self, bytes: usize) {
        self.cached_bytes.fetch_sub(bytes, Relaxed);
    }
}
