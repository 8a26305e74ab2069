//! A loaded table, read part by part.

use std::sync::Arc;

use arrow::datatypes::DataType;
use assay_model::SourceFile;

use crate::column::Column;
use crate::files::Pinned;
use crate::parquet::Slice;
use crate::raw::Raw;
use crate::source::each_file;
use crate::spool::{Kept, Spool};
use crate::text::repeated;
use crate::{BATCH_ROWS, Cells, ColumnInfo, IoError};

/// A part's batches.
pub type Batches = Box<dyn Iterator<Item = Result<Vec<Cells>, IoError>> + Send>;

/// A unit of parallel work: consecutive rows of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// Its file's place in [`Table::files`].
    pub file: usize,
    /// From 0.
    pub first_row_in_file: u64,
    /// In the table, from 0.
    pub first_row: u64,
    pub rows: usize,
}

impl Part {
    /// The places of its batches.
    pub fn batches(&self) -> std::ops::Range<usize> {
        0..self.rows.div_ceil(crate::BATCH_ROWS)
    }

    pub fn rows_in(&self, batch: usize) -> usize {
        (self.rows - batch * crate::BATCH_ROWS).min(crate::BATCH_ROWS)
    }

    /// The place of a batch's first row in its file, from 1.
    pub fn first_row_of(&self, batch: usize) -> u64 {
        self.first_row_in_file + (batch * crate::BATCH_ROWS) as u64 + 1
    }
}

/// A table whose wanted columns have their types. It can be read any number of times, from many threads.
#[derive(Debug)]
pub struct Table {
    pub(crate) names: Vec<String>,
    pub(crate) columns: Vec<Option<(Arc<Column>, Origin)>>,
    pub(crate) files: Vec<SourceFile>,
    pub(crate) pinned: Vec<Pinned>,
    pub(crate) parts: Vec<Part>,
    pub(crate) contents: Vec<Content>,
    pub(crate) spool: Spool,
    pub(crate) hints: Vec<String>,
    pub(crate) is_text: bool,
    pub(crate) left_out: u64,
    pub(crate) delta_version: Option<u64>,
}

/// Where a loaded column's cells come from.
#[derive(Debug)]
pub(crate) enum Origin {
    /// Its place among the columns loaded from the files.
    Slot(usize),
    /// Each file's `name=value` folder.
    Folder(Vec<Option<String>>),
}

/// Where a part's rows are.
#[derive(Debug)]
pub(crate) enum Content {
    /// By slot.
    Kept(Vec<Kept>),
    Parquet(Slice),
}

impl Table {
    /// Every column's name, loaded or not.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// `None` if the column was not loaded.
    pub fn column(&self, index: usize) -> Option<&ColumnInfo> {
        self.loaded(index).map(|(column, _)| &column.info)
    }

    /// The type of [`Cells::original`]; `None` if the column was not loaded.
    pub fn original_type(&self, index: usize) -> Option<&DataType> {
        self.loaded(index).map(|(column, _)| column.original_type())
    }

    /// Sorted by path. Paths are relative to the project where they can be.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// In source order. None is empty.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The rows of all files.
    pub fn rows(&self) -> u64 {
        self.parts.last().map_or(0, |last| last.first_row + last.rows as u64)
    }

    /// The rows that a database kept back because of [`Source::with_filter`](crate::Source::with_filter). They are not
    /// among [`Self::rows`].
    pub fn left_out(&self) -> u64 {
        self.left_out
    }

    /// The version that was read, if this is a Delta table.
    pub fn delta_version(&self) -> Option<u64> {
        self.delta_version
    }

    /// Whether the values were read from text (CSV, JSON or a workbook), so that each has a spelling as it arrived.
    pub fn is_text(&self) -> bool {
        self.is_text
    }

    /// Whether reading again touches no file.
    pub fn is_in_memory(&self) -> bool {
        self.spool.is_in_memory() && self.contents.iter().all(|content| matches!(content, Content::Kept(_)))
    }

    /// How much of [`LoadOptions::memory`](crate::LoadOptions::memory) it took.
    pub fn bytes_in_memory(&self) -> usize {
        self.spool.bytes_in_memory()
    }

    /// Fails if any file has been changed, replaced or removed since it was opened.
    pub fn verify_unchanged(&self) -> Result<(), IoError> {
        // Each object takes a request.
        match self.pinned.first() {
            Some(first) if first.is_object() => each_file(&self.pinned, Pinned::verify).map(drop),
            _ => self.pinned.iter().try_for_each(Pinned::verify),
        }
    }

    /// Advice on options that the files seem to call for.
    pub fn hints(&self) -> &[String] {
        &self.hints
    }

    /// A part's batches, each [`BATCH_ROWS`] long but the last, and each holding `columns` in the order asked.
    /// They end at the first error.
    pub fn read(&self, part: usize, columns: &[usize]) -> Result<Batches, IoError> {
        let Part { file, rows, .. } = self.parts[part];
        let name = self.pinned[file].name.clone();
        let mut streamed = Vec::new();
        let mut feeds = Vec::with_capacity(columns.len());
        for &index in columns {
            let (column, origin) =
                self.loaded(index).ok_or_else(|| IoError::new(&name, format!("column {index} was not loaded")))?;
            let feed = match (origin, &self.contents[part]) {
                (Origin::Folder(values), _) => Feed::Same(repeated(values[file].as_deref(), rows.min(BATCH_ROWS))),
                (&Origin::Slot(slot), Content::Kept(kept)) => Feed::Whole(self.spool.fetch(&kept[slot])?),
                (&Origin::Slot(slot), Content::Parquet(_)) => {
                    streamed.push(slot);
                    Feed::Streamed(streamed.len() - 1)
                }
            };
            feeds.push((column.clone(), feed));
        }
        let mut stream = match &self.contents[part] {
            Content::Parquet(slice) if !streamed.is_empty() => Some(slice.read(&streamed)?),
            _ => None,
        };
        let mut batch = move |offset: usize| {
            let rows = BATCH_ROWS.min(rows - offset);
            let arrays = stream.as_mut().map(|stream| stream.next_batch(rows)).transpose()?.unwrap_or_default();
            let cells = feeds.iter().map(|(column, feed)| {
                column.cells(match feed {
                    Feed::Same(raw) => raw.slice(0, rows),
                    Feed::Whole(raw) => raw.slice(offset, rows),
                    Feed::Streamed(place) => arrays[*place].clone().into(),
                })
            });
            cells.collect::<Result<Vec<_>, _>>().map_err(|cause| IoError::new(&name, cause))
        };
        Ok(Box::new((0..rows).step_by(BATCH_ROWS).scan(false, move |failed, offset| {
            let cells = (!*failed).then(|| batch(offset))?;
            *failed = cells.is_err();
            Some(cells)
        })))
    }

    fn loaded(&self, index: usize) -> Option<&(Arc<Column>, Origin)> {
        self.columns.get(index)?.as_ref()
    }
}

/// How one column's cells reach each batch.
enum Feed {
    Same(Raw),
    Whole(Raw),
    Streamed(usize),
}
