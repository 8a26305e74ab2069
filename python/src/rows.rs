//! Rows in and out through Arrow's PyCapsule interface, which shares their memory.

use std::ffi::CStr;

use arrow::array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow::error::ArrowError;
use arrow::ffi_stream::{ArrowArrayStreamReader, FFI_ArrowArrayStream};
use assay_core::{Error, Rows};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::raise;

const STREAM: &CStr = c"arrow_array_stream";

/// Rows that any number of streams can read.
#[pyclass(frozen, module = "assay._assay")]
pub struct Batches(pub Rows);

#[pymethods]
impl Batches {
    fn stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let reader = RecordBatchIterator::new(self.0.batches.clone().into_iter().map(Ok), self.0.schema.clone());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), STREAM)
    }

    fn count(&self) -> usize {
        self.0.batches.iter().map(RecordBatch::num_rows).sum()
    }

    fn columns(&self) -> Vec<String> {
        self.0.schema.fields().iter().map(|field| field.name().clone()).collect()
    }
}

/// Reads a table's stream to its end, on the caller's thread: its producer may be bound to that thread, and opening
/// another stream of the same database connection may cut this one short.
pub fn import(name: &str, table: &Bound<'_, PyAny>) -> PyResult<Rows> {
    let py = table.py();
    let failed =
        |error: ArrowError| raise(py, Error::Io(format!("the rows given for `{name}` can't be read: {error}")));
    let capsule = table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let stream = capsule.pointer_checked(Some(STREAM))?.cast::<FFI_ArrowArrayStream>();
    // SAFETY: a capsule of this name holds a stream. It is moved out, and a released one is left for the destructor.
    #[allow(unsafe_code)]
    let mut reader = unsafe { ArrowArrayStreamReader::from_raw(stream.as_ptr()) }.map_err(failed)?;

    let schema = reader.schema();
    let kept: Vec<_> = (0..schema.fields().len()).filter(|&place| !is_row_label(schema.field(place).name())).collect();
    let mut batches = Vec::new();
    while let Some(batch) = py.detach(|| reader.next()) {
        py.check_signals()?;
        batches.push(batch.and_then(|batch| batch.project(&kept)).map_err(failed)?);
    }
    Ok(Rows { schema: schema.project(&kept).map_err(failed)?.into(), batches })
}

/// pandas exports an index without a name, as any filtered frame has, as a column that its user never sees.
fn is_row_label(column: &str) -> bool {
    column.starts_with("__index_level_") && column.ends_with("__")
}
