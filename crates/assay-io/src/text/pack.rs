//! Packs a column's cells, as they are parsed, into the smallest form that keeps their exact text.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanBufferBuilder, Date32Array, StringArray};
use arrow::buffer::{Buffer, NullBuffer, OffsetBuffer};
use arrow::datatypes::UInt8Type;

use super::coder::Coder;
use super::groups::{self, GROUP, UNREAD};
use super::numbers::Numbers;
use super::{PADDING, plain};
use crate::convert::widen;
use crate::dense::coded;
use crate::raw::Raw;
use crate::vector::vectorized;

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
    Numbers(Numbers),
    Dates(Vec<i32>),
    Coded(Coder, Vec<u8>),
    Text { ends: Vec<i32>, bytes: Vec<u8> },
}

impl Packer {
    pub fn new(decimal_comma: bool) -> Self {
        Self { form: Form::Nulls, rows: 0, null_rows: Vec::new(), point: if decimal_comma { b',' } else { b'.' } }
    }

    /// Adds `cells`, which are valid UTF-8 in `text`. [`PADDING`] bytes follow the last of them.
    pub fn push(&mut self, text: &[u8], mut cells: &[Span]) {
        while !cells.is_empty() {
            let group = &cells[..cells.len().min(GROUP)];
            let packed = self.push_while_they_fit(text, group);
            self.rows += packed;
            cells = &cells[packed..];
            if let Some(&misfit) = group.get(packed) {
                self.change_form(text, misfit);
            }
        }
    }

    /// Makes room for `factor` times as many cells as there are, so that they aren't moved as they grow.
    pub fn reserve(&mut self, factor: usize) {
        fn grow<T>(values: &mut Vec<T>, factor: usize) {
            values.reserve_exact(values.len() * factor);
        }
        match &mut self.form {
            Form::Nulls => {}
            Form::Numbers(Numbers { digits: values, .. }) | Form::Dates(values) => grow(values, factor),
            Form::Coded(_, codes) => grow(codes, factor),
            Form::Text { ends, bytes } => {
                grow(ends, factor);
                grow(bytes, factor);
            }
        }
    }

    fn push_while_they_fit(&mut self, text: &[u8], cells: &[Span]) -> usize {
        let mut run = Run { cells, first: self.rows, null_rows: &mut self.null_rows };
        match &mut self.form {
            Form::Nulls => run.fill(&mut Vec::new(), |_, _| None::<()>),
            Form::Numbers(numbers) => numbers.push(text, cells, &mut self.null_rows),
            Form::Dates(days) => {
                let read = &mut [0; GROUP][..cells.len()];
                if groups::dates(text, cells, read) {
                    days.extend_from_slice(read);
                    return cells.len();
                }
                run.fill(days, |place, cell| {
                    Some(read[place]).filter(|&day| day != UNREAD).or_else(|| plain::date(text, cell))
                })
            }
            Form::Coded(coder, codes) => vectorized(
                #[inline(always)]
                || {
                    run.fill(
                        codes,
                        #[inline(always)]
                        |_, cell| coder.code(text, cell),
                    )
                },
            ),
            Form::Text { ends, bytes } => {
                vectorized(
                    #[inline(always)]
                    || run.copy(text, ends, bytes),
                );
                cells.len()
            }
        }
    }

    fn change_form(&mut self, text: &[u8], misfit: Span) {
        let rows = self.rows;
        let form = match self.form {
            Form::Nulls => {
                self.form = if let Some((_, scale)) = plain::number(text, misfit, self.point) {
                    Form::Numbers(Numbers::new(vec![0; rows], scale, self.point))
                } else if plain::date(text, misfit).is_some() {
                    Form::Dates(vec![0; rows])
                } else {
                    Form::Coded(Coder::new(), vec![0; rows])
                };
                return;
            }
            Form::Numbers(_) | Form::Dates(_) => Form::Coded(Coder::new(), Vec::new()),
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
            Form::Numbers(numbers) => return numbers.finish(nulls),
            Form::Dates(days) => Arc::new(Date32Array::new(days.into(), nulls)),
            Form::Coded(coder, codes) => {
                let words = coder.words.iter().map(|word| String::from_utf8_lossy(word));
                let words = Arc::new(StringArray::from_iter_values(words));
                coded::<UInt8Type>(codes.into(), nulls, words).expect("each code has its word")
            }
            Form::Text { ends, bytes } => {
                Arc::new(StringArray::new(OffsetBuffer::new(ends.into()), Buffer::from_vec(bytes), nulls))
            }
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

    #[inline(always)]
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
