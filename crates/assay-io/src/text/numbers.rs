//! A run of plainly written numbers, kept as their digits.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int8Array, Int16Array, Int32Array, Int64Array, UInt8Array};
use arrow::buffer::NullBuffer;

use super::groups::{self, UNREAD};
use super::{Span, plain};
use crate::raw::{NumberShape, Raw};
use crate::vector::vectorized;

pub(super) struct Numbers {
    /// Each cell's digits, if they fit; else 0.
    pub digits: Vec<i32>,
    /// Each cell's digits where they don't fit `digits`, else 0. It stops at the last such cell.
    long_digits: Vec<i64>,
    /// The decimal places of the first number.
    usual_scale: u8,
    /// Each cell's decimal places. It stops at the last cell that differs from the usual.
    scales: Vec<u8>,
    point: u8,
}

impl Numbers {
    /// `digits` stands for the NULLs before the first number.
    pub fn new(digits: Vec<i32>, usual_scale: u8, point: u8) -> Self {
        Self { digits, long_digits: Vec::new(), usual_scale, scales: Vec::new(), point }
    }

    /// Adds a group of cells, as far as the first that is neither NULL nor a plain number. Gives the count added.
    pub fn push(&mut self, text: &[u8], cells: &[Span], null_rows: &mut Vec<u32>) -> usize {
        let first = self.digits.len();
        self.digits.resize(first + cells.len(), 0);
        if groups::numbers(text, cells, self.usual_scale, self.point, &mut self.digits[first..]) {
            return self.digits.len() - first;
        }
        for ((row, short), &cell) in (first..).zip(&mut self.digits[first..]).zip(cells) {
            if *short != UNREAD {
                continue;
            }
            *short = 0;
            if cell.is_null() {
                null_rows.push(row as u32);
                continue;
            }
            let Some((digits, scale)) = plain::number(text, cell, self.point) else {
                self.digits.truncate(row);
                break;
            };
            match i32::try_from(digits) {
                Ok(digits) => *short = digits,
                Err(_) => set_last(&mut self.long_digits, row, digits, 0),
            }
            if scale != self.usual_scale {
                set_last(&mut self.scales, row, scale, self.usual_scale);
            }
        }
        self.digits.len() - first
    }

    pub fn finish(self, nulls: Option<NullBuffer>) -> Raw {
        let Self { digits, mut long_digits, usual_scale, mut scales, point } = self;
        let size = |row: usize| {
            long_digits.get(row).map_or(0, |long| long.unsigned_abs()) + u64::from(digits[row].unsigned_abs())
        };
        let whole_digits =
            |size: u64, scale: u8| size.checked_ilog10().map_or(0, |log| log as u8 + 1).saturating_sub(scale);
        let largest = vectorized(
            #[inline(always)]
            || {
                long_digits
                    .iter()
                    .fold(largest_short(&digits).into(), |largest: u64, long| largest.max(long.unsigned_abs()))
            },
        );
        let (whole, scale) = if scales.is_empty() {
            (whole_digits(largest, usual_scale), usual_scale)
        } else {
            scales.resize(digits.len(), usual_scale);
            let each = scales.iter().enumerate().map(|(row, &scale)| (whole_digits(size(row), scale), scale));
            each.fold((0, 0), |most, own| (own.0.max(most.0), own.1.max(most.1)))
        };
        let array: ArrayRef = match largest {
            ..0x80 => Arc::new(Int8Array::new(digits.iter().map(|&digits| digits as i8).collect(), nulls)),
            0x80..0x8000 => Arc::new(Int16Array::new(digits.iter().map(|&digits| digits as i16).collect(), nulls)),
            _ if long_digits.is_empty() => Arc::new(Int32Array::new(digits.into(), nulls)),
            _ => {
                long_digits.resize(digits.len(), 0);
                let both = long_digits.iter().zip(&digits).map(|(long, &short)| long + i64::from(short));
                Arc::new(Int64Array::new(both.collect(), nulls))
            }
        };
        let scales = (!scales.is_empty()).then(|| Arc::new(UInt8Array::from(scales.to_vec())) as ArrayRef);
        Raw { array, scales, numbers: Some(NumberShape { whole, scale, decimal_comma: point == b',' }) }
    }
}

#[inline(always)]
fn largest_short(digits: &[i32]) -> u32 {
    digits.iter().fold(0, |largest, digits| largest.max(digits.unsigned_abs()))
}

fn set_last<T: Copy>(values: &mut Vec<T>, row: usize, value: T, usual: T) {
    values.resize(row, usual);
    values.push(value);
}
