//! Builds a lookup: in memory while the budget allows, and otherwise on disk.

use std::sync::atomic::AtomicBool;

use arrow::array::{Array, ArrayRef, RecordBatch, new_empty_array};
use arrow::compute::{concat, concat_batches};
use assay_io::convert::widen;
use datafusion::logical_expr::LogicalPlan;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::bucket::Bucket;
use super::by_row::ByRow;
use super::index::Index;
use super::scatter::Scatter;
use super::shuffle::Elsewhere;
use super::slab::put_by_part;
use super::{Executor, Lookup, MOST_BUCKETS, Source, duplicates};
use crate::error::{Error, Result};
use crate::spill::{Room, Shelf, piece, weight};
use crate::table::{Scan, Selected};
use crate::values::Term;

/// Buckets of this size are quick to probe, so they are no larger until there are many.
const QUICK_BUCKET_BYTES: usize = 16 << 20;
const MOST_QUICK_BUCKETS: usize = 128;

pub(super) struct Built {
    /// Those after the keys, if the rows are in memory.
    pub columns: Vec<ArrayRef>,
    /// A plan's rows, if they aren't.
    pub overflow: Shelf,
    pub finder: Finder,
    /// Its share of the budget.
    pub _room: Option<Room>,
}

pub(super) enum Finder {
    Index(Index),
    ByRow(ByRow),
    /// The keys themselves, for the plain plan to join.
    Join(RecordBatch),
    /// Rows in buckets. Whether a key repeats is known once they have been probed.
    Buckets {
        shelf: Shelf,
        count: usize,
        has_unique_keys: AtomicBool,
    },
    /// The partners of each part's rows.
    ByPart(Shelf),
    /// On a cluster.
    Elsewhere(Elsewhere),
}

/// What came of trying to hold a lookup in memory.
pub(super) enum Attempt {
    /// With the bytes that it took at its peak.
    Held(Box<Built>, usize),
    /// It would take about this many bytes.
    TooLarge(usize),
}

/// A plan's rows.
struct Gathered {
    room: Option<Room>,
    bytes: usize,
    held: Vec<RecordBatch>,
    /// All of them, once there is no room.
    overflow: Shelf,
}

/// Guesses a whole scan's bytes from the rows read so far, so that one which won't fit is given up early.
struct Forecast {
    room: Option<Room>,
    rows: usize,
    bytes: usize,
    whole: usize,
}

/// The peak while these rows are indexed: themselves, the index's copy, and its slots.
fn bytes_to_index(rows: usize, columns: &[ArrayRef]) -> usize {
    2 * weight(columns) + 16 * rows
}

impl Built {
    fn held(finder: Finder, columns: Vec<ArrayRef>, mut room: Room) -> Self {
        room.resize(room.bytes() / 2);
        Self { columns, _room: Some(room), ..Self::new(finder) }
    }

    pub fn new(finder: Finder) -> Self {
        Self { columns: Vec::new(), overflow: Shelf::default(), finder, _room: None }
    }
}

impl Gathered {
    fn add(&mut self, batch: RecordBatch) -> Result<()> {
        self.bytes += bytes_to_index(batch.num_rows(), batch.columns());
        self.held.push(batch);
        self.room.take_if(|room| !room.resize(self.bytes));
        if self.room.is_none() {
            self.held.drain(..).try_for_each(|batch| self.overflow.put(0, &piece::of_batch(&batch)?))?;
        }
        Ok(())
    }
}

impl Lookup {
    pub(super) fn build_from_plan(&self, plan: &LogicalPlan, executor: &Executor) -> Result<Built> {
        let room = || Some(self.context.lookup_memory.room());
        let start = || Gathered { room: room(), bytes: 0, held: Vec::new(), overflow: Shelf::default() };
        let (schema, Gathered { room, bytes, held, overflow }) = executor.fold(plan, start, Gathered::add)?;
        if let Some(room) = room {
            return self.hold_rows(&concat_batches(&schema, &{ held })?, room);
        }
        let (shelf, mut batches) = (Shelf::default(), overflow.pieces(0).map(piece::rows));
        let put = |slot, piece: &[u8]| shelf.put(slot, piece);
        let finder = if let Source::PerRow { view, .. } = &self.source {
            batches.try_for_each(|batch| put_by_part(&view.relation.table, batch?.columns(), &put))?;
            Finder::ByPart(shelf)
        } else {
            let count = self.buckets_for(bytes);
            let mut scatter = Scatter::new(self, count, &put);
            batches.try_for_each(|batch| scatter.add(batch?.columns(), None))?;
            scatter.flush()?;
            Finder::Buckets { shelf, count, has_unique_keys: false.into() }
        };
        drop(batches);
        Ok(Built { overflow, ..Built::new(finder) })
    }

    pub(super) fn hold_rows(&self, rows: &RecordBatch, room: Room) -> Result<Built> {
        let keys = self.source.keys();
        let finder = match &self.source {
            Source::PerRow { .. } => Finder::ByRow(ByRow::of(rows.column(0))),
            _ if self.context.is_tuned() => Finder::Index(self.index(&[rows.columns()[..keys].to_vec()], true)?),
            _ => Finder::Join(rows.project(&Vec::from_iter(0..keys))?),
        };
        Ok(Built::held(finder, rows.columns()[keys..].to_vec(), room))
    }

