//! Packs a column's cells, as they are parsed, into the smallest form that keeps their exact text.

use std::sync::Arc;

use arrow::array::{
    ArrayRef, AsArray, BooleanBufferBuilder, Date32Array, DictionaryArray, Int8Array, Int16Array, Int32Array,
    Int64Array, StringArray, UInt8Array,
};
use arrow::buffer::{Buffer, NullBuffer, OffsetBuffer};

use super::coder::Coder;
use super::{PADDING, plain};
use crate::convert::widen;
use crate::raw::{NumberShape, Raw};

/// A cell's place in some text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub length: u32,
}

impl Span {
    pub const NULL: Self = Self { start: 0, length: u32::MAX };

    /// Adds `cell` to the end of `text`.
    pub fn append(text: &mut Vec<u8>, cell: &str) -> Self {
        let span = Self { start: text.len() as u32, length: cell.len() as u32 };
        text.extend_from_slice(cell.as_bytes());
        span
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.length == u32::MAX
    }

    #[inline(always)]
    pub fn of(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..][..self.length as usize]
    }
}

pub(crate) struct Packer {
    form: Form,
    rows: usize,
    null_rows: Vec<u32>,
    point: u8,
}

/// A column takes the first form that suits its first value, and moves to a later one when a cell doesn't fit.
enum Form {
    Nulls,
    /// `scales_seen` has a bit for each count of decimal places.
    Numbers {
        digits: Vec<i64>,
        scales: Vec<u8>,
        scales_seen: u32,
    },
    Dates(Vec<i32>),
    Coded(Coder, Vec<u8>),
    Text {
        ends: Vec<i32>,
        bytes: Vec<u8>,
    },
}

impl Packer {
    pub fn new(decimal_comma: bool) -> Self {
        Self { form: Form::Nulls, rows: 0, null_rows: Vec::new(), point: if decimal_comma { b',' } else { b'.' } }
    }

    /// Adds `cells`, which are valid UTF-8 in `text`. [`PADDING`] bytes follow the last of them.
    pub fn push(&mut self, text: &[u8], mut cells: &[Span]) {
        loop {
            let packed = self.push_while_they_fit(text, cells);
            self.rows += packed;
            cells = &cells[packed..];
            let Some(&misfit) = cells.first() else { return };
            self.change_form(text, misfit);
        }
    }

    fn push_while_they_fit(&mut self, text: &[u8], cells: &[Span]) -> usize {
        let (first, point) = (self.rows, self.point);
        let mut run = Run { cells, first, null_rows: &mut self.null_rows };
        match &mut self.form {
            Form::Nulls => run.fill(&mut Vec::new(), |_, _| None::<()>),
            Form::Numbers { digits, scales, scales_seen } => {
                scales.resize(first + cells.len(), 0);
                let (scales, mut seen) = (&mut scales[first..], *scales_seen);
                let packed = run.fill(digits, |place, cell| {
                    let (digits, scale) = plain::number(text, cell, point)?;
                    scales[place] = scale;
                    seen |= 1 << scale;
                    Some(digits)
                });
                *scales_seen = seen;
                packed
            }
            Form::Dates(days) => run.fill(days, |_, cell| plain::date(text, cell)),
            Form::Coded(coder, codes) => run.fill(codes, |_, cell| coder.code(text, cell)),
            Form::Text { ends, bytes } => {
                run.copy(text, ends, bytes);
                cells.len()
            }
        }
    }

    fn change_form(&mut self, text: &[u8], misfit: Span) {
        let rows = self.rows;
        let form = match self.form {
            Form::Nulls => {
                self.form = if plain::number(text, misfit, self.point).is_some() {
                    Form::Numbers { digits: vec![0; rows], scales: vec![0; rows], scales_seen: 0 }
                } else if plain::date(text, misfit).is_some() {
                    Form::Dates(vec![0; rows])
                } else {
                    Form::Coded(Coder::new(), vec![0; rows])
                };
                return;
            }
            Form::Numbers { .. } | Form::Dates(_) => Form::Coded(Coder::new(), Vec::new()),
            Form::Coded(..) | Form::Text { .. } => Form::Text { ends: vec![0], bytes: Vec::new() },
        };
        let fresh = Self { form, rows: 0, null_rows: Vec::new(), point: self.point };
        let earlier = widen(&std::mem::replace(self, fresh).finish().text());
        let mut text = Vec::new();
        let cells =
            earlier.as_string_view().iter().map(|cell| cell.map_or(Span::NULL, |cell| Span::append(&mut text, cell)));
        let cells: Vec<_> = cells.collect();
        text.resize(text.len() + PADDING, 0);
        self.push(&text, &cells);
    }

