//! Reads some rows of one row group.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatchReader};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder, RowSelectionPolicy};
use parquet::errors::ParquetError;

use super::direct::{self, Decoder};
use super::{ParquetFile, damaged};
use crate::files::Handle;
use crate::guard::guarded;
use crate::{BATCH_ROWS, IoError, nested};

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
    columns: Vec<Way>,
    /// For the columns that have no direct decoder.
    general: Option<ParquetRecordBatchReader>,
}

enum Way {
    Direct(Decoder),
    /// Its path in the general reader's batches.
    General(Vec<usize>),
}

impl Slice {
    pub fn read(&self, slots: &[usize]) -> Result<SliceReader, IoError> {
        let file = &self.file.file;
        let leaves: Vec<_> = slots.iter().map(|&slot| self.leaves[slot]).collect();
        guarded(&file.name, || self.reader(file.open()?, &leaves).map_err(|error| damaged(file, error)))
    }

    fn reader(&self, handle: Handle, leaves: &[usize]) -> Result<SliceReader, ParquetError> {
        let direct =
            leaves.iter().map(|&leaf| self.direct(&handle, leaf).transpose()).collect::<Result<Vec<_>, _>>()?;
        let mut others: Vec<_> =
            leaves.iter().zip(&direct).filter_map(|(&leaf, way)| way.is_none().then_some(leaf)).collect();
        others.sort_unstable();
        others.dedup();
        let general = (!others.is_empty()).then(|| self.general(handle, &others)).transpose()?;
        let projected = general.as_ref().map(|reader| nested::leaves(reader.schema().fields(), &self.file.whole));
        let projected = projected.unwrap_or_default();
        let way = |(decoder, leaf): (Option<Decoder>, &usize)| match decoder {
            Some(decoder) => Way::Direct(decoder),
            None => Way::General(projected[others.partition_point(|other| other < leaf)].path.clone()),
        };
        Ok(SliceReader { file: self.file.clone(), columns: direct.into_iter().zip(leaves).map(way).collect(), general })
    }

    fn direct(&self, handle: &Handle, leaf: usize) -> Option<Result<Decoder, ParquetError>> {
        let own = Some(&self.file.leaves[leaf]).filter(|own| own.path.len() == 1 && !own.data_type.is_nested())?;
        let chunk = self.file.metadata.metadata().row_group(self.group).column(self.file.columns[leaf].start);
        direct::decoder(handle, chunk, &own.data_type, self.rows.start)
    }

    fn general(&self, handle: Handle, leaves: &[usize]) -> Result<ParquetRecordBatchReader, ParquetError> {
        let columns = leaves.iter().flat_map(|&leaf| self.file.columns[leaf].clone());
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(handle, self.file.metadata.clone())
            .with_projection(ProjectionMask::leaves(self.file.metadata.parquet_schema(), columns))
            .with_row_groups(vec![self.group])
            .with_batch_size(BATCH_ROWS);
        match self.rows.start {
            0 => builder.build(),
            start => builder.with_offset(start).with_row_selection_policy(RowSelectionPolicy::Selectors).build(),
        }
    }
}

impl SliceReader {
    /// The next `rows` rows of each column.
    pub fn next_batch(&mut self, rows: usize) -> Result<Vec<ArrayRef>, IoError> {
        let file = self.file.clone();
        guarded(&file.file.name, || self.decode(rows).map_err(|error| damaged(&file.file, error)))
    }

    fn decode(&mut self, rows: usize) -> Result<Vec<ArrayRef>, ParquetError> {
        let batch =
            self.general.as_mut().and_then(Iterator::next).transpose()?.filter(|batch| batch.num_rows() == rows);
        let column = |way: &mut Way| match (way, &batch) {
            (Way::Direct(decode), _) => decode(rows),
            (Way::General(path), Some(batch)) => Ok(nested::extract(batch, path)?),
            (Way::General(_), None) => Err(ParquetError::General("its pages and footer disagree on its rows".into())),
        };
        self.columns.iter_mut().map(column).collect()
    }
}
