//! Finds partners within one bucket. Memory goes to its different keys alone, however often one of them repeats.

use std::hash::BuildHasher;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, Int64Array, RecordBatch, UInt32Array};
use arrow::compute::{concat, filter, take};
use arrow::datatypes::Int64Type;
use assay_io::Table;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::index::row_count;
use super::slab::put_by_part;
use crate::error::Result;
use crate::spill::{Put, Shelf, piece};

/// A bucket's different keys, numbered from 0.
#[derive(Default)]
struct Keys {
    /// Each key's hash, cut short, and its number.
    table: HashTable<(u32, u32)>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    hasher: RandomState,
}

/// A lookup's rows in one bucket.
pub(super) struct Bucket {
    keys: Keys,
    /// By the key's number: the other columns of its first row, and whether it has more.
    columns: Vec<ArrayRef>,
    repeats: Vec<bool>,
}

impl Keys {
    fn hash(&self, key: &[u8]) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    /// The table uses both ends of a hash.
    fn spread(hash: u32) -> u64 {
        u64::from(hash) << 32 | u64::from(hash)
    }

    fn number(&self, hash: u32, key: &[u8]) -> Option<u32> {
        let stored =
            |number: usize| &self.bytes[number.checked_sub(1).map_or(0, |it| self.ends[it])..self.ends[number]];
        let is_it = |&(known, number): &(u32, u32)| known == hash && stored(number as usize) == key;
        self.table.find(Self::spread(hash), is_it).map(|&(_, number)| number)
    }

    fn add(&mut self, hash: u32, key: &[u8]) -> Result<()> {
        let number = row_count(self.ends.len())?;
        self.table.insert_unique(Self::spread(hash), (hash, number), |&(hash, _)| Self::spread(hash));
        self.bytes.extend_from_slice(key);
        self.ends.push(self.bytes.len());
        Ok(())
    }
}

fn keys_of(piece: &RecordBatch) -> impl Iterator<Item = &[u8]> {
    piece.column(0).as_binary::<i64>().iter().flatten()
}

impl Bucket {
    /// Keeps the first `fetched` columns after the key.
    pub fn read(shelf: &Shelf, bucket: usize, fetched: usize) -> Result<Self> {
        let (mut keys, mut repeats, mut columns) = (Keys::default(), Vec::new(), vec![Vec::new(); fetched]);
        for piece in shelf.pieces(bucket).map(piece::rows) {
            let piece = piece?;
            let mut is_first = Vec::with_capacity(piece.num_rows());
            for key in keys_of(&piece) {
                let hash = keys.hash(key);
                let known = keys.number(hash, key);
                is_first.push(known.is_none());
                match known {
                    Some(number) => repeats[number as usize] = true,
                    None => keys.add(hash, key).map(|()| repeats.push(false))?,
                }
            }
            let is_first = BooleanArray::from(is_first);
            for (pieces, column) in columns.iter_mut().zip(&piece.columns()[1..]) {
                pieces.push(piece::compact(&filter(column, &is_first)?));
            }
        }
        let whole = |pieces: &Vec<ArrayRef>| concat(&pieces.iter().map(AsRef::as_ref).collect::<Vec<&dyn Array>>());
        let columns = columns.iter().filter(|pieces| !pieces.is_empty()).map(whole).collect::<Result<_, _>>()?;
        Ok(Self { keys, columns, repeats })
    }

    pub fn has_unique_keys(&self) -> bool {
        !self.repeats.contains(&true)
    }

    /// Gives each of `table`'s parts its rows that have a partner here, with the partner's columns. `rows` holds their
    /// keys and ids. With `repeated_only`, a key that the bucket has once is no partner.
    pub fn meet(&self, rows: &Shelf, bucket: usize, repeated_only: bool, table: &Table, put: &Put) -> Result<()> {
        if repeated_only && self.has_unique_keys() {
            return Ok(());
        }
        for piece in rows.pieces(bucket).map(piece::rows) {
            let piece = piece?;
            let ids = piece.column(1).as_primitive::<Int64Type>().values().iter();
            let found = ids.zip(keys_of(&piece)).filter_map(|(&id, key)| {
                let partner = self.keys.number(self.keys.hash(key), key)?;
                (!repeated_only || self.repeats[partner as usize]).then_some((id, partner))
            });
            let (ids, partners): (Vec<_>, Vec<_>) = found.unzip();
            let (mut columns, partners) = (vec![Arc::new(Int64Array::from(ids)) as _], UInt32Array::from(partners));
            for column in &self.columns {
                columns.push(take(column, &partners, None)?);
            }
            put_by_part(table, &columns, put)?;
        }
        Ok(())
    }
}
