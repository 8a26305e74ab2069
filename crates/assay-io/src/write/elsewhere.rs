//! Rows that another machine encodes, so that a writer has only to copy their bytes.

use arrow::array::ArrayRef;
use arrow::datatypes::SchemaRef;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::csv_file::Stretch;
use super::parquet_file::ParquetFile;
use super::writer::{Encoder, Encoding, Piece};
use super::{WriteError, Writer};

type Rows = Result<Vec<ArrayRef>, WriteError>;

/// How a destination's rows are encoded.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Form {
    /// A piece is a file of one row group.
    Parquet,
    /// A piece is some lines, and then their count of rows.
    Text { delimiter: u8 },
}

impl Form {
    /// Gives pieces for [`Writer::append`].
    pub fn encode(
        self,
        schema: &SchemaRef,
        batches: impl Iterator<Item = Rows>,
        mut give: impl FnMut(&[u8]) -> Result<(), WriteError>,
    ) -> Result<(), WriteError> {
        let mut batches = batches.peekable();
        while batches.peek().is_some() {
            let (mut file, factory) = ParquetFile::create(Vec::new(), schema.clone())?;
            let encoding = match self {
                Self::Parquet => Encoding::Parquet(factory.start()?),
                Self::Text { delimiter } => Encoding::Text(Box::new(Stretch::new(delimiter)), 0),
            };
            give(&match next_piece(encoding, &mut batches)? {
                Piece::Parquet(chunks) => file.push(chunks).and_then(|_| file.finish(None))?,
                Piece::Text(lines, rows) => [lines.as_slice(), &rows.to_le_bytes()].concat(),
                Piece::Table(_) => unreachable!("a table has no form"),
            })?;
        }
        Ok(())
    }
}

fn next_piece(mut encoding: Encoding, batches: impl Iterator<Item = Rows>) -> Result<Piece, WriteError> {
    for columns in batches {
        if encoding.write(&columns?)? {
            break;
        }
    }
    encoding.close()
}

impl Writer<'_> {
    /// `None` for a table, which takes only rows.
    pub fn form(&self) -> Option<Form> {
        match self.encoder {
            Encoder::Parquet(_) => Some(Form::Parquet),
            Encoder::Text { delimiter } => Some(Form::Text { delimiter }),
            Encoder::Table(_) => None,
        }
    }

    /// Adds a piece in this writer's form.
    pub fn append(&mut self, mut piece: Vec<u8>) -> Result<(), WriteError> {
        match (&self.encoder, piece.last_chunk().copied()) {
            (Encoder::Parquet(factory), _) => self.sink.copy(Bytes::from(piece), factory),
            (Encoder::Text { .. }, Some(rows)) => {
                piece.truncate(piece.len() - rows.len());
                self.sink.push(Piece::Text(piece, u64::from_le_bytes(rows)))
            }
            _ => Err(WriteError::new("some rows came in another form")),
        }
    }

    /// Encodes rows on this thread, and adds them.
    pub fn extend(&mut self, batches: impl Iterator<Item = Rows>) -> Result<(), WriteError> {
        let mut batches = batches.peekable();
        while batches.peek().is_some() {
            self.sink.push(next_piece(self.encoder.start()?, &mut batches)?)?;
        }
        Ok(())
    }

    /// Says that an error is this destination's.
    pub fn blame(&self, error: WriteError) -> WriteError {
        error.at(self.sink.name())
    }
}
