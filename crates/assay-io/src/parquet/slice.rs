//! Reads some rows of one row group.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatchReader};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder, RowSelectionPolicy};

use super::{ParquetFile, damaged};
use crate::guard::guarded;
use crate::nested::{self, Leaf};
use crate::{BATCH_ROWS, IoError};

#[derive(Debug)]
pub(crate) struct Slice {
    pub(super) file: Arc<ParquetFile>,
    /// By slot, the place among the file's leaves.
    pub(super) leaves: Arc<[usize]>,
    pub(super) group: usize,
    /// Within the group.
    pub rows: Range<usize>,
}

pub(crate) struct SliceReader {
    file: Arc<ParquetFile>,
    reader: ParquetRecordBatchReader,
    /// Where each column asked for is in the reader's batches.
    paths: Vec<Vec<usize>>,
}

impl Slice {
    pub fn read(&self, slots: &[usize]) -> Result<SliceReader, IoError> {
        let file = &self.file;
        guarded(&file.file.name, || {
            let mut leaves: Vec<_> = slots.iter().map(|&slot| self.leaves[slot]).collect();
            leaves.sort_unstable();
            leaves.dedup();
            let columns = leaves.iter().flat_map(|&leaf| file.columns[leaf].clone());
            let mut builder =
                ParquetRecordBatchReaderBuilder::new_with_metadata(file.file.open()?, file.metadata.clone())
                    .with_projection(ProjectionMask::leaves(file.metadata.parquet_schema(), columns))
                    .with_row_groups(vec![self.group])
                    .with_batch_size(BATCH_ROWS);
            if self.rows.start > 0 {
                builder = builder.with_offset(self.rows.start).with_row_selection_policy(RowSelectionPolicy::Selectors);
            }
            let reader = builder.build().map_err(|error| damaged(&file.file, error))?;
            let projected: Vec<Leaf> = nested::leaves(reader.schema().fields(), &file.whole);
            let path = |&slot: &usize| projected[leaves.partition_point(|&leaf| leaf < self.leaves[slot])].path.clone();
            Ok(SliceReader { file: file.clone(), paths: slots.iter().map(path).collect(), reader })
        })
    }
}

impl SliceReader {
    /// The next `rows` rows of each column.
    pub fn next_batch(&mut self, rows: usize) -> Result<Vec<ArrayRef>, IoError> {
        let file = &self.file.file;
        guarded(&file.name, || {
            let batch = self.reader.next().transpose().map_err(|error| damaged(file, error))?;
            let batch = batch.filter(|batch| batch.num_rows() == rows);
            let batch = batch.ok_or_else(|| damaged(file, "its pages and its footer disagree on the count of rows"))?;
            self.paths.iter().map(|path| nested::extract(&batch, path).map_err(|error| damaged(file, error))).collect()
        })
    }
}
