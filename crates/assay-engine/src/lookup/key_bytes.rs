//! Keys of any type, as bytes that are equal exactly when the values are.

use std::hash::{BuildHasher, Hasher};

use arrow::array::{Array, ArrayRef, AsArray, StringViewArray};
use arrow::buffer::{BooleanBuffer, Buffer, NullBuffer, ScalarBuffer};
use arrow::datatypes::{DataType, Int32Type};
use assay_io::convert::{to_text, widen};
use foldhash::fast::RandomState;

use super::NullKeys;
use super::prefetch::prefetch;

/// No text has these bytes, and no fixed-width value has this length.
const NULL: &[u8] = b"\xff\xff\xff";

/// The keys of one batch.
pub(super) struct KeyBytes {
    pub columns: Vec<KeyColumn>,
    pub rows: usize,
}

pub(super) struct KeyColumn {
    values: Values,
    nulls: Option<NullBuffer>,
}

enum Values {
    Text(StringViewArray),
    Entries(ScalarBuffer<i32>, StringViewArray),
    Fixed(Buffer, usize),
}

/// Hashes keys. The seed is random, so that no file can be made to collide.
#[derive(Clone)]
pub(super) struct KeyHasher {
    state: RandomState,
    mask: u64,
}

impl KeyHasher {
    pub fn new(mask: u64) -> Self {
        Self { state: RandomState::default(), mask }
    }

    #[inline]
    pub fn of_code(&self, code: u64) -> u64 {
        self.state.hash_one(code) & self.mask
    }

    #[inline(always)]
    pub fn of_row(&self, keys: &KeyBytes, row: usize) -> u64 {
        self.of_parts(keys.columns.iter().map(|column| column.get(row)))
    }

    #[inline(always)]
    pub fn of_parts<'a>(&self, parts: impl Iterator<Item = &'a [u8]>) -> u64 {
        let mut hasher = self.state.build_hasher();
        for bytes in parts {
            match ends(bytes) {
                Some((head, tail)) => {
                    hasher.write_u128(head);
                    hasher.write_u128(tail.wrapping_add(bytes.len() as u128));
                }
                None => hasher.write(bytes),
            }
        }
        hasher.finish() & self.mask
    }
}

/// Two words that cover a key of 16 to 32 bytes, which spares a call for each one hashed or compared.
#[inline(always)]
fn ends(bytes: &[u8]) -> Option<(u128, u128)> {
    let (head, tail) = (bytes.first_chunk()?, bytes.last_chunk()?);
    (bytes.len() <= 32).then(|| (u128::from_ne_bytes(*head), u128::from_ne_bytes(*tail)))
}

#[inline(always)]
pub(super) fn are_equal(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len() && ends(left).map_or_else(|| left == right, |left| Some(left) == ends(right))
}

/// The rows that have a key which can match; `None` if all do.
pub(super) fn matchable(keys: &[ArrayRef], nulls: NullKeys) -> Option<BooleanBuffer> {
    let keys = keys.iter().filter(|_| nulls == NullKeys::NeverMatch);
    keys.fold(None, |valid, key| NullBuffer::union(valid.as_ref(), key.logical_nulls().as_ref()))
        .map(NullBuffer::into_inner)
}

impl KeyBytes {
    pub fn new(keys: &[ArrayRef]) -> Self {
        Self { columns: keys.iter().map(KeyColumn::new).collect(), rows: keys.first().map_or(0, |key| key.len()) }
    }

    pub fn equal(&self, row: usize, other: &Self, other_row: usize) -> bool {
        self.columns.iter().zip(&other.columns).all(|(ours, theirs)| ours.get(row) == theirs.get(other_row))
    }
}

impl KeyColumn {
    fn new(key: &ArrayRef) -> Self {
        let text = |array: &ArrayRef| to_text(array).as_string_view().clone();
        let values = match key.as_dictionary_opt::<Int32Type>() {
            Some(column)
                if column.values().len() <= column.len() || *column.values().data_type() == DataType::Utf8View =>
            {
                Values::Entries(column.keys().values().clone(), text(column.values()))
            }
            _ => {
                let key = widen(key);
                match (key.data_type().primitive_width(), key.to_data()) {
                    (Some(width), data) => Values::Fixed(data.buffers()[0].slice(data.offset() * width), width),
                    _ => Values::Text(text(&key)),
                }
            }
        };
        Self { values, nulls: key.logical_nulls().filter(|nulls| nulls.null_count() > 0) }
    }

    /// Fills `block` with the values of the rows from `start` on. Their bytes start loading.
    pub fn fill<'a>(&'a self, start: usize, block: &mut [&'a [u8]]) {
        let count = block.len();
        let mut put = |place: usize, bytes: &'a [u8]| {
            prefetch(bytes, 0);
            block[place] = bytes;
        };
        match (&self.values, &self.nulls) {
            (Values::Text(texts), None) => {
                (0..count).for_each(|place| put(place, texts.value(start + place).as_bytes()))
            }
            _ => (0..count).for_each(|place| put(place, self.get(start + place))),
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> &[u8] {
        match &self.values {
            _ if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) => NULL,
            Values::Text(texts) => texts.value(row).as_bytes(),
            Values::Entries(keys, texts) => texts.value(keys[row] as usize).as_bytes(),
            Values::Fixed(bytes, width) => &bytes[row * width..][..*width],
        }
    }
}
