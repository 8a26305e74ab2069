//! Records as JSON Lines, CSV or Parquet. The file is its owner's alone, and appears only when complete.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use bytes::Bytes;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::EnabledStatistics;
use serde::{Deserialize, Serialize};

use super::parquet_file::{Group, GroupFactory, ParquetFile, properties};
use super::record_lines::{csv_lines, json_lines};
use super::{Readers, StagedFile, WriteError, make_folder, real_path};
use crate::BATCH_ROWS;

/// In a Parquet file's footer.
pub const RECORD_FORMAT_KEY: &str = "assay.violations.format";
/// It changes only if a column goes or changes its meaning.
pub const RECORD_FORMAT: u32 = 1;
/// A smaller piece is encoded again with its neighbours, so that it makes no row group of its own.
const LEAST_GROUP_BYTES: usize = 256 << 10;

/// How records are encoded.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum RecordForm {
    JsonLines,
    Csv,
    Parquet,
}

/// A hidden file that takes records.
pub struct RecordFile {
    shown: String,
    form: RecordForm,
    parts_folder: PathBuf,
    encoder: Encoder<StagedFile>,
}

enum Encoder<W: Write + Send> {
    JsonLines(BufWriter<W>),
    Csv(W),
    Parquet(Box<Groups<W>>),
}

struct Groups<W: Write + Send> {
    file: ParquetFile<W>,
    factory: GroupFactory,
    open: Option<Group>,
}

impl RecordForm {
    /// The error says what the name must end in.
    pub fn of(path: &Path) -> Result<Self, String> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("jsonl" | "ndjson") => Ok(Self::JsonLines),
            Some("csv") => Ok(Self::Csv),
            Some("parquet") => Ok(Self::Parquet),
            _ => Err(format!("{} must end in .jsonl, .csv or .parquet", path.display())),
        }
    }

    /// A piece for [`RecordFile::append`].
    pub fn encode(self, schema: SchemaRef, batches: &[RecordBatch]) -> Result<Vec<u8>, WriteError> {
        let mut encoder = Encoder::new(self, Vec::new(), schema)?;
        batches.iter().try_for_each(|records| encoder.write(records))?;
        encoder.finish()
    }
}

impl RecordFile {
    pub fn create(path: &Path, schema: SchemaRef) -> Result<Self, WriteError> {
        let (form, real) = (RecordForm::of(path).map_err(WriteError::Failed)?, real_path(path));
        let shown = path.display().to_string();
        let start = || {
            if real.exists() && !real.is_file() {
                return Err(WriteError::new("it is not a regular file"));
            }
            real.parent().map_or(Ok(()), make_folder)?;
            let mut file = StagedFile::new(&real, Readers::Owner)?;
            if let RecordForm::Csv = form {
                let mut header = csv::Writer::from_writer(&mut file);
                header.write_record(schema.fields().iter().map(|field| field.name()))?;
                header.flush()?;
            }
            Ok((file.parts_folder(), Encoder::new(form, file, schema)?))
        };
        let (parts_folder, encoder) = start().map_err(|error| error.at(&shown))?;
        Ok(Self { shown, form, parts_folder, encoder })
    }

    pub fn form(&self) -> RecordForm {
        self.form
    }

    /// Where other machines may leave its pieces.
    pub fn parts_folder(&self) -> &Path {
        &self.parts_folder
    }

    pub fn write(&mut self, records: &RecordBatch) -> Result<(), WriteError> {
        self.encoder.write(records).map_err(|error| error.at(&self.shown))
    }

    /// Adds a piece in this file's form.
    pub fn append(&mut self, piece: Vec<u8>) -> Result<(), WriteError> {
        self.encoder.append(piece).map_err(|error| error.at(&self.shown))
    }

    pub fn commit(self) -> Result<(), WriteError> {
        self.encoder.finish().and_then(|file| Ok(file.commit()?)).map_err(|error| error.at(&self.shown))
    }
}

impl<W: Write + Send> Encoder<W> {
    fn new(form: RecordForm, out: W, schema: SchemaRef) -> Result<Self, WriteError> {
        Ok(match form {
            RecordForm::JsonLines => Self::JsonLines(BufWriter::with_capacity(1 << 18, out)),
            RecordForm::Csv => Self::Csv(out),
            RecordForm::Parquet => {
                let format = KeyValue::new(RECORD_FORMAT_KEY.into(), RECORD_FORMAT.to_string());
                let properties = properties()
                    .set_statistics_enabled(EnabledStatistics::None)
                    .set_dictionary_page_size_limit(64 << 10)
                    .set_key_value_metadata(Some(vec![format]));
                let (file, factory) = ParquetFile::with(properties, out, schema)?;
                Self::Parquet(Box::new(Groups { file, factory, open: None }))
            }
        })
    }

    fn write(&mut self, records: &RecordBatch) -> Result<(), WriteError> {
        match self {
            Self::JsonLines(out) => Ok(json_lines(records, out)?),
            Self::Csv(out) => Ok(csv_lines(records, out)?),
            Self::Parquet(groups) => groups.write(records),
        }
    }

    fn append(&mut self, piece: Vec<u8>) -> Result<(), WriteError> {
        match self {
            Self::JsonLines(out) => Ok(out.write_all(&piece)?),
            Self::Csv(out) => Ok(out.write_all(&piece)?),
            Self::Parquet(groups) if piece.len() < LEAST_GROUP_BYTES => {
                let mut batches = ParquetRecordBatchReader::try_new(Bytes::from(piece), BATCH_ROWS)?;
                batches.try_for_each(|records| groups.write(&records?))
            }
            Self::Parquet(groups) => {
                groups.close()?;
                groups.file.copy(Bytes::from(piece), &groups.factory).map(drop)
            }
        }
    }

    fn finish(self) -> Result<W, WriteError> {
        match self {
            Self::JsonLines(out) => Ok(out.into_inner().map_err(io::IntoInnerError::into_error)?),
            Self::Csv(out) => Ok(out),
            Self::Parquet(mut groups) => groups.close().and_then(|()| groups.file.finish(None)),
        }
    }
}

impl<W: Write + Send> Groups<W> {
    fn write(&mut self, records: &RecordBatch) -> Result<(), WriteError> {
        if records.num_rows() == 0 {
            return Ok(());
        }
        let group = self.open.take().map_or_else(|| self.factory.start(), Ok)?;
        let group = self.open.insert(group);
        group.write(records.columns())?;
        if group.is_full() { self.close() } else { Ok(()) }
    }

    fn close(&mut self) -> Result<(), WriteError> {
        self.open.take().map_or(Ok(()), |group| self.file.push(group.close()?).map(drop))
    }
}
