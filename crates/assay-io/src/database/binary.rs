//! PostgreSQL's binary values, as Arrow.

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, PrimitiveArray};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{
    ArrowPrimitiveType, DataType, Date32Type, Decimal64Type, Decimal128Type, Float32Type, Float64Type, Int16Type,
    Int32Type, Int64Type, TimestampMicrosecondType,
};

use crate::convert::MICROS_PER_DAY;
use crate::raw::SHORT_DIGITS;
use crate::text::Span;

/// PostgreSQL counts from 2000.
const EPOCH_DAYS: i32 = 10_957;

/// `None` if a value is none of `data_type`. The infinite dates and times are the least and the greatest.
pub(super) fn decode(data_type: &DataType, bytes: &[u8], cells: &[Span]) -> Option<ArrayRef> {
    let column = Column { bytes, cells };
    match *data_type {
        DataType::Boolean => {
            let values = cells.iter().map(|cell| (!cell.is_null()).then(|| cell.of(bytes) != [0]));
            Some(Arc::new(values.collect::<BooleanArray>()))
        }
        DataType::Int16 => column.read::<Int16Type>(data_type, |it| it.try_into().ok().map(i16::from_be_bytes)),
        DataType::Int32 => column.read::<Int32Type>(data_type, |it| it.try_into().ok().map(i32::from_be_bytes)),
        DataType::Int64 => column.read::<Int64Type>(data_type, |it| it.try_into().ok().map(i64::from_be_bytes)),
        DataType::Float32 => column.read::<Float32Type>(data_type, |it| it.try_into().ok().map(f32::from_be_bytes)),
        DataType::Float64 => column.read::<Float64Type>(data_type, |it| it.try_into().ok().map(f64::from_be_bytes)),
        DataType::Date32 => column.read::<Date32Type>(data_type, |it| match i32::from_be_bytes(it.try_into().ok()?) {
            infinite @ (i32::MIN | i32::MAX) => Some(infinite),
            days => days.checked_add(EPOCH_DAYS),
        }),
        DataType::Timestamp(..) => {
            column.read::<TimestampMicrosecondType>(data_type, |it| match i64::from_be_bytes(it.try_into().ok()?) {
                infinite @ (i64::MIN | i64::MAX) => Some(infinite),
                micros => micros.checked_add(i64::from(EPOCH_DAYS) * MICROS_PER_DAY),
            })
        }
        DataType::Decimal128(precision @ ..=SHORT_DIGITS, scale) => column
            .read::<Decimal64Type>(&DataType::Decimal64(precision, scale), |it| numeric(it, scale)?.try_into().ok()),
        DataType::Decimal128(_, scale) => column.read::<Decimal128Type>(data_type, |it| numeric(it, scale)),
        _ => None,
    }
}

struct Column<'a> {
    bytes: &'a [u8],
    cells: &'a [Span],
}

impl Column<'_> {
    fn read<T: ArrowPrimitiveType>(
        &self,
        data_type: &DataType,
        value: impl Fn(&[u8]) -> Option<T::Native>,
    ) -> Option<ArrayRef> {
        let mut values = Vec::with_capacity(self.cells.len());
        for cell in self.cells {
            values.push(if cell.is_null() { T::Native::default() } else { value(cell.of(self.bytes))? });
        }
        let has_nulls = self.cells.iter().any(|cell| cell.is_null());
        let nulls = has_nulls.then(|| self.cells.iter().map(|cell| !cell.is_null()).collect::<NullBuffer>());
        Some(Arc::new(PrimitiveArray::<T>::new(values.into(), nulls).with_data_type(data_type.clone())))
    }
}

/// A numeric's digits at `scale`. It comes as a count, the first digit's weight, a sign, a scale, and digits to base
/// 10,000.
fn numeric(bytes: &[u8], scale: i8) -> Option<i128> {
    let ([_, weight, sign, _], digits) = bytes.as_chunks::<2>().0.split_first_chunk()?;
    let sign = match u16::from_be_bytes(*sign) {
        0 => 1,
        0x4000 => -1,
        _ => return None,
    };
    let (mut power, mut sum) = (i32::from(i16::from_be_bytes(*weight)) * 4 + i32::from(scale), 0_u128);
    for digit in digits.iter().map(|digit| u16::from_be_bytes(*digit)) {
        let worth = match power {
            0.. => 10_u128.checked_pow(power.unsigned_abs())?.checked_mul(digit.into())?,
            _ => 10_u16
                .checked_pow(power.unsigned_abs())
                .filter(|unit| digit % unit == 0)
                .map(|unit| digit / unit)?
                .into(),
        };
        (power, sum) = (power - 4, sum.checked_add(worth)?);
    }
    Some(sign * i128::try_from(sum).ok()?)
}
