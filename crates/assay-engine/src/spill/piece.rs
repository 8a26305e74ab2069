//! Rows as bytes, and back.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch, RecordBatchOptions};
use arrow::buffer::Buffer;
use arrow::datatypes::DataType;
use arrow::ipc::reader::StreamDecoder;
use arrow::ipc::writer::StreamWriter;

use crate::error::{Error, Result};

pub(crate) fn of_columns(columns: impl IntoIterator<Item = ArrayRef>) -> Result<Vec<u8>> {
    of_batch(&RecordBatch::try_from_iter_with_nullable(columns.into_iter().map(|column| ("", column, true)))?)
}

/// A view holds on to the whole of every buffer that it points into, until it is copied.
pub(crate) fn compact(column: &ArrayRef) -> ArrayRef {
    match column.data_type() {
        DataType::Utf8View => Arc::new(column.as_string_view().gc()),
        DataType::BinaryView => Arc::new(column.as_binary_view().gc()),
        _ => column.clone(),
    }
}

pub(crate) fn of_batch(batch: &RecordBatch) -> Result<Vec<u8>> {
    let columns: Vec<ArrayRef> = batch.columns().iter().map(compact).collect();
    let bytes = Vec::with_capacity(super::weight(&columns) + 1024);
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    let mut writer = StreamWriter::try_new(bytes, batch.schema_ref())?;
    writer.write(&RecordBatch::try_new_with_options(batch.schema(), columns, &options)?)?;
    Ok(writer.into_inner()?)
}

pub(crate) fn rows(piece: Result<Vec<u8>>) -> Result<RecordBatch> {
    let batch = StreamDecoder::new().decode(&mut Buffer::from_vec(piece?));
    batch.ok().flatten().ok_or_else(|| Error::Io("rows that were set aside came back damaged".into()))
}
