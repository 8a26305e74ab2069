//! A writer's side of rows that other machines write: it has only to join or to adopt their pieces.

use std::ops::Range;
use std::path::PathBuf;

use bytes::Bytes;

use super::fill::{MIN_TASK_ROWS, stretches};
use super::form::{Form, Rows};
use super::staging::parts_folder;
use super::tables::Staging;
use super::writer::{Encoder, OpenFile};
use super::{WriteError, Writer};
use crate::Table;

/// Each stretch makes files of its own in a Delta table, whose readers are slow with many small ones.
const MIN_DELTA_ROWS: usize = 1 << 20;

impl Writer<'_> {
    /// `None` for PostgreSQL, which takes only rows.
    pub fn form(&self) -> Result<Option<Form>, WriteError> {
        Ok(match (&self.encoder, &self.sink.file) {
            (Encoder::Parquet(_), _) => Some(Form::Parquet),
            (&Encoder::Text { delimiter }, _) => Some(Form::Text { delimiter }),
            (Encoder::Table(shape), OpenFile::Table(Staging::Delta(table))) => Some(Form::Delta(table.form(shape)?)),
            (Encoder::Table(_), _) => None,
        })
    }

    /// Where other machines may leave the pieces of a file.
    pub fn parts_folder(&self) -> Option<PathBuf> {
        let destination = &self.sink.locked.destination;
        destination.table().is_none().then(|| parts_folder(&destination.staging_path()))
    }

    /// The runs of a table's parts that are written together.
    pub fn stretches(&self, table: &Table) -> Vec<Range<usize>> {
        let is_delta = matches!(self.sink.file, OpenFile::Table(Staging::Delta(_)));
        stretches(table, if is_delta { MIN_DELTA_ROWS } else { MIN_TASK_ROWS })
    }

    /// Adds a piece in this writer's form.
    pub fn append(&mut self, piece: Vec<u8>) -> Result<(), WriteError> {
        self.sink.added += match (&self.encoder, &mut self.sink.file, piece.split_last_chunk()) {
            (Encoder::Parquet(factory), OpenFile::Parquet(file), _) => file.copy(Bytes::from(piece), factory)?,
            (_, OpenFile::Text(file), Some((lines, rows))) => file.push(lines).map(|()| u64::from_le_bytes(*rows))?,
            (_, OpenFile::Table(Staging::Delta(table)), _) => table.adopt(&piece)?,
            _ => return Err(WriteError::new("some rows came in another form")),
        };
        Ok(())
    }

    /// Encodes rows on this thread, and adds them.
    pub fn extend(&mut self, batches: impl Iterator<Item = Rows>) -> Result<(), WriteError> {
        let mut batches = batches.peekable();
        while batches.peek().is_some() {
            let (mut encoding, mut is_full) = (self.encoder.start()?, false);
            while let Some(columns) = batches.next_if(|_| !is_full) {
                is_full = encoding.write(&columns?)?;
            }
            self.sink.push(encoding.close()?)?;
        }
        Ok(())
    }

    /// Says that an error is this destination's.
    pub fn blame(&self, error: WriteError) -> WriteError {
        error.at(self.sink.name())
    }
}
