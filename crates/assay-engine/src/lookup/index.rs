//! Finds a key's row in memory, by the cheapest structure that the keys allow.

use arrow::array::{Array, ArrayRef};
use arrow::buffer::BooleanBuffer;

use super::hashed::{ByteTable, CodeTable};
use super::key_bytes::KeyHasher;
use super::packed::{CodeSet, NO_CODE, Packing};
use super::{Matches, NullKeys};
use crate::error::{Error, Result};
use crate::values::bits::bits;

/// The partner of a row that has none.
pub(super) const NO_ROW: u32 = u32::MAX;

/// An array or a bitmap over all possible codes is used while it takes no more than this for each key.
const DIRECT_BYTES_PER_KEY: u64 = 32;

pub(super) struct Index {
    structure: Structure,
    is_unique: bool,
}

enum Structure {
    Empty,
    /// Tells only whether a key is present.
    Bitmap(Packing, CodeSet),
    /// One more than each code's row, or 0.
    Array(Packing, Vec<u32>),
    Codes(Packing, CodeTable),
    Bytes(ByteTable),
}

pub(super) fn row_count(rows: usize) -> Result<u32> {
    let count = u32::try_from(rows).ok().filter(|&count| count < NO_ROW);
    count.ok_or_else(|| Error::rule("a lookup can hold at most 4,294,967,294 rows"))
}

impl Index {
    /// Rows are numbered through the batches. Without `with_rows`, [`Matches`] may name no partners.
    pub fn build(batches: &[Vec<ArrayRef>], nulls: NullKeys, with_rows: bool, hash_mask: u64) -> Result<Self> {
        let rows = row_count(batches.iter().map(|keys| keys.first().map_or(0, |key| key.len())).sum())?;
        if rows == 0 {
            return Ok(Self { structure: Structure::Empty, is_unique: true });
        }
        let hasher = KeyHasher::new(hash_mask);
        let Some(packing) = Packing::covering(batches, nulls) else {
            let (table, is_unique) = ByteTable::build(batches, rows, nulls, hasher);
            return Ok(Self { structure: Structure::Bytes(table), is_unique });
        };
        let insert_all = |insert: &mut dyn FnMut(&[u64], u32) -> bool| {
            let mut first_row = 0;
            batches.iter().fold(true, |is_unique, keys| {
                let codes = packing.codes(keys);
                first_row += codes.len() as u32;
                insert(&codes, first_row - codes.len() as u32) && is_unique
            })
        };
        let room = u64::from(rows) * DIRECT_BYTES_PER_KEY + 4096;
        let (is_unique, structure) = if !with_rows && packing.span / 8 <= room {
            let mut set = CodeSet::new(packing.span);
            let is_unique =
                insert_all(&mut |codes, _| codes.iter().fold(true, |all_new, &code| set.insert(code) & all_new));
            (is_unique, Structure::Bitmap(packing, set))
        } else if packing.span <= room / 4 {
            let mut array = vec![0; packing.span as usize];
            let is_unique = insert_all(&mut |codes, first_row| {
                let present = codes.iter().zip(first_row + 1..).filter(|(code, _)| **code != NO_CODE);
                present.fold(true, |all_new, (&code, row)| {
                    (std::mem::replace(&mut array[code as usize], row) == 0) & all_new
                })
            });
            (is_unique, Structure::Array(packing, array))
        } else {
            let mut table = CodeTable::new(rows, with_rows, hasher);
            let is_unique = insert_all(&mut |codes, first_row| table.insert(codes, first_row));
            (is_unique, Structure::Codes(packing, table))
        };
        Ok(Self { structure, is_unique })
    }

    pub fn is_unique(&self) -> bool {
        self.is_unique
    }

    pub fn find(&self, keys: &[ArrayRef]) -> Matches {
        let partners: Vec<u32> = match &self.structure {
            Structure::Empty => {
                let rows = keys.first().map_or(0, |key| key.len());
                return Matches::new(BooleanBuffer::new_unset(rows), vec![0; rows]);
            }
            Structure::Bitmap(packing, set) => {
                return Matches::new(bits(&packing.codes(keys), |code| set.contains(code)), Vec::new());
            }
            Structure::Array(packing, array) => {
                let row = |code: &u64| array.get(*code as usize).map_or(NO_ROW, |row| row.wrapping_sub(1));
                packing.codes(keys).iter().map(row).collect()
            }
            Structure::Codes(packing, table) => table.find(&packing.codes(keys)),
            Structure::Bytes(table) => table.find(keys),
        };
        Matches::new(bits(&partners, |partner| partner != NO_ROW), partners)
    }
}