    pub(super) fn build_from_scan(&self, scan: &Scan) -> Result<Built> {
        let count = match self.try_to_hold(scan, self.context.lookup_memory.room())? {
            Attempt::Held(built, _) => return Ok(*built),
            Attempt::TooLarge(bytes) => self.buckets_for(bytes),
        };
        let shelf = self.scatter(&self.rows_to_scatter(scan), count)?;
        if let Source::Rows { .. } = self.source {
            return Ok(Built::new(Finder::Buckets { shelf, count, has_unique_keys: false.into() }));
        }
        let (copies, table) = (Shelf::default(), &scan.view.relation.table);
        (0..count).into_par_iter().try_for_each(|bucket| {
            self.context.options.control.proceed()?;
            Bucket::read(&shelf, bucket, 0)?.meet(&shelf, bucket, true, table, &|part, piece| copies.put(part, piece))
        })?;
        Ok(Built::new(Finder::ByPart(copies)))
    }

    /// Duplicates are scattered with their ids, as they are their own probe.
    pub(super) fn rows_to_scatter(&self, scan: &Scan) -> Scan {
        match &self.source {
            Source::Duplicates { view, keys } => super::definition::with_row_id(view, keys),
            _ => scan.clone(),
        }
    }

    /// The error is that of the earliest part.
    pub(super) fn scatter(&self, scan: &Scan, buckets: usize) -> Result<Shelf> {
        let (shelf, selection) = (Shelf::default(), scan.view.select(&scan.outputs)?);
        let put = |bucket, piece: &[u8]| shelf.put(bucket, piece);
        let parts = (0..scan.view.relation.table.parts().len()).into_par_iter();
        let failure = parts.find_map_first(|part| Scatter::new(self, buckets, &put).part(&selection, part).err());
        failure.map_or(Ok(shelf), Err)
    }

    pub(super) fn buckets_for(&self, bytes: usize) -> usize {
        let quick = (bytes / QUICK_BUCKET_BYTES).min(MOST_QUICK_BUCKETS);
        bytes.div_ceil(self.context.bucket_bytes()).max(quick).clamp(2, MOST_BUCKETS)
    }

    pub(super) fn try_to_hold(&self, scan: &Scan, room: Room) -> Result<Attempt> {
        let (selection, table) = (scan.view.select(&scan.outputs)?, &scan.view.relation.table);
        let forecast = Mutex::new(Forecast { room: Some(room), rows: 0, bytes: 0, whole: 0 });
        let has_room = || forecast.lock().room.as_ref().map(drop).ok_or(Error::Memory);
        let admit = |batch: Result<Selected>| {
            let batch = batch?;
            let bytes = bytes_to_index(batch.rows, &batch.columns);
            forecast.lock().add(batch.rows, bytes, table.rows());
            has_room().map(|()| batch)
        };
        let read = |part| has_room().and_then(|()| selection.read(part)?.map(admit).collect());
        let parts: Vec<Result<Vec<Selected>>> = (0..table.parts().len()).into_par_iter().map(read).collect();
        let Forecast { room, whole, .. } = forecast.into_inner();
        let Some(room) = room else { return Ok(Attempt::TooLarge(whole)) };
        let batches = parts.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten();
        self.hold_batches(batches, room).map(|built| Attempt::Held(Box::new(built), whole))
    }

    fn hold_batches(&self, batches: impl Iterator<Item = Selected>, mut room: Room) -> Result<Built> {
        if let Source::Duplicates { .. } = self.source {
            let rows =
                duplicates::find(&batches.collect::<Vec<_>>(), self.nulls, self.context.options.tuning.hash_mask);
            room.resize(2 * size_of_val(rows.as_slice()));
            return Ok(Built::held(Finder::ByRow(ByRow::new(rows)), Vec::new(), room));
        }
        let keys = self.source.keys();
        let mut batches = batches.map(|batch| Ok(batch.kept()?.1)).collect::<Result<Vec<_>>>()?;
        let gather = |(place, value): (usize, &Term)| {
            let mut pieces: Vec<ArrayRef> = batches.iter().map(|batch| batch[keys + place].clone()).collect();
            if pieces
                .iter()
                .any(|piece| piece.data_type() != pieces[0].data_type() || !piece.data_type().is_primitive())
            {
                pieces = pieces.iter().map(widen).collect();
            }
            let pieces: Vec<&dyn Array> = pieces.iter().map(AsRef::as_ref).collect();
            Ok(if pieces.is_empty() { new_empty_array(&value.data_type) } else { concat(&pieces)? })
        };
        let columns = self.fetched.lock().iter().enumerate().map(gather).collect::<Result<Vec<_>>>()?;
        batches.iter_mut().for_each(|batch| batch.truncate(keys));
        Ok(Built::held(Finder::Index(self.index(&batches, !columns.is_empty())?), columns, room))
    }

    fn index(&self, batches: &[Vec<ArrayRef>], with_rows: bool) -> Result<Index> {
        Index::build(batches, self.nulls, with_rows, self.context.options.tuning.hash_mask)
    }
}

impl Forecast {
    fn add(&mut self, rows: usize, bytes: usize, all_rows: u64) {
        (self.rows, self.bytes) = (self.rows + rows, self.bytes + bytes);
        self.whole = (self.bytes as f64 / self.rows as f64 * all_rows as f64) as usize;
        self.room.take_if(|room| !room.resize(self.whole));
    }
}
