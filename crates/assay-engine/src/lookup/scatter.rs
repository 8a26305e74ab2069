//! Divides rows among buckets by their keys, so that a bucket's keys fit in memory and no key is in two buckets.
//!
//! A piece of a bucket has each row's key as bytes, and then its other columns.

use std::hash::BuildHasher;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, LargeBinaryArray};
use arrow::buffer::{BooleanBuffer, OffsetBuffer};
use arrow::compute::interleave;
use assay_io::convert::widen;
use foldhash::quality::FixedState;

use super::key_bytes::{KeyBytes, matchable};
use super::{Lookup, NullKeys};
use crate::error::Result;
use crate::spill::{Put, piece, weight};
use crate::table::Selection;

/// What a row that waits for its piece costs, besides its values.
const BYTES_PER_ROW: usize = 24;

pub(super) struct Scatter<'a> {
    keys: usize,
    nulls: NullKeys,
    hasher: FixedState,
    put: &'a Put<'a>,
    /// The other columns of each waiting batch.
    batches: Vec<Vec<ArrayRef>>,
    buckets: Vec<Waiting>,
    bytes: usize,
    most_bytes: usize,
}

#[derive(Default)]
struct Waiting {
    key_bytes: Vec<u8>,
    key_lengths: Vec<usize>,
    /// Each as its batch and its place there.
    rows: Vec<(usize, usize)>,
}

impl<'a> Scatter<'a> {
    pub fn new(lookup: &Lookup, buckets: usize, put: &'a Put<'a>) -> Self {
        Self {
            keys: lookup.source.keys(),
            nulls: lookup.nulls,
            hasher: FixedState::with_seed(lookup.context.seed),
            put,
            batches: Vec::new(),
            buckets: (0..buckets).map(|_| Waiting::default()).collect(),
            bytes: 0,
            most_bytes: lookup.context.bucket_bytes() / 2,
        }
    }

    /// Scatters one part. No piece has rows of two.
    pub fn part(mut self, selection: &Arc<Selection>, part: usize) -> Result<()> {
        for batch in selection.read(part)? {
            let batch = batch?;
            self.add(&batch.columns, batch.keep)?;
        }
        self.flush()
    }

    /// The columns start with the key. Rows whose key can match nothing are left out.
    pub fn add(&mut self, columns: &[ArrayRef], keep: Option<BooleanBuffer>) -> Result<()> {
        let (keys, others) = columns.split_at(self.keys);
        let (masks, keys) = ([keep, matchable(keys, self.nulls)], KeyBytes::new(keys));
        let wanted = masks.into_iter().flatten().fold(BooleanBuffer::new_set(keys.rows), |rows, mask| &rows & &mask);
        let mut key = Vec::new();
        for row in wanted.set_indices() {
            key.clear();
            for (place, bytes) in keys.columns.iter().map(|column| column.get(row)).enumerate() {
                if place + 1 < self.keys {
                    key.extend((bytes.len() as u32).to_le_bytes());
                }
                key.extend_from_slice(bytes);
            }
            let bucket = (u128::from(self.hasher.hash_one(&key)) * self.buckets.len() as u128) >> 64;
            let waiting = &mut self.buckets[bucket as usize];
            waiting.key_bytes.extend_from_slice(&key);
            waiting.key_lengths.push(key.len());
            waiting.rows.push((self.batches.len(), row));
            self.bytes += key.len() + BYTES_PER_ROW;
        }
        self.bytes += weight(self.batches.push_mut(others.iter().map(widen).collect()));
        if self.bytes > self.most_bytes { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        let batches = std::mem::take(&mut self.batches);
        let column = |place: usize| batches.iter().map(|batch| batch[place].as_ref()).collect::<Vec<&dyn Array>>();
        let columns: Vec<_> = (0..batches.first().map_or(0, Vec::len)).map(column).collect();
        for (bucket, waiting) in self.buckets.iter_mut().enumerate().filter(|(_, waiting)| !waiting.rows.is_empty()) {
            let Waiting { key_bytes, key_lengths, rows } = std::mem::take(waiting);
            let keys = LargeBinaryArray::new(OffsetBuffer::from_lengths(key_lengths), key_bytes.into(), None);
            let mut piece: Vec<ArrayRef> = vec![Arc::new(keys)];
            for column in &columns {
                piece.push(interleave(column, &rows)?);
            }
            (self.put)(bucket, &piece::of_columns(piece)?)?;
        }
        self.bytes = 0;
        Ok(())
    }
}
