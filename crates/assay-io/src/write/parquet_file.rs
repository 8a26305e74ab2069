//! Parquet, encoded a row group at a time on any thread.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, Field, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::Compression;
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::reader::ChunkReader;
use parquet::file::writer::SerializedFileWriter;

use super::WriteError;
use super::exact::cast_exactly;
use super::ledger::Ledger;
use super::staging::StagedFile;
use crate::BATCH_ROWS;

const LEDGER_KEY: &str = "assay.ledger";
const MAX_GROUP_ROWS: usize = 1 << 20;
const MAX_GROUP_BYTES: usize = 32 << 20;
/// A column with more distinct values than this gains little from a dictionary, and building one is slow.
const MAX_DICTIONARY_BYTES: usize = 128 << 10;

/// A Parquet file that is being written.
pub(super) struct ParquetFile<W: Write = StagedFile>(SerializedFileWriter<W>);

/// Starts row groups for one file.
pub(super) struct GroupFactory {
    schema: SchemaRef,
    writers: ArrowRowGroupWriterFactory,
}

/// A row group that is being encoded.
pub(super) struct Group {
    schema: SchemaRef,
    writers: Vec<ArrowColumnWriter>,
    rows: usize,
}

pub(super) fn properties() -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        // Row groups copied from an older file bring no index, and a file must have one for all or for none.
        .set_offset_index_disabled(true)
        .set_dictionary_page_size_limit(MAX_DICTIONARY_BYTES)
        .set_write_batch_size(BATCH_ROWS)
}

impl<W: Write + Send> ParquetFile<W> {
    pub(super) fn create(file: W, schema: SchemaRef) -> Result<(Self, GroupFactory), WriteError> {
        Self::with(properties(), file, schema)
    }

    pub(super) fn with(
        properties: WriterPropertiesBuilder,
        file: W,
        schema: SchemaRef,
    ) -> Result<(Self, GroupFactory), WriteError> {
        let writer = ArrowWriter::try_new(file, schema.clone(), Some(properties.build()))?;
        let (file, writers) = writer.into_serialized_writer()?;
        Ok((Self(file), GroupFactory { schema, writers }))
    }

    /// Adds a row group, and returns its count of rows.
    pub(super) fn push(&mut self, chunks: Vec<ArrowColumnChunk>) -> Result<u64, WriteError> {
        let mut group = self.0.next_row_group()?;
        for chunk in chunks {
            chunk.append_to_row_group(&mut group)?;
        }
        Ok(group.close()?.num_rows() as u64)
    }

    /// Copies another file's rows: as bytes where its columns are stored alike, else value by value. Returns
    /// their count.
    pub(super) fn copy(&mut self, file: impl ChunkReader + 'static, factory: &GroupFactory) -> Result<u64, WriteError> {
        let footer = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?;
        let rows = footer.metadata().row_groups().iter().map(|group| group.num_rows() as u64).sum();
        if footer.parquet_schema().columns() != self.0.schema_descr().columns() {
            return self
                .convert(ParquetRecordBatchReaderBuilder::new_with_metadata(file, footer), factory)
                .map(|()| rows);
        }
        for old in footer.metadata().row_groups() {
            let mut group = self.0.next_row_group()?;
            for column in old.columns() {
                let chunk = ColumnCloseResult {
                    bytes_written: column.compressed_size() as u64,
                    rows_written: old.num_rows() as u64,
                    metadata: column.clone(),
                    bloom_filter: None,
                    column_index: None,
                    offset_index: None,
                };
                group.append_column(&file, chunk)?;
            }
            group.close()?;
        }
        Ok(rows)
    }

    fn convert(
        &mut self,
        old: ParquetRecordBatchReaderBuilder<impl ChunkReader + 'static>,
        factory: &GroupFactory,
    ) -> Result<(), WriteError> {
        let mut group = factory.start()?;
        for batch in old.with_batch_size(BATCH_ROWS).build()? {
            let batch = batch?;
            let columns = factory.schema.fields().iter().zip(batch.columns());
            group.write(&columns.map(|(field, column)| cast_exactly(column, field)).collect::<Result<Vec<_>, _>>()?)?;
            if group.is_full() {
                self.push(std::mem::replace(&mut group, factory.start()?).close()?)?;
            }
        }
        if group.rows > 0 {
            self.push(group.close()?)?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self, ledger: Option<&Ledger>) -> Result<W, WriteError> {
        if let Some(ledger) = ledger {
            self.0.append_key_value_metadata(KeyValue::new(LEDGER_KEY.into(), serde_json::to_string(ledger)?));
        }
        Ok(self.0.into_inner()?)
    }
}

impl GroupFactory {
    pub(super) fn start(&self) -> Result<Group, WriteError> {
        // The group's number matters only to encryption.
        Ok(Group { schema: self.schema.clone(), writers: self.writers.create_column_writers(0)?, rows: 0 })
    }
}

impl Group {
    pub(super) fn write(&mut self, columns: &[ArrayRef]) -> Result<(), WriteError> {
        let mut writers = self.writers.iter_mut();
        for (field, column) in self.schema.fields().iter().zip(columns) {
            // A narrow decimal is stored just as a wide one is, but the writer wants the field to say so.
            let field = match column.data_type() {
                narrow @ DataType::Decimal64(..) => Arc::new(Field::new(field.name(), narrow.clone(), true)),
                _ => field.clone(),
            };
            for (leaf, writer) in compute_leaves(&field, column)?.iter().zip(&mut writers) {
                writer.write(leaf)?;
            }
        }
        self.rows += columns.first().map_or(0, |column| column.len());
        Ok(())
    }

    pub(super) fn is_full(&self) -> bool {
        self.rows >= MAX_GROUP_ROWS
            || self.writers.iter().map(ArrowColumnWriter::get_estimated_total_bytes).sum::<usize>() >= MAX_GROUP_BYTES
    }

    pub(super) fn close(self) -> Result<Vec<ArrowColumnChunk>, WriteError> {
        self.writers.into_iter().map(|writer| Ok(writer.close()?)).collect()
    }
}

/// A published file's columns and ledger. Without rows it has no columns to keep to, as nothing told their types.
pub(super) fn read_footer(path: &Path) -> Result<(Option<SchemaRef>, Ledger), WriteError> {
    let footer = ArrowReaderMetadata::load(&File::open(path)?, ArrowReaderOptions::new())?;
    let pairs = footer.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    let text = pairs.filter(|pair| pair.key == LEDGER_KEY).find_map(|pair| pair.value.as_deref());
    let schema = (footer.metadata().file_metadata().num_rows() > 0).then(|| footer.schema().clone());
    Ok((schema, text.map(Ledger::from_json).transpose()?.unwrap_or_default()))
}
