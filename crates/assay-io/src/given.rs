//! Rows that the caller holds in memory. They are read where they lie, unless their batches are tiny.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::compute::{cast, concat};
use arrow::datatypes::DataType;
use arrow::error::ArrowError;
use assay_model::GivenRows;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::convert::{normal_type, widen};
use crate::error::quoted;
use crate::nested::{self, KeptWhole, Leaf};
use crate::raw::Raw;
use crate::spool::Kept;
use crate::text::Piece;
use crate::{BATCH_ROWS, IoError};

const PART_ROWS: usize = 8 * BATCH_ROWS;
/// A batch of fewer rows costs more as a part of its own than as a copy joined to its neighbours.
const TINY_ROWS: usize = 1024;

#[derive(Debug)]
pub(crate) struct Given {
    pub leaves: Vec<Leaf>,
    rows: Arc<GivenRows>,
}

impl Given {
    pub fn new(rows: Arc<GivenRows>, whole: &KeptWhole) -> Self {
        let mut leaves = nested::leaves(rows.schema.fields(), whole);
        for leaf in &mut leaves {
            // Text is tested once for each entry of a dictionary, so that encoding stays.
            if !matches!(&leaf.data_type, DataType::Dictionary(_, words) if normal_type(words) == DataType::Utf8View) {
                leaf.data_type = nested::decoded(&leaf.data_type);
            }
        }
        Self { leaves, rows }
    }

    pub fn load(&self, columns: &[usize]) -> Result<Vec<Piece>, IoError> {
        let piece = |batches: &Vec<RecordBatch>| {
            let kept =
                columns.iter().map(|&column| Ok(Kept::InMemory(self.column(batches, &self.leaves[column])?.into())));
            let rows = batches.iter().map(RecordBatch::num_rows).sum();
            Ok(Piece { rows, kept: kept.collect::<Result<_, IoError>>()?, profiles: Vec::new() })
        };
        self.parts().iter().map(piece).collect()
    }

    /// A digest of the columns' names and their values' spellings, which neither batches nor encodings change.
    pub fn digest(&self) -> Result<Sha256, IoError> {
        let parts = self.parts();
        let of_column = |leaf: &Leaf| {
            let mut digest = Sha256::new();
            add_text(&mut digest, Some(&leaf.name));
            for batches in &parts {
                let texts = widen(&Raw::from(self.column(batches, leaf)?).text());
                texts.as_string_view().iter().for_each(|text| add_text(&mut digest, text));
            }
            Ok(digest.finalize())
        };
        let columns = self.leaves.par_iter().map(of_column).collect::<Result<Vec<_>, IoError>>()?;
        Ok(columns.iter().fold(Sha256::new(), |digest, column| digest.chain_update(column)))
    }

    /// Each is one slice of a batch, or a run of tiny batches.
    fn parts(&self) -> Vec<Vec<RecordBatch>> {
        let (mut parts, mut tiny_rows) = (Vec::<Vec<_>>::new(), 0);
        for batch in self.rows.batches.iter().filter(|batch| batch.num_rows() > 0) {
            let rows = batch.num_rows();
            match parts.last_mut() {
                Some(run) if rows < TINY_ROWS && (1..BATCH_ROWS).contains(&tiny_rows) => {
                    run.push(batch.clone());
                    tiny_rows += rows;
                }
                _ => {
                    let starts = (0..rows).step_by(PART_ROWS);
                    parts.extend(starts.map(|start| vec![batch.slice(start, PART_ROWS.min(rows - start))]));
                    tiny_rows = if rows < TINY_ROWS { rows } else { 0 };
                }
            }
        }
        parts
    }

    fn column(&self, batches: &[RecordBatch], leaf: &Leaf) -> Result<ArrayRef, IoError> {
        let joined = || -> Result<ArrayRef, ArrowError> {
            if let [only] = batches {
                return cast(&nested::extract(only, &leaf.path)?, &leaf.data_type);
            }
            // Their dictionaries together may have more entries than the keys can number.
            let plain = nested::decoded(&leaf.data_type);
            let arrays = batches.iter().map(|batch| cast(&nested::extract(batch, &leaf.path)?, &plain));
            let arrays = arrays.collect::<Result<Vec<_>, _>>()?;
            concat(&arrays.iter().map(AsRef::as_ref).collect::<Vec<&dyn Array>>())
        };
        // Arrow's own message may quote a value.
        joined().map_err(|_| {
            IoError::new(&self.rows.name, format!("column {} can't be read as {}", quoted(&leaf.name), leaf.data_type))
        })
    }
}

/// About the memory that the values take.
pub(crate) fn bytes(rows: &GivenRows) -> u64 {
    let columns = rows.batches.iter().flat_map(RecordBatch::columns);
    columns.map(|column| column.to_data().get_slice_memory_size().unwrap_or(0) as u64).sum()
}

/// Bytes that UTF-8 never holds mark a NULL and the end of a text.
pub(crate) fn add_text(digest: &mut Sha256, text: Option<&str>) {
    digest.update(text.map_or(&[0xfe_u8][..], str::as_bytes));
    digest.update([0xff_u8]);
}
