//! Single numbers, compared by value whatever their types.

use std::cmp::Ordering;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::datatypes::{DataType, Decimal128Type, Decimal256Type, Float64Type, Int64Type};
pub(crate) use assay_io::convert::canonical;
use assay_io::convert::{Number, parse_number};
use datafusion::common::ScalarValue;

/// Floats below this size hold every integer.
pub(crate) const EXACT_FLOATS: f64 = (1u64 << 53) as f64;

pub(crate) fn power_of_ten(exponent: u8) -> Option<i128> {
    10i128.checked_pow(exponent.into())
}

/// NaN equals itself and follows every other number. A float equals the decimal that it is nearest to.
pub(crate) fn order(left: Number, right: Number) -> Ordering {
    match (left, right) {
        (Number::Exact { digits: a, scale: a_scale }, Number::Exact { digits: b, scale: b_scale }) => {
            if a_scale > b_scale {
                return order(right, left).reverse();
            }
            match power_of_ten(b_scale - a_scale).and_then(|factor| a.checked_mul(factor)) {
                Some(a) => a.cmp(&b),
                None if a == 0 => 0.cmp(&b),
                None => a.cmp(&0),
            }
        }
        (Number::Float(_), Number::Exact { .. }) => order(right, left).reverse(),
        (_, Number::Float(float)) => match canonical(left.to_f64()).total_cmp(&canonical(float)) {
            // Neighbouring integers share a float up here.
            Ordering::Equal if matches!(left, Number::Exact { .. }) && float.abs() >= EXACT_FLOATS => {
                order(left, Number::Exact { digits: float as i128, scale: 0 })
            }
            ordering => ordering,
        },
    }
}

/// One spelling for each value: no exponent, no trailing zeros.
pub(crate) fn spell(number: Number) -> String {
    match number {
        Number::Float(value) if value.is_finite() && value.abs() >= EXACT_FLOATS => format!("{value:.0}"),
        Number::Float(value) => canonical(value).to_string(),
        Number::Exact { digits, scale: 0 } => digits.to_string(),
        Number::Exact { digits, scale } => {
            let places = usize::from(scale);
            let padded = format!("{:0width$}", digits.unsigned_abs(), width = places + 1);
            let (whole, fraction) = padded.split_at(padded.len() - places);
            let (sign, fraction) = (if digits < 0 { "-" } else { "" }, fraction.trim_end_matches('0'));
            if fraction.is_empty() { format!("{sign}{whole}") } else { format!("{sign}{whole}.{fraction}") }
        }
    }
}

pub(crate) fn count_digits(digits: i128) -> u8 {
    digits.unsigned_abs().checked_ilog10().map_or(1, |log| log as u8 + 1)
}

pub(crate) fn to_scalar(number: Number) -> ScalarValue {
    match number {
        Number::Exact { digits, scale: 0 } if let Ok(integer) = i64::try_from(digits) => integer.into(),
        Number::Exact { digits, scale } if count_digits(digits).max(scale) <= 38 => {
            ScalarValue::Decimal128(Some(digits), count_digits(digits).max(scale), scale as i8)
        }
        other => canonical(other.to_f64()).into(),
    }
}

pub(crate) fn from_scalar(value: &ScalarValue) -> Option<Number> {
    let is_number = value.data_type().is_numeric() && !value.is_null();
    is_number.then(|| reader(&value.to_array().ok()?, false)(0))?
}

/// Reads the numbers of an array of numbers or text, at rows that aren't NULL. Text that is no number gives `None`.
pub(crate) fn reader(array: &ArrayRef, decimal_comma: bool) -> Box<dyn Fn(usize) -> Option<Number> + '_> {
    match *array.data_type() {
        DataType::Int64 => {
            let values = array.as_primitive::<Int64Type>();
            Box::new(|row| Some(Number::Exact { digits: values.value(row).into(), scale: 0 }))
        }
        DataType::Float64 => {
            let values = array.as_primitive::<Float64Type>();
            Box::new(|row| Some(Number::Float(values.value(row))))
        }
        DataType::Decimal128(_, scale) => {
            let values = array.as_primitive::<Decimal128Type>();
            Box::new(move |row| Some(Number::Exact { digits: values.value(row), scale: scale as u8 }))
        }
        DataType::Decimal256(_, scale) => {
            let values = array.as_primitive::<Decimal256Type>();
            Box::new(move |row| match values.value(row).to_i128() {
                Some(digits) => Some(Number::Exact { digits, scale: scale as u8 }),
                None => parse_number(values.value_as_string(row).trim_end_matches('0').trim_end_matches('.'), false)
                    .filter(|_| scale > 0)
                    .or_else(|| values.value_as_string(row).parse().ok().map(Number::Float)),
            })
        }
        DataType::Utf8View => {
            let values = array.as_string_view();
            Box::new(move |row| parse_number(values.value(row), decimal_comma))
        }
        _ => Box::new(|_| None),
    }
}
