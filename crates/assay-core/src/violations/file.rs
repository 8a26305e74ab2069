//! Records as JSON Lines, CSV or Parquet. The file is its owner's alone, and appears only when complete.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::datatypes::SchemaRef;
use assay_io::convert::to_text;
use assay_io::write::{Readers, StagedFile, WriteError, make_folder, real_path};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use crate::Error;

/// In a Parquet file's footer. It changes only if a column goes or changes its meaning.
pub(crate) const FORMAT_KEY: &str = "assay.violations.format";
pub(crate) const FORMAT: u32 = 1;
const JSON_COLUMNS: [&str; 2] = ["key", "values"];

enum Format {
    JsonLines,
    Csv,
    Parquet,
}

enum Encoder {
    JsonLines(BufWriter<StagedFile>),
    Csv(Box<csv::Writer<StagedFile>>),
    Parquet(Box<ArrowWriter<StagedFile>>),
}

pub(crate) struct RecordFile {
    path: PathBuf,
    encoder: Encoder,
}

impl Format {
    fn of(path: &Path) -> Result<Self, Error> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("jsonl" | "ndjson") => Ok(Self::JsonLines),
            Some("csv") => Ok(Self::Csv),
            Some("parquet") => Ok(Self::Parquet),
            _ => Err(Error::Usage(format!("{} must end in .jsonl, .csv or .parquet", path.display()))),
        }
    }
}

impl RecordFile {
    pub(crate) fn validate(path: &Path) -> Result<(), Error> {
        Format::of(path).map(drop)
    }

    pub(crate) fn create(path: &Path, schema: SchemaRef) -> Result<Self, Error> {
        let encoder = Encoder::new(Format::of(path)?, &real_path(path), schema).map_err(|cause| failed(path, cause))?;
        Ok(Self { path: path.into(), encoder })
    }

    pub(crate) fn write(&mut self, records: &RecordBatch) -> Result<(), Error> {
        self.encoder.write(records).map_err(|cause| failed(&self.path, cause))
    }

    pub(crate) fn commit(self) -> Result<(), Error> {
        self.encoder.commit().map_err(|cause| failed(&self.path, cause))
    }
}

fn failed(path: &Path, cause: WriteError) -> Error {
    Error::Io(format!("cannot write {}: {cause}", path.display()))
}

impl Encoder {
    fn new(format: Format, path: &Path, schema: SchemaRef) -> Result<Self, WriteError> {
        if path.exists() && !path.is_file() {
            return Err(WriteError::new("it is not a regular file"));
        }
        path.parent().map_or(Ok(()), make_folder)?;
        let file = StagedFile::new(path, Readers::Owner)?;
        Ok(match format {
            Format::JsonLines => Self::JsonLines(BufWriter::with_capacity(1 << 18, file)),
            Format::Csv => {
                let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 18).from_writer(file);
                writer.write_record(schema.fields().iter().map(|field| field.name()))?;
                Self::Csv(Box::new(writer))
            }
            Format::Parquet => {
                let properties = WriterProperties::builder()
                    .set_compression(Compression::SNAPPY)
                    .set_statistics_enabled(EnabledStatistics::None)
                    .set_dictionary_page_size_limit(64 << 10)
                    .set_max_row_group_bytes(Some(32 << 20))
                    .set_key_value_metadata(Some(vec![KeyValue::new(FORMAT_KEY.into(), FORMAT.to_string())]));
                Self::Parquet(Box::new(ArrowWriter::try_new(file, schema, Some(properties.build()))?))
            }
        })
    }

    fn write(&mut self, records: &RecordBatch) -> Result<(), WriteError> {
        match self {
            Self::JsonLines(out) => json_lines(records, out)?,
            Self::Parquet(out) => out.write(records)?,
            Self::Csv(out) => {
                let columns = texts(records);
                for row in 0..records.num_rows() {
                    for column in &columns {
                        out.write_field(kept_as_text(cell(column, row).unwrap_or_default()).as_bytes())?;
                    }
                    out.write_record(None::<&[u8]>)?;
                }
            }
        }
        Ok(())
    }

    fn commit(self) -> Result<(), WriteError> {
        let file = match self {
            Self::JsonLines(out) => out.into_inner().map_err(io::IntoInnerError::into_error)?,
            Self::Csv(out) => out.into_inner().map_err(csv::IntoInnerError::into_error)?,
            Self::Parquet(out) => out.into_inner()?,
        };
        Ok(file.commit()?)
    }
}

/// Writes each record as a JSON object on a line of its own.
pub(crate) fn json_lines(records: &RecordBatch, out: &mut impl Write) -> io::Result<()> {
    let fields = records.schema_ref().fields().iter().enumerate().map(|(place, field)| {
        let lead = format!("{}\"{}\":", if place == 0 { '{' } else { ',' }, field.name());
        (lead, field.data_type().is_integer() || JSON_COLUMNS.contains(&field.name().as_str()))
    });
    let columns: Vec<_> = fields.zip(texts(records)).collect();
    for row in 0..records.num_rows() {
        for ((lead, is_json), column) in &columns {
            out.write_all(lead.as_bytes())?;
            match cell(column, row) {
                Some(json) if *is_json => out.write_all(json.as_bytes())?,
                text => serde_json::to_writer(&mut *out, &text)?,
            }
        }
        out.write_all(b"}\n")?;
    }
    Ok(())
}

fn texts(records: &RecordBatch) -> Vec<ArrayRef> {
    records.columns().iter().map(to_text).collect()
}

fn cell(column: &ArrayRef, row: usize) -> Option<&str> {
    let column = column.as_string_view();
    column.is_valid(row).then(|| column.value(row))
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn kept_as_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}
