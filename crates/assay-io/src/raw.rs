//! A run of one column's cells, as they arrived.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Decimal64Array, Int64Array, NullArray, UInt32Array};
use arrow::compute::take;
use arrow::datatypes::{DataType, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type};
use assay_model::ColumnType;

use crate::convert::{Number, from_numbers, normal_type, normalize, spell_decimal, spell_each, to_text};

/// Cells in the smallest form that still gives back their exact text.
#[derive(Clone, Debug)]
pub(crate) struct Raw {
    /// With `numbers`, each cell's digits as a signed integer. Otherwise values whose plain spelling is the text.
    pub array: ArrayRef,
    /// With `numbers`, each cell's decimal places (`UInt8`), unless all have the same.
    pub scales: Option<ArrayRef>,
    pub numbers: Option<NumberShape>,
}

/// What the plainly written numbers of a run have in common.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NumberShape {
    /// The most digits before the point.
    pub whole: u8,
    /// The most digits after it.
    pub scale: u8,
    pub decimal_comma: bool,
}

/// The digits that always fit an `i64`.
pub(crate) const SHORT_DIGITS: u8 = 18;

pub(crate) const POWERS_OF_TEN: [i64; SHORT_DIGITS as usize + 1] = {
    let mut powers = [1; SHORT_DIGITS as usize + 1];
    let mut place = 1;
    while place < powers.len() {
        powers[place] = powers[place - 1] * 10;
        place += 1;
    }
    powers
};

impl From<ArrayRef> for Raw {
    fn from(array: ArrayRef) -> Self {
        Self { array, scales: None, numbers: None }
    }
}

impl Raw {
    pub fn nulls(rows: usize) -> Self {
        Self::from(Arc::new(NullArray::new(rows)) as ArrayRef)
    }

    pub fn arrays(&self) -> impl Iterator<Item = &ArrayRef> {
        std::iter::once(&self.array).chain(&self.scales)
    }

    fn map(&self, change: impl Fn(&ArrayRef) -> ArrayRef) -> Self {
        Self { array: change(&self.array), scales: self.scales.as_ref().map(&change), numbers: self.numbers }
    }

    pub fn slice(&self, offset: usize, rows: usize) -> Self {
        self.map(|array| array.slice(offset, rows))
    }

    pub fn take(&self, rows: &UInt32Array) -> Self {
        self.map(|array| take_rows(array, rows))
    }

    /// `Utf8View`, or a dictionary of text.
    pub fn text(&self) -> ArrayRef {
        let Some(shape) = self.numbers else {
            let is_text = normal_type(self.array.data_type()) == DataType::Utf8View;
            return if is_text { normalize(&self.array) } else { to_text(&self.array) };
        };
        let (digits, scale) = (self.digits(1), self.scale_of(shape));
        let point = if shape.decimal_comma { ',' } else { '.' };
        let mut spell = |row, out: &mut String| spell_decimal(digits.value(row).into(), scale(row), point, out);
        spell_each(digits.len(), digits.nulls().cloned(), &mut spell)
    }

    /// The cells as a numeric type, if they are kept as numbers, without going through their text.
    pub fn numbers_as(&self, to: ColumnType) -> Option<ArrayRef> {
        let shape = self.numbers?;
        Some(match to {
            ColumnType::Integer if shape.scale == 0 => normalize(&self.array),
            ColumnType::Decimal { precision: precision @ ..=SHORT_DIGITS, scale }
                if shape.scale <= scale && shape.whole + scale <= precision =>
            {
                let digits = match &self.scales {
                    None => self.digits(POWERS_OF_TEN[usize::from(scale - shape.scale)]),
                    Some(scales) => {
                        let digits = self.digits(1);
                        let cells = digits.values().iter().zip(scales.as_primitive::<UInt8Type>().values());
                        let scaled = cells.map(|(digits, own)| digits * POWERS_OF_TEN[usize::from(scale - own)]);
                        Int64Array::new(scaled.collect(), digits.nulls().cloned())
                    }
                };
                let decimals: Decimal64Array = digits.reinterpret_cast();
                Arc::new(decimals.with_data_type(DataType::Decimal64(precision, scale as i8)))
            }
            ColumnType::Integer | ColumnType::Float | ColumnType::Decimal { .. } => {
                let (digits, scale) = (self.digits(1), self.scale_of(shape));
                let exact = |(row, digits): (usize, Option<i64>)| {
                    Some(Number::Exact { digits: digits?.into(), scale: scale(row) })
                };
                from_numbers(digits.iter().enumerate().map(exact), to)
            }
            _ => return None,
        })
    }

    fn digits(&self, factor: i64) -> Int64Array {
        match self.array.data_type() {
            DataType::Int8 => self.array.as_primitive::<Int8Type>().unary(|digits| i64::from(digits) * factor),
            DataType::Int16 => self.array.as_primitive::<Int16Type>().unary(|digits| i64::from(digits) * factor),
            DataType::Int32 => self.array.as_primitive::<Int32Type>().unary(|digits| i64::from(digits) * factor),
            _ => self.array.as_primitive::<Int64Type>().unary(|digits| digits * factor),
        }
    }

    fn scale_of(&self, shape: NumberShape) -> impl Fn(usize) -> u8 {
        let scales = self.scales.as_ref().map(|scales| scales.as_primitive::<UInt8Type>());
        move |row| scales.map_or(shape.scale, |scales| scales.value(row))
    }
}

pub(crate) fn take_rows(array: &ArrayRef, rows: &UInt32Array) -> ArrayRef {
    take(array, rows, None).expect("the rows lie within the batch")
}
