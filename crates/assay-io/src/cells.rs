//! One column of one batch.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, UInt32Array};
use arrow::buffer::NullBuffer;
use arrow::compute::cast;
use arrow::datatypes::DataType;

use crate::convert::{normalize, widen};
use crate::dense::bytes_in_use;
use crate::raw::{Raw, take_rows};

/// One column of one batch: its typed values, and what arrived. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Cells {
    pub(crate) values: ArrayRef,
    pub(crate) raw: Raw,
    /// The type that a typed file gave the column, where it is published as it came.
    pub(crate) file_type: Option<DataType>,
}

impl Cells {
    /// The cells of a typed column with no declared type.
    pub fn new(array: ArrayRef) -> Self {
        Self { values: normalize(&array), file_type: Some(array.data_type().clone()), raw: array.into() }
    }

    /// The typed values, with NULL where a value fails its declared type. Floats have one zero and one NaN.
    ///
    /// They may be in a compact form of the column's type, which can differ from batch to batch: `Int32` for `Int64`,
    /// `Decimal64` for `Decimal128`, and `Dictionary(Int32, Utf8 or Utf8View)` for `Utf8View`. A dictionary holds no
    /// NULL, and batches that share one share its buffers.
    pub fn values(&self) -> &ArrayRef {
        &self.values
    }

    /// Valid where a value arrived, whether or not it converted.
    pub fn arrived(&self) -> Option<NullBuffer> {
        self.raw.array.logical_nulls()
    }

    /// The text exactly as it arrived from a text file, else the value's plain spelling. `Utf8View`, or a dictionary.
    pub fn text(&self) -> ArrayRef {
        self.raw.text()
    }

    /// The values to publish, of the type [`Table::original_type`](crate::Table::original_type): a typed file's own
    /// type and bits where no type is declared, else the typed values in their full type.
    pub fn original(&self) -> ArrayRef {
        match &self.file_type {
            None => widen(&self.values),
            Some(file_type) if file_type == self.raw.array.data_type() => self.raw.array.clone(),
            Some(DataType::Decimal128(..)) => widen(&self.raw.array),
            Some(file_type) => cast(&self.raw.array, file_type).expect("a compact form casts to its file's type"),
        }
    }

    /// The cells at `rows`.
    ///
    /// # Panics
    /// If a row lies outside the batch.
    pub fn take(&self, rows: &UInt32Array) -> Self {
        let raw = self.raw.take(rows);
        let values = if self.values_are_raw() { raw.array.clone() } else { take_rows(&self.values, rows) };
        Self { values, raw, file_type: self.file_type.clone() }
    }

    /// The bytes that these cells refer to, counting a dictionary that they share with other batches in full.
    pub fn memory_size(&self) -> usize {
        let raw = if self.values_are_raw() { 0 } else { bytes_in_use(&self.raw.array.to_data()) };
        bytes_in_use(&self.values.to_data()) + raw
    }

    fn values_are_raw(&self) -> bool {
        Arc::ptr_eq(&self.values, &self.raw.array)
    }
}
