//! Decoded columns that are kept because another reader is known to want them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use assay_io::{Cells, Table};
use foldhash::HashMap;
use parking_lot::Mutex;

use crate::context::Context;
use crate::error::Result;

/// A guess at a decoded value's size, for deciding whether to keep a column before it is decoded.
const BYTES_PER_VALUE: usize = 32;

pub(super) struct ColumnCache {
    context: Arc<Context>,
    /// For each column, the scans that have been announced.
    readers: Vec<AtomicUsize>,
    parts: Vec<Mutex<HashMap<usize, Slot>>>,
}

#[derive(Default)]
struct Slot {
    reads: usize,
    batches: Option<Arc<[Cells]>>,
    bytes: usize,
}

impl ColumnCache {
    pub fn new(table: &Table, context: Arc<Context>) -> Self {
        let readers = table.names().iter().map(|_| AtomicUsize::new(0)).collect();
        Self { context, readers, parts: table.parts().iter().map(|_| Mutex::default()).collect() }
    }

    pub fn expect(&self, column: usize) {
        self.readers[column].fetch_add(1, Relaxed);
    }

    /// The batches of a part's column, if they were kept or are worth keeping. Otherwise the caller streams them.
    pub fn get(&self, table: &Table, part: usize, column: usize) -> Result<Option<Arc<[Cells]>>> {
        if table.is_in_memory() {
            return Ok(None);
        }
        let mut slots = self.parts[part].lock();
        let slot = slots.entry(column).or_default();
        slot.reads += 1;
        if slot.reads >= self.readers[column].load(Relaxed) {
            self.context.released(std::mem::take(&mut slot.bytes));
            return Ok(slot.batches.take());
        }
        if slot.batches.is_none() && self.context.can_cache(table.parts()[part].rows * BYTES_PER_VALUE) {
            let batches = table.read(part, &[column])?.collect::<Result<Vec<_>, _>>()?;
            let batches: Arc<[Cells]> = batches.into_iter().flatten().collect();
            slot.bytes = batches.iter().map(Cells::memory_size).sum();
            self.context.cached(slot.bytes);
            slot.batches = Some(batches);
        }
        Ok(slot.batches.clone())
    }
}

impl Drop for ColumnCache {
    fn drop(&mut self) {
        let kept = self.parts.iter_mut().map(|slots| slots.get_mut().values().map(|slot| slot.bytes).sum::<usize>());
        self.context.released(kept.sum());
    }
}
