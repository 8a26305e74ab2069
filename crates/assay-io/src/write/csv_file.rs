//! CSV and TSV, encoded a stretch of rows at a time on any thread.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use sha2::{Digest, Sha256};

use super::WriteError;
use super::digest::hex;
use super::staging::StagedFile;

const MAX_STRETCH_BYTES: usize = 16 << 20;

/// A CSV file that is being written.
pub(super) struct CsvFile {
    file: StagedFile,
    digest: Sha256,
}

/// Rows that are being encoded.
pub(super) struct Stretch(csv::Writer<Vec<u8>>);

impl CsvFile {
    /// Starts with a header, or with the whole of `old`.
    pub(super) fn create(
        file: StagedFile,
        schema: &Schema,
        delimiter: u8,
        old: Option<&Path>,
    ) -> Result<Self, WriteError> {
        let mut new = Self { file, digest: Sha256::new() };
        match old {
            Some(old) => new.copy(old)?,
            None => {
                let mut header = Stretch::new(delimiter);
                header.0.write_record(schema.fields().iter().map(|field| field.name()))?;
                new.push(&header.close()?)?;
            }
        }
        Ok(new)
    }

    fn copy(&mut self, old: &Path) -> Result<(), WriteError> {
        let mut reader = BufReader::with_capacity(1 << 20, File::open(old)?);
        let mut last = b'\n';
        while let bytes @ &[.., end] = reader.fill_buf()? {
            let length = bytes.len();
            self.push(bytes)?;
            reader.consume(length);
            last = end;
        }
        if last == b'\n' { Ok(()) } else { self.push(b"\n") }
    }

    pub(super) fn push(&mut self, bytes: &[u8]) -> Result<(), WriteError> {
        self.digest.update(bytes);
        Ok(self.file.write_all(bytes)?)
    }

    /// The file and its digest.
    pub(super) fn finish(self) -> (StagedFile, String) {
        (self.file, hex(self.digest))
    }
}

impl Stretch {
    pub(super) fn new(delimiter: u8) -> Self {
        Self(csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new()))
    }

    /// Adds a batch, and returns its count of rows.
    pub(super) fn write(&mut self, columns: &[ArrayRef]) -> Result<u64, WriteError> {
        let columns = columns.iter().map(|column| cast(column, &DataType::Utf8View)).collect::<Result<Vec<_>, _>>()?;
        let columns: Vec<_> = columns.iter().map(|column| column.as_string_view()).collect();
        let mut record = csv::ByteRecord::new();
        let rows = columns.first().map_or(0, |column| column.len());
        for row in 0..rows {
            record.clear();
            record.extend(columns.iter().map(|column| if column.is_null(row) { "" } else { column.value(row) }));
            self.0.write_byte_record(&record)?;
        }
        Ok(rows as u64)
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.get_ref().len() >= MAX_STRETCH_BYTES
    }

    pub(super) fn close(self) -> Result<Vec<u8>, WriteError> {
        self.0.into_inner().map_err(WriteError::new)
    }
}

/// A published file's columns, and whether any row follows them. `None` if it is empty.
pub(super) fn read_header(path: &Path, delimiter: u8) -> Result<Option<(SchemaRef, bool)>, WriteError> {
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_path(path)?;
    let fields: Vec<_> = reader.headers()?.iter().map(|name| Field::new(name, DataType::Utf8, true)).collect();
    let has_rows = reader.read_byte_record(&mut csv::ByteRecord::new())?;
    Ok((!fields.is_empty()).then(|| (Arc::new(Schema::new(fields)), has_rows)))
}
