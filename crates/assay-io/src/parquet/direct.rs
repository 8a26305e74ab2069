//! Decodes the commonest kinds of column straight into their compact arrays.
//!
//! The library still finds and decompresses the pages, and its Arrow reader decodes every other kind.

use std::sync::Arc;

use arrow::array::{ArrayRef, PrimitiveArray, StringViewArray};
use arrow::buffer::{Buffer, NullBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, DataType, Date32Type, Decimal64Type, Float64Type, Int32Type, Int64Type, TimeUnit,
    TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType,
};
use parquet::basic::Type as Physical;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;

use super::hybrid::Hybrid;
use super::pages::{Pages, Sink, damaged_page};
use crate::BATCH_ROWS;
use crate::dense::{coded, gather, spread};
use crate::files::Handle;
use crate::raw::SHORT_DIGITS;
use crate::views::Views;

/// Gives the next so many rows of a column.
pub(super) type Decoder = Box<dyn FnMut(usize) -> Result<ArrayRef, ParquetError> + Send>;

/// A decoder that starts at row `start` of a chunk that is not nested, if this module reads its kind.
pub(super) fn decoder(
    file: &Handle,
    chunk: &ColumnChunkMetaData,
    own_type: &DataType,
    start: usize,
) -> Option<Result<Decoder, ParquetError>> {
    use DataType::*;
    Pages::can_read(chunk).then_some(())?;
    let at = Start { file, chunk, row: start };
    Some(match (own_type, chunk.column_type()) {
        (Int32, Physical::INT32) => at.fixed::<Int32Type, _>(own_type, i32::from_le_bytes),
        (Date32, Physical::INT32) => at.fixed::<Date32Type, _>(own_type, i32::from_le_bytes),
        (Int64, Physical::INT64) => at.fixed::<Int64Type, _>(own_type, i64::from_le_bytes),
        (Float64, Physical::DOUBLE) => at.fixed::<Float64Type, _>(own_type, f64::from_le_bytes),
        (Timestamp(TimeUnit::Millisecond, _), Physical::INT64) => {
            at.fixed::<TimestampMillisecondType, _>(own_type, i64::from_le_bytes)
        }
        (Timestamp(TimeUnit::Microsecond, _), Physical::INT64) => {
            at.fixed::<TimestampMicrosecondType, _>(own_type, i64::from_le_bytes)
        }
        (Timestamp(TimeUnit::Nanosecond, _), Physical::INT64) => {
            at.fixed::<TimestampNanosecondType, _>(own_type, i64::from_le_bytes)
        }
        (&Decimal128(precision @ ..=SHORT_DIGITS, scale), Physical::INT32) => {
            at.fixed::<Decimal64Type, _>(&Decimal64(precision, scale), |bytes| i32::from_le_bytes(bytes).into())
        }
        (&Decimal128(precision @ ..=SHORT_DIGITS, scale), Physical::INT64) => {
            at.fixed::<Decimal64Type, _>(&Decimal64(precision, scale), i64::from_le_bytes)
        }
        (Utf8 | LargeUtf8 | Utf8View, Physical::BYTE_ARRAY) => {
            // Work done once for each word pays only if words repeat.
            let most_words = (chunk.num_values() as usize / 4).max(256);
            at.decode(Text { words: None, most_words, keys: Vec::new(), plain: None }, Text::finish)
        }
        _ => return None,
    })
}

struct Start<'a> {
    file: &'a Handle,
    chunk: &'a ColumnChunkMetaData,
    row: usize,
}

