//! What all the parts of one run share.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::options::{Options, Plan};
use crate::spill::Budget;

pub(crate) struct Context {
    pub options: Options,
    pub lookup_memory: Budget,
    /// Decides the keys' buckets. It is random, so that no file can be made to fill one.
    pub seed: u64,
    cached_bytes: AtomicUsize,
    next_id: AtomicUsize,
}

impl Context {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            lookup_memory: Budget::new(options.tuning.lookup_bytes),
            seed: RandomState::new().hash_one(()),
            cached_bytes: AtomicUsize::new(0),
            next_id: AtomicUsize::new(1),
        }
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
