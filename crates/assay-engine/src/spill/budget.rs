//! Memory that lookups share.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arrow::array::{Array, ArrayRef, AsArray};

/// The bytes that are still free.
pub(crate) struct Budget(Arc<AtomicUsize>);

/// Bytes taken from a budget, until this is dropped.
pub(crate) struct Room {
    free: Arc<AtomicUsize>,
    bytes: usize,
}

impl Budget {
    pub fn new(bytes: usize) -> Self {
        Self(Arc::new(AtomicUsize::new(bytes)))
    }

    /// An empty room.
    pub fn room(&self) -> Room {
        Room { free: self.0.clone(), bytes: 0 }
    }
}

impl Room {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether the budget allows it. If not, the room stays as it was.
    pub fn resize(&mut self, bytes: usize) -> bool {
        let is_allowed =
            self.free.fetch_update(Relaxed, Relaxed, |free| (free + self.bytes).checked_sub(bytes)).is_ok();
        if is_allowed {
            self.bytes = bytes;
        }
        is_allowed
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.resize(0);
    }
}

/// About the bytes that a copy of these values would take. Arrow's own count includes whatever they share.
pub(crate) fn weight(columns: &[ArrayRef]) -> usize {
    let of = |column: &ArrayRef| {
        if let Some(texts) = column.as_string_view_opt() {
            return size_of::<u128>() * texts.len() + texts.total_buffer_bytes_used();
        }
        match column.as_any_dictionary_opt().map(|column| column.values()) {
            Some(entries) => column.len() * entries.get_array_memory_size().div_ceil(entries.len().max(1)).min(256),
            None => column.to_data().get_slice_memory_size().unwrap_or_else(|_| column.get_array_memory_size()),
        }
    };
    columns.iter().map(of).sum()
}