    pub fn finish(self) -> Raw {
        let nulls = (!self.null_rows.is_empty()).then(|| {
            let mut valid = BooleanBufferBuilder::new(self.rows);
            valid.append_n(self.rows, true);
            self.null_rows.iter().for_each(|&row| valid.set_bit(row as usize, false));
            NullBuffer::new(valid.finish())
        });
        let array: ArrayRef = match self.form {
            Form::Nulls => return Raw::nulls(self.rows),
            Form::Numbers { digits, scales, scales_seen } => {
                return numbers(&digits, &scales[..self.rows], scales_seen, nulls, self.point == b',');
            }
            Form::Dates(days) => Arc::new(Date32Array::new(days.to_vec().into(), nulls)),
            Form::Coded(coder, codes) => {
                let words = coder.words.iter().map(|word| String::from_utf8_lossy(word));
                let codes = UInt8Array::new(codes.to_vec().into(), nulls);
                Arc::new(DictionaryArray::new(codes, Arc::new(StringArray::from_iter_values(words))))
            }
            Form::Text { ends, bytes } => Arc::new(StringArray::new(
                OffsetBuffer::new(ends.to_vec().into()),
                Buffer::from_vec(bytes.to_vec()),
                nulls,
            )),
        };
        array.into()
    }
}

/// Cells on their way into a form.
struct Run<'a> {
    cells: &'a [Span],
    first: usize,
    null_rows: &'a mut Vec<u32>,
}

impl Run<'_> {
    /// Adds what `read` makes of each cell, until it makes nothing. Gives the count added.
    #[inline(always)]
    fn fill<T: Copy + Default>(
        &mut self,
        values: &mut Vec<T>,
        mut read: impl FnMut(usize, Span) -> Option<T>,
    ) -> usize {
        values.resize(self.first + self.cells.len(), T::default());
        for (place, (value, &cell)) in values[self.first..].iter_mut().zip(self.cells).enumerate() {
            if cell.is_null() {
                self.null_rows.push((self.first + place) as u32);
            } else if let Some(read) = read(place, cell) {
                *value = read;
            } else {
                values.truncate(self.first + place);
                return place;
            }
        }
        self.cells.len()
    }

    fn copy(&mut self, text: &[u8], ends: &mut Vec<i32>, bytes: &mut Vec<u8>) {
        // A copy of a fixed size needs no call and no branch on the length; the next cell overwrites the excess.
        const STRIDE: usize = 64;
        let mut end = bytes.len();
        let added: usize = self.cells.iter().map(|cell| if cell.is_null() { 0 } else { cell.length as usize }).sum();
        bytes.resize(end + added + STRIDE, 0);
        ends.extend(self.cells.iter().enumerate().map(|(place, cell)| {
            match cell.length as usize {
                length @ ..=STRIDE => {
                    bytes[end..end + STRIDE].copy_from_slice(&text[cell.start as usize..][..STRIDE]);
                    end += length;
                }
                _ if cell.is_null() => self.null_rows.push((self.first + place) as u32),
                length => {
                    bytes[end..end + length].copy_from_slice(cell.of(text));
                    end += length;
                }
            }
            end as i32
        }));
        bytes.truncate(end);
    }
}

fn numbers(digits: &[i64], scales: &[u8], scales_seen: u32, nulls: Option<NullBuffer>, decimal_comma: bool) -> Raw {
    let whole_digits =
        |size: u64, scale: u8| size.checked_ilog10().map_or(0, |log| log as u8 + 1).saturating_sub(scale);
    let largest = digits.iter().map(|digits| digits.unsigned_abs()).max().unwrap_or(0);
    let scale = scales_seen.checked_ilog2().unwrap_or(0) as u8;
    let (whole, scales) = if scales_seen.count_ones() <= 1 {
        (whole_digits(largest, scale), None)
    } else {
        let each = digits.iter().zip(scales).map(|(digits, &scale)| whole_digits(digits.unsigned_abs(), scale));
        (each.max().unwrap_or(0), Some(Arc::new(UInt8Array::from(scales.to_vec())) as ArrayRef))
    };
    let array: ArrayRef = match largest {
        ..0x80 => Arc::new(Int8Array::new(digits.iter().map(|&digits| digits as i8).collect(), nulls)),
        0x80..0x8000 => Arc::new(Int16Array::new(digits.iter().map(|&digits| digits as i16).collect(), nulls)),
        0x8000..0x8000_0000 => Arc::new(Int32Array::new(digits.iter().map(|&digits| digits as i32).collect(), nulls)),
        _ => Arc::new(Int64Array::new(digits.to_vec().into(), nulls)),
    };
    Raw { array, scales, numbers: Some(NumberShape { whole, scale, decimal_comma }) }
}
