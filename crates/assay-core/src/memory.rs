//! How much memory a run may use.

use assay_engine::Tuning;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::Error;

/// Below this, one thread's batches alone would break the limit.
pub const LEAST_MEMORY_LIMIT: u64 = 64_000_000;

pub(crate) fn validate(limit: Option<u64>) -> Result<(), Error> {
    match limit {
        Some(bytes @ ..LEAST_MEMORY_LIMIT) => {
            Err(Error::Usage(format!("a memory limit of {bytes} bytes is too small; the least is 64MB")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn tuning(limit: Option<u64>) -> Tuning {
    let bytes = limit.unwrap_or_else(|| machine_memory() / 2).max(LEAST_MEMORY_LIMIT);
    Tuning::within(bytes.try_into().unwrap_or(usize::MAX))
}

fn machine_memory() -> u64 {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    system.cgroup_limits().map_or(system.total_memory(), |container| container.total_memory)
}
