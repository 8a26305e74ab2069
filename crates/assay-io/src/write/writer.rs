//! A destination's next version, from its first row to its commit.

use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::SchemaRef;
use parquet::arrow::arrow_writer::ArrowColumnChunk;

use super::csv_file::{CsvFile, Stretch};
use super::destination::Kind;
use super::parquet_file::{Group, GroupFactory, ParquetFile};
use super::sidecar::{Sidecar, Version};
use super::staged::Ready;
use super::staging::StagedFile;
use super::tables::{Shape, Staging};
use super::{Contents, Ledger, Locked, Staged, WriteError};

/// Of rows in memory, at which they are handed to a table.
const TABLE_PIECE_BYTES: usize = 8 << 20;

/// A hidden file, or a table's staging, that takes rows.
pub struct Writer<'a> {
    pub(super) encoder: Encoder,
    pub(super) sink: Sink<'a>,
}

/// The half of a writer that many threads share.
pub(super) enum Encoder {
    Parquet(GroupFactory),
    Text { delimiter: u8 },
    Table(Shape),
}

/// The half of a writer that takes encoded rows in order.
pub(super) struct Sink<'a> {
    pub(super) locked: &'a Locked,
    pub(super) file: OpenFile<'a>,
    /// The file that is being appended to.
    kept: Option<Version>,
    pub(super) added: u64,
}

pub(super) enum OpenFile<'a> {
    Parquet(Box<ParquetFile>),
    Text(CsvFile),
    Table(Staging<'a>),
}

/// Rows that are being encoded.
pub(super) enum Encoding<'a> {
    Parquet(Group),
    Text(Box<Stretch>, u64),
    Table(&'a Shape, Vec<RecordBatch>),
}

/// Encoded rows.
pub(super) enum Piece {
    Parquet(Vec<ArrowColumnChunk>),
    Text(Vec<u8>, u64),
    Table(Vec<RecordBatch>),
}

impl<'a> Writer<'a> {
    pub(super) fn start(
        locked: &'a Locked,
        file: StagedFile,
        schema: SchemaRef,
        kept: Option<&Contents>,
    ) -> Result<Self, WriteError> {
        let old =
            kept.filter(|kept| kept.schema.is_some()).and_then(|kept| kept.files.first()).map(|path| path.as_path());
        let (file, encoder) = match locked.destination.kind {
            Kind::Text { delimiter } => {
                (OpenFile::Text(CsvFile::create(file, &schema, delimiter, old)?), Encoder::Text { delimiter })
            }
            _ => {
                let (mut file, factory) = ParquetFile::create(file, schema)?;
                old.map_or(Ok(0), |old| file.copy(std::fs::File::open(old)?, &factory))?;
                (OpenFile::Parquet(Box::new(file)), Encoder::Parquet(factory))
            }
        };
        Ok(Self::new(locked, encoder, file, kept))
    }

    pub(super) fn of_table(locked: &'a Locked, shape: Shape, staging: Staging<'a>, kept: Option<&Contents>) -> Self {
        Self::new(locked, Encoder::Table(shape), OpenFile::Table(staging), kept)
    }

    fn new(locked: &'a Locked, encoder: Encoder, file: OpenFile<'a>, kept: Option<&Contents>) -> Self {
        let kept = kept.map(|kept| Version { sha256: kept.sha256.clone(), ledger: kept.ledger.clone() });
        Self { encoder, sink: Sink { locked, file, kept, added: 0 } }
    }

    /// Ends the file and puts it on disk. `added` says which rows of which loads it took, if that is to be remembered.
    pub fn finish(self, added: Option<&Ledger>) -> Result<Staged<'a>, WriteError> {
        let name = self.sink.name();
        self.sink.finish(added).map_err(|error| error.at(name))
    }
}

impl Encoder {
    pub(super) fn start(&self) -> Result<Encoding<'_>, WriteError> {
        Ok(match self {
            Self::Parquet(factory) => Encoding::Parquet(factory.start()?),
            Self::Text { delimiter } => Encoding::Text(Box::new(Stretch::new(*delimiter)), 0),
            Self::Table(shape) => Encoding::Table(shape, Vec::new()),
        })
    }
}

impl Encoding<'_> {
    /// Takes a batch, and says whether it is time to close.
    pub(super) fn write(&mut self, columns: &[ArrayRef]) -> Result<bool, WriteError> {
        match self {
            Self::Parquet(group) => group.write(columns).map(|()| group.is_full()),
            Self::Text(stretch, rows) => {
                *rows += stretch.write(columns)?;
                Ok(stretch.is_full())
            }
            Self::Table(shape, batches) => {
                batches.push(shape.fit(columns)?);
                Ok(batches.iter().map(crate::dense::batch_bytes).sum::<usize>() >= TABLE_PIECE_BYTES)
            }
        }
    }

    pub(super) fn close(self) -> Result<Piece, WriteError> {
        Ok(match self {
            Self::Parquet(group) => Piece::Parquet(group.close()?),
            Self::Text(stretch, rows) => Piece::Text(stretch.close()?, rows),
            Self::Table(_, batches) => Piece::Table(batches),
        })
    }
}

impl<'a> Sink<'a> {
    pub(super) fn name(&self) -> &'a str {
        &self.locked.destination.shown
    }

    pub(super) fn push(&mut self, piece: Piece) -> Result<(), WriteError> {
        self.added += match (&mut self.file, piece) {
            (OpenFile::Parquet(file), Piece::Parquet(chunks)) => file.push(chunks)?,
            (OpenFile::Text(file), Piece::Text(bytes, rows)) => file.push(&bytes).map(|()| rows)?,
            (OpenFile::Table(table), Piece::Table(batches)) => table.push(batches)?,
            _ => unreachable!("a sink gets its own encoder's pieces"),
        };
        Ok(())
    }

    fn finish(self, added: Option<&Ledger>) -> Result<Staged<'a>, WriteError> {
        let path = &self.locked.destination.path;
        let ledger = added.map(|added| {
            let mut ledger = self.kept.as_ref().map(|kept| kept.ledger.clone()).unwrap_or_default();
            ledger.merge(added);
            ledger
        });
        let (mut file, sidecar) = match self.file {
            OpenFile::Table(mut table) => {
                table.finish(ledger.as_ref())?;
                return Ok(Staged { locked: self.locked, ready: Ready::Table(table), rows: self.added });
            }
            OpenFile::Parquet(file) => (file.finish(ledger.as_ref())?, None),
            OpenFile::Text(file) => {
                let (file, sha256) = file.finish();
                // A replace doesn't depend on the old file, so one that can't be read must not stop it.
                let before = || self.kept.unwrap_or_else(|| Sidecar::current(path).unwrap_or_default());
                (
                    file,
                    ledger.map(|ledger| Sidecar {
                        before: before(),
                        after: Version { sha256, ledger },
                        committed: false,
                    }),
                )
            }
        };
        file.sync()?;
        let sidecar = sidecar.map(|sidecar| sidecar.stage(path).map(|file| (sidecar, file).into())).transpose()?;
        Ok(Staged { locked: self.locked, ready: Ready::File(file, sidecar), rows: self.added })
    }
}
