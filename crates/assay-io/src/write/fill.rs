//! One reading of a table, encoded for several destinations at once.

use std::ops::Range;

use arrow::array::ArrayRef;

use super::pipeline::{Outbox, in_order};
use super::writer::{Encoder, Encoding, Piece};
use super::{WriteError, Writer};
use crate::{Cells, Table};

/// Small parts are joined up to this many rows, so that many small files don't make as many row groups.
pub(super) const MIN_TASK_ROWS: usize = 100_000;
/// Each makes at least one row group, and a Parquet file has at most 32,768.
const MOST_STRETCHES: usize = 8192;

/// One batch of a table, with every column.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    pub part: usize,
    /// Its place in the part.
    pub index: usize,
    /// The place of its first row in its file, from 1.
    pub first_row: u64,
    pub cells: &'a [Cells],
}

type Pick<'a> = dyn Fn(Batch) -> Result<Option<Vec<ArrayRef>>, WriteError> + Sync + 'a;

/// A writer, and what it gets of each batch: columns in the writer's order, or nothing.
pub struct Output<'a, 'w> {
    pub writer: &'a mut Writer<'w>,
    pub pick: &'a Pick<'a>,
}

/// Reads the parts that `is_wanted` and gives each output its rows, in source order.
pub fn fill(
    table: &Table,
    is_wanted: &(dyn Fn(usize) -> bool + Sync),
    outputs: Vec<Output>,
    is_cancelled: &(dyn Fn() -> bool + Sync),
) -> Result<(), WriteError> {
    let split = |Output { writer: Writer { encoder, sink }, pick }| ((&*encoder, pick, sink.name()), sink);
    let (routes, mut sinks): (Vec<Route>, Vec<_>) = outputs.into_iter().map(split).unzip();
    let columns: Vec<_> = (0..table.names().len()).collect();
    let encode = |parts: &Range<usize>, outbox: &Outbox<(usize, Piece)>| {
        let mut open: Vec<Option<Encoding>> = routes.iter().map(|_| None).collect();
        for part in parts.clone().filter(|&part| is_wanted(part)) {
            let place = table.parts()[part];
            for (index, cells) in table.read(part, &columns)?.enumerate() {
                if is_cancelled() {
                    return Err(WriteError::Cancelled);
                }
                let first_row = place.first_row_of(index);
                let batch = Batch { part, index, first_row, cells: &cells? };
                for (output, (route, open)) in routes.iter().zip(&mut open).enumerate() {
                    if let Some(piece) = encode(route, open, batch).map_err(|error| error.at(route.2))? {
                        outbox.send((output, piece))?;
                    }
                }
            }
        }
        let mut unfinished = open.into_iter().enumerate().filter_map(|(output, open)| Some((output, open?)));
        unfinished.try_for_each(|(output, open)| outbox.send((output, open.close()?)))
    };
    in_order(&stretches(table, MIN_TASK_ROWS), encode, |(output, piece)| {
        sinks[output].push(piece).map_err(|error| error.at(sinks[output].name()))
    })
}

type Route<'a> = (&'a Encoder, &'a Pick<'a>, &'a str);

/// Encodes an output's share of a batch, and returns the piece that it completes.
fn encode<'a>(route: &Route<'a>, open: &mut Option<Encoding<'a>>, batch: Batch) -> Result<Option<Piece>, WriteError> {
    let (encoder, pick, _) = route;
    let Some(columns) = pick(batch)? else { return Ok(None) };
    let mut encoding = open.take().map_or_else(|| encoder.start(), Ok)?;
    if encoding.write(&columns)? {
        return encoding.close().map(Some);
    }
    *open = Some(encoding);
    Ok(None)
}

/// The runs of parts that are encoded together.
pub(super) fn stretches(table: &Table, least_rows: usize) -> Vec<Range<usize>> {
    let least_rows = least_rows.max(table.rows() as usize / MOST_STRETCHES);
    let (mut tasks, mut start, mut rows) = (Vec::new(), 0, 0);
    for (index, part) in table.parts().iter().enumerate() {
        rows += part.rows;
        if rows >= least_rows || index + 1 == table.parts().len() {
            tasks.push(start..index + 1);
            (start, rows) = (index + 1, 0);
        }
    }
    tasks
}
