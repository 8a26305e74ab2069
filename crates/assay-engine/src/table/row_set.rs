//! Sets of rows, small enough to keep for every batch and check until the gate is known.

use arrow::array::{BooleanBufferBuilder, UInt32Array};
use arrow::buffer::BooleanBuffer;
use serde::{Deserialize, Serialize};

/// Some rows of one batch.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) enum RowSet {
    #[default]
    Empty,
    Full,
    Few(Box<[u16]>),
    Many(#[serde(with = "as_bytes")] BooleanBuffer),
}

/// Some rows of a table, by part and batch.
pub(crate) type TableRows = Vec<Vec<RowSet>>;

mod as_bytes {
    use arrow::buffer::BooleanBuffer;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(bits: &BooleanBuffer, to: S) -> Result<S::Ok, S::Error> {
        (bits.len(), bits.sliced().as_slice()).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<BooleanBuffer, D::Error> {
        let (length, bytes) = <(usize, Vec<u8>)>::deserialize(from)?;
        let bits = (length <= 8 * bytes.len()).then(|| BooleanBuffer::new(bytes.into(), 0, length));
        bits.ok_or_else(|| D::Error::custom("too few bits"))
    }
}

impl RowSet {
    pub fn of(bits: &BooleanBuffer) -> Self {
        match bits.count_set_bits() {
            0 => Self::Empty,
            count if count == bits.len() => Self::Full,
            count if count * 16 < bits.len() => Self::Few(bits.set_indices().map(|row| row as u16).collect()),
            _ => Self::Many(bits.clone()),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    pub fn len(&self, rows: usize) -> usize {
        match self {
            Self::Empty => 0,
            Self::Full => rows,
            Self::Few(places) => places.len(),
            Self::Many(bits) => bits.count_set_bits(),
        }
    }

    pub fn places(&self, rows: usize) -> UInt32Array {
        match self {
            Self::Few(places) => UInt32Array::from_iter_values(places.iter().copied().map(u32::from)),
            _ => UInt32Array::from_iter_values(self.bits(rows).set_indices_u32()),
        }
    }

    /// One bit for each row of the batch.
    pub fn bits(&self, rows: usize) -> BooleanBuffer {
        Self::union([self], rows)
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>, rows: usize) -> BooleanBuffer {
        let mut few = BooleanBufferBuilder::new(rows);
        few.append_n(rows, false);
        let mut many = Vec::new();
        for set in sets {
            match set {
                Self::Empty => {}
                Self::Full => return BooleanBuffer::new_set(rows),
                Self::Few(places) => places.iter().for_each(|&row| few.set_bit(row.into(), true)),
                Self::Many(bits) => many.push(bits),
            }
        }
        many.into_iter().fold(few.finish(), |union, bits| &union | bits)
    }
}