impl Start<'_> {
    fn decode<S: Sink + Send + 'static>(
        self,
        mut sink: S,
        finish: impl Fn(&mut S, Option<NullBuffer>) -> Option<ArrayRef> + Send + 'static,
    ) -> Result<Decoder, ParquetError> {
        let mut pages = Pages::new(self.file.clone(), self.chunk)?;
        let unwanted = pages.skip_pages(self.row, &mut sink)?;
        let mut decode = move |rows| {
            let nulls = pages.read(rows, &mut sink)?;
            finish(&mut sink, nulls).ok_or_else(damaged_page)
        };
        for done in (0..unwanted).step_by(BATCH_ROWS) {
            decode(BATCH_ROWS.min(unwanted - done))?;
        }
        Ok(Box::new(decode))
    }

    fn fixed<T: ArrowPrimitiveType, const SIZE: usize>(
        self,
        data_type: &DataType,
        read: impl Fn([u8; SIZE]) -> T::Native + Send + 'static,
    ) -> Result<Decoder, ParquetError> {
        let data_type = data_type.clone();
        let sink = Fixed { read, dictionary: Vec::new(), keys: Vec::new(), values: Vec::new() };
        self.decode(sink, move |sink, nulls| {
            let values = spread(std::mem::take(&mut sink.values), nulls.as_ref());
            Some(Arc::new(PrimitiveArray::<T>::new(values.into(), nulls).with_data_type(data_type.clone())))
        })
    }
}

/// Values of `SIZE` bytes each.
struct Fixed<T, F, const SIZE: usize> {
    read: F,
    dictionary: Vec<T>,
    keys: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy, F: Fn([u8; SIZE]) -> T, const SIZE: usize> Sink for Fixed<T, F, SIZE> {
    fn set_dictionary(&mut self, plain: &Buffer, count: usize) -> Option<()> {
        self.dictionary = plain.as_chunks().0.get(..count)?.iter().map(|&bytes| (self.read)(bytes)).collect();
        Some(())
    }

    fn add_plain(&mut self, plain: &Buffer, count: usize) -> Option<usize> {
        self.values.extend(plain.as_chunks().0.get(..count)?.iter().map(|&bytes| (self.read)(bytes)));
        Some(count * SIZE)
    }

    fn add_keys(&mut self, keys: &mut Hybrid, count: usize) -> Option<()> {
        self.keys.resize(count.max(self.keys.len()), 0);
        keys.read(&mut self.keys[..count])?;
        gather(&self.dictionary, &self.keys[..count], &mut self.values)
    }
}

/// Text stays coded until a batch meets a plain page, which is what a writer turns to when its dictionary is full.
struct Text {
    words: Option<Arc<StringViewArray>>,
    most_words: usize,
    keys: Vec<u32>,
    plain: Option<Views>,
}

impl Text {
    /// The batch so far, no longer coded.
    fn views(&mut self, more: usize) -> Option<&mut Views> {
        let views = self.plain.get_or_insert_with(|| Views::with_capacity(self.keys.len() + more));
        if !self.keys.is_empty() {
            views.add_picked(self.words.as_ref()?, &std::mem::take(&mut self.keys))?;
        }
        Some(views)
    }

    fn finish(&mut self, nulls: Option<NullBuffer>) -> Option<ArrayRef> {
        match &self.words {
            Some(words) if self.plain.is_none() && (1..=self.most_words).contains(&words.views().len()) => {
                let keys = spread(std::mem::take(&mut self.keys), nulls.as_ref());
                coded::<Int32Type>(Buffer::from_vec(keys).into(), nulls, words.clone())
            }
            _ => {
                self.views(0)?;
                Some(Arc::new(self.plain.take()?.finish_spread(nulls)))
            }
        }
    }
}

impl Sink for Text {
    fn set_dictionary(&mut self, plain: &Buffer, count: usize) -> Option<()> {
        let mut words = Views::default();
        words.add_prefixed(plain, count)?;
        self.words.replace(Arc::new(words.finish_spread(None))).is_none().then_some(())
    }

    fn add_plain(&mut self, plain: &Buffer, count: usize) -> Option<usize> {
        self.views(count)?.add_prefixed(plain, count)
    }

    fn add_keys(&mut self, keys: &mut Hybrid, count: usize) -> Option<()> {
        let first = self.keys.len();
        self.keys.resize(first + count, 0);
        keys.read(&mut self.keys[first..])
    }
}
