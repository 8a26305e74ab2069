//! Parquet. Opening reads the footer; each part then decodes just the columns asked for. Statistics are never read.

mod direct;
mod hybrid;
mod pages;
mod schema;
mod slice;

use std::io::{BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::column::page::PageReader;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetStatisticsPolicy, RowGroupMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

pub(crate) use self::slice::Slice;
use crate::files::{Handle, Pinned};
use crate::guard::guarded;
use crate::nested::{KeptWhole, Leaf};
use crate::{BATCH_ROWS, IoError};

/// A row group of twice this size is read as several parts, so that a file with few groups still uses every core.
const PART_ROWS: usize = 32 * BATCH_ROWS;
/// Each part of a group steps over the pages before it and decodes the dictionary again, so they are kept few.
const MAX_PARTS_PER_GROUP: usize = 16;

#[derive(Debug)]
pub(crate) struct ParquetFile {
    pub leaves: Vec<Leaf>,
    /// For each leaf, the Parquet columns that hold it.
    columns: Vec<Range<usize>>,
    file: Pinned,
    metadata: ArrowReaderMetadata,
    whole: KeptWhole,
}

impl ParquetFile {
    pub fn open(file: Pinned, whole: &KeptWhole) -> Result<Self, IoError> {
        guarded(&file.name.clone(), || {
            let options = ArrowReaderOptions::new()
                .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll)
                .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll);
            let natural = ArrowReaderMetadata::load(&file.open()?, options).map_err(|error| damaged(&file, error))?;
            if !counts_agree(natural.metadata()) {
                return Err(damaged(&file, "its counts of rows disagree"));
            }
            let (metadata, leaves, columns) = schema::plan(&natural, whole).map_err(|error| damaged(&file, error))?;
            Ok(Self { leaves, columns, file, metadata, whole: whole.clone() })
        })
    }

    /// The file's parts, which give `leaves` by slot.
    pub fn slices(self: &Arc<Self>, leaves: Arc<[usize]>) -> Result<Vec<Slice>, IoError> {
        let mut slices = Vec::new();
        for (group, metadata) in self.metadata.metadata().row_groups().iter().enumerate() {
            let rows = metadata.num_rows() as usize;
            let mut parts = (rows / PART_ROWS).min(MAX_PARTS_PER_GROUP);
            if parts > 1 {
                // Parts that share a page would each decompress it.
                parts = parts.min(rows / (2 * guarded(&self.file.name, || self.page_rows(metadata, &leaves))?).max(1));
            }
            let step = rows.div_ceil(parts.max(1)).next_multiple_of(BATCH_ROWS).max(1);
            let slice = |start| Slice {
                file: self.clone(),
                leaves: leaves.clone(),
                group,
                rows: start..rows.min(start + step),
            };
            slices.extend((0..rows).step_by(step).map(slice));
        }
        Ok(slices)
    }

    /// The values in the first data page of the largest column wanted.
    fn page_rows(&self, group: &RowGroupMetaData, leaves: &[usize]) -> Result<usize, IoError> {
        let chunks = leaves.iter().flat_map(|&leaf| &group.columns()[self.columns[leaf].clone()]);
        let Some(chunk) = chunks.max_by_key(|chunk| chunk.uncompressed_size()) else { return Ok(0) };
        let first_page = |handle: Handle| {
            let mut pages = SerializedPageReader::new(handle.into(), chunk, group.num_rows() as usize, None)?;
            if pages.peek_next_page()?.is_some_and(|page| page.is_dict) {
                pages.skip_next_page()?;
            }
            pages.peek_next_page()
        };
        let page = first_page(self.file.open()?).map_err(|error| damaged(&self.file, error))?;
        Ok(page.and_then(|page| page.num_levels).unwrap_or(0))
    }
}

/// A check on a table's size reads no page, so the footer's counts must at least confirm each other.
fn counts_agree(metadata: &ParquetMetaData) -> bool {
    let mut total = 0_i64;
    for group in metadata.row_groups() {
        let rows = group.num_rows();
        let mut flat = group.columns().iter().filter(|column| column.column_descr().max_rep_level() == 0);
        if rows < 0 || flat.any(|column| column.num_values() != rows) {
            return false;
        }
        total = total.saturating_add(rows);
    }
    // Some early writers left the file's count at 0.
    [0, total].contains(&metadata.file_metadata().num_rows())
}

fn damaged(file: &Pinned, error: impl std::fmt::Display) -> IoError {
    let detail = error.to_string();
    let detail = detail.rsplit("Parquet error: ").next().unwrap_or(&detail);
    file.error(format!("this can't be read as Parquet; it may be damaged or cut short ({detail})"))
}

impl Length for Handle {
    fn len(&self) -> u64 {
        self.length()
    }
}

impl ChunkReader for Handle {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        // This reads one page's header, which is short.
        Ok(BufReader::with_capacity(256, self.at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        if start.saturating_add(length as u64) > self.length() {
            return Err(ParquetError::EOF("a page lies beyond the end of the file".into()));
        }
        let mut bytes = vec![0; length];
        self.at(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
