//! A destination's next version, from its first row to its commit.

use arrow::array::ArrayRef;
use arrow::datatypes::SchemaRef;
use parquet::arrow::arrow_writer::ArrowColumnChunk;

use super::csv_file::{CsvFile, Stretch};
use super::destination::Kind;
use super::parquet_file::{Group, GroupFactory, ParquetFile};
use super::sidecar::{Sidecar, Version};
use super::staging::StagedFile;
use super::{Contents, Ledger, Locked, WriteError};

/// A hidden file that takes rows.
pub struct Writer<'a> {
    pub(super) encoder: Encoder,
    pub(super) sink: Sink<'a>,
}

/// The half of a writer that many threads share.
pub(super) enum Encoder {
    Parquet(GroupFactory),
    Text { delimiter: u8 },
}

/// The half of a writer that takes encoded rows in order.
pub(super) struct Sink<'a> {
    locked: &'a Locked,
    file: OpenFile,
    /// The file that is being appended to.
    kept: Option<Version>,
    added: u64,
}

enum OpenFile {
    Parquet(Box<ParquetFile>),
    Text(CsvFile),
}

/// Rows that are being encoded.
pub(super) enum Encoding<'a> {
    Parquet(Group<'a>),
    Text(Box<Stretch>, u64),
}

/// Encoded rows.
pub(super) enum Piece {
    Parquet(Vec<ArrowColumnChunk>),
    Text(Vec<u8>, u64),
}

/// A complete hidden file, safe on disk.
#[derive(Debug)]
pub struct Staged<'a> {
    locked: &'a Locked,
    file: StagedFile,
    sidecar: Option<(Sidecar, StagedFile)>,
    rows: u64,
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
            Kind::Parquet | Kind::Folder => {
                let (mut file, factory) = ParquetFile::create(file, schema)?;
                old.map_or(Ok(()), |old| file.copy(old, &factory))?;
                (OpenFile::Parquet(Box::new(file)), Encoder::Parquet(factory))
            }
        };
        let kept = kept.map(|kept| Version { sha256: kept.sha256.clone(), ledger: kept.ledger.clone() });
        Ok(Self { encoder, sink: Sink { locked, file, kept, added: 0 } })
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
        }
    }

    pub(super) fn close(self) -> Result<Piece, WriteError> {
        Ok(match self {
            Self::Parquet(group) => Piece::Parquet(group.close()?),
            Self::Text(stretch, rows) => Piece::Text(stretch.close()?, rows),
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
        let sidecar = sidecar.map(|sidecar| sidecar.stage(path).map(|file| (sidecar, file))).transpose()?;
        Ok(Staged { locked: self.locked, file, sidecar, rows: self.added })
    }
}

impl Staged<'_> {
    /// The rows that were added, as the file's writer counted them.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Makes the rows appear.
    pub fn commit(self) -> Result<(), WriteError> {
        let destination = &self.locked.destination;
        let failed = |error| WriteError::new(error).at(&destination.shown);
        let Some((sidecar, sidecar_file)) = self.sidecar else { return self.file.commit().map_err(failed) };
        sidecar_file.commit().and_then(|()| self.file.commit()).map_err(failed)?;
        // The rows are published, and the digests say so. The mark only matters if the file is edited later.
        let _ = Sidecar { committed: true, ..sidecar }.stage(&destination.path).map(StagedFile::commit);
        Ok(())
    }
}
