//! What the text formats share: parsing in parallel chunks, packing cells compactly, and inferring types.

mod chunks;
mod coder;
mod gather;
mod groups;
mod numbers;
mod pack;
mod plain;
mod profile;

use std::sync::Arc;

use arrow::array::{ArrayRef, DictionaryArray, Int32Array, StringArray};

pub(crate) use chunks::{Chunk, Chunking, PADDING};
pub(crate) use gather::Gatherer;
pub(crate) use pack::{Packer, Span};
pub use profile::NULL_WORDS;
pub(crate) use profile::Profile;

use crate::IoError;
use crate::raw::Raw;
use crate::spool::{Kept, Spool};

/// What to take from one text file, and where to keep it.
pub(crate) struct Request<'a> {
    /// By slot, the place among the file's columns; `None` if a JSON file lacks it.
    pub columns: &'a [Option<usize>],
    pub nulls: &'a [String],
    pub decimal_comma: bool,
    pub spool: &'a Spool,
    pub chunk_bytes: Option<usize>,
}

impl Request<'_> {
    pub fn packers(&self) -> Vec<Packer> {
        self.columns.iter().map(|_| Packer::new(self.decimal_comma)).collect()
    }

    pub fn means_null(&self, cell: &[u8]) -> bool {
        self.nulls.iter().any(|null| null.as_bytes() == cell)
    }
}

/// Consecutive rows of one file, parsed and kept. Both lists are by slot.
pub(crate) struct Piece {
    pub rows: usize,
    pub kept: Vec<Kept>,
    pub profiles: Vec<Profile>,
}

impl Piece {
    pub fn new(rows: usize, packers: Vec<Packer>, request: &Request) -> Result<Self, IoError> {
        let columns: Vec<_> = packers.into_iter().map(Packer::finish).collect();
        let profiles = columns.iter().map(|raw| Profile::of(raw, request.decimal_comma)).collect();
        Ok(Self { rows, kept: request.spool.keep(columns)?, profiles })
    }
}

/// The same text in every row.
pub(crate) fn repeated(text: Option<&str>, rows: usize) -> Raw {
    let Some(text) = text else { return Raw::nulls(rows) };
    let coded = DictionaryArray::new(Int32Array::from_value(0, rows), Arc::new(StringArray::from(vec![text])));
    Raw::from(Arc::new(coded) as ArrayRef)
}
