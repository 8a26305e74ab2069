//! A fixed number of rows spread over a table, chosen so that most of it need not be read.

use arrow::buffer::BooleanBuffer;
use assay_io::Table;

use super::{RowSet, TableRows};

/// A sample comes from at least this many parts, where the table has them.
const LEAST_PARTS: usize = 16;

pub(super) fn choose(table: &Table, wanted: u64) -> TableRows {
    let parts = table.parts();
    let rows_in = |step: usize| parts.iter().step_by(step).map(|part| part.rows as u64).sum::<u64>();
    let mut step = (parts.len() / LEAST_PARTS).max(1);
    while step > 1 && rows_in(step) < wanted {
        step /= 2;
    }
    let available = rows_in(step);
    let wanted = wanted.min(available);

    // Every row adds its share, and is taken when the shares make a whole.
    let mut share = 0;
    let mut take = |_| {
        share += wanted;
        let is_taken = share >= available;
        share -= if is_taken { available } else { 0 };
        is_taken
    };
    let mut chosen = TableRows::new();
    for (place, part) in parts.iter().enumerate() {
        let lengths = part.batches().map(|batch| part.rows_in(batch));
        let batch = |rows| match place % step {
            0 => RowSet::of(&BooleanBuffer::collect_bool(rows, &mut take)),
            _ => RowSet::Empty,
        };
        chosen.push(lengths.map(batch).collect());
    }
    chosen
}
