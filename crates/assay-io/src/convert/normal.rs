//! Arrow's many types as the few that checks work on.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Float64Array, Int32Array, new_null_array};
use arrow::compute::cast;
use arrow::datatypes::{
    ArrowPrimitiveType, DataType, Date32Type, Date64Type, Decimal64Type, Decimal128Type, Float16Type, Float32Type,
    Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, TimeUnit, TimestampMicrosecondType, UInt8Type,
};

use super::MAX_DIGITS;
use crate::dense::coded;
use crate::views::Views;

/// A compact form as its full type: `Int32` as `Int64`, `Decimal64` as `Decimal128`, a dictionary of text as
/// `Utf8View`. Other arrays are unchanged.
pub fn widen(array: &ArrayRef) -> ArrayRef {
    match array.data_type() {
        DataType::Int32 => Arc::new(array.as_primitive::<Int32Type>().unary::<_, Int64Type>(i64::from)),
        &DataType::Decimal64(precision, scale) => {
            let wide = array.as_primitive::<Decimal64Type>().unary::<_, Decimal128Type>(i128::from);
            Arc::new(wide.with_data_type(DataType::Decimal128(precision, scale)))
        }
        DataType::Dictionary(_, words) if is_text(words) => recast(array, &DataType::Utf8View),
        _ => array.clone(),
    }
}

/// The full type of what [`normalize`] makes of an array of `file_type`.
pub(crate) fn normal_type(file_type: &DataType) -> DataType {
    use DataType::*;
    match *file_type {
        Int8 | Int16 | Int32 | UInt8 | UInt16 | UInt32 => Int64,
        UInt64 => Decimal128(20, 0),
        Float16 | Float32 => Float64,
        Decimal32(precision, scale)
        | Decimal64(precision, scale)
        | Decimal128(precision, scale)
        | Decimal256(precision, scale) => match precision.saturating_add(scale.min(0).unsigned_abs()) {
            precision @ ..=MAX_DIGITS => Decimal128(precision, scale.max(0)),
            precision => Decimal256(precision, scale.max(0)),
        },
        Date64 => Date32,
        Timestamp(..) => Timestamp(TimeUnit::Microsecond, None),
        Null | Utf8 | LargeUtf8 => Utf8View,
        Dictionary(_, ref values) => normal_type(values),
        RunEndEncoded(_, ref values) => normal_type(values.data_type()),
        _ => file_type.clone(),
    }
}

/// `array` in its normal type, or in a compact form of that.
pub(crate) fn normalize(array: &ArrayRef) -> ArrayRef {
    use DataType::*;
    match array.data_type() {
        Int32 | Decimal64(_, 0..) | Timestamp(TimeUnit::Microsecond, None) => array.clone(),
        Int8 => Arc::new(array.as_primitive::<Int8Type>().unary::<_, Int32Type>(i32::from)),
        Int16 => Arc::new(array.as_primitive::<Int16Type>().unary::<_, Int32Type>(i32::from)),
        UInt8 | UInt16 => recast(array, &Int32),
        Float16 => Arc::new(array.as_primitive::<Float16Type>().unary::<_, Float64Type>(widen_half)),
        Float32 => Arc::new(array.as_primitive::<Float32Type>().unary::<_, Float64Type>(widen_single)),
        Float64 => one_zero_and_nan(array),
        Date64 => {
            let days = |millis: i64| millis.div_euclid(86_400_000).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            Arc::new(array.as_primitive::<Date64Type>().unary::<_, Date32Type>(days))
        }
        Timestamp(unit, _) => {
            let ticks = recast(array, &Int64);
            let ticks = ticks.as_primitive::<Int64Type>();
            Arc::new(match unit {
                TimeUnit::Second => ticks.unary::<_, TimestampMicrosecondType>(|s| s.saturating_mul(1_000_000)),
                TimeUnit::Millisecond => ticks.unary(|millis| millis.saturating_mul(1000)),
                TimeUnit::Microsecond => ticks.reinterpret_cast(),
                TimeUnit::Nanosecond => ticks.unary(|nanos| nanos.div_euclid(1000)),
            })
        }
        Utf8 => Arc::new(Views::of(array.as_string())),
        Null => new_null_array(&Utf8View, array.len()),
        Dictionary(keys, words) => {
            let values = array.as_any_dictionary().values();
            let is_compact = matches!(**words, Utf8 | Utf8View) && values.null_count() == 0;
            match **keys {
                Int32 if is_compact => array.clone(),
                UInt8 if is_compact => {
                    let keys: Int32Array = array.as_dictionary::<UInt8Type>().keys().unary(i32::from);
                    let (_, keys, nulls) = keys.into_parts();
                    coded::<Int32Type>(keys, nulls, values.clone()).unwrap_or_else(|| recast(array, &Utf8View))
                }
                _ => normalize(&recast(array, words)),
            }
        }
        RunEndEncoded(_, values) => normalize(&recast(array, values.data_type())),
        other => recast(array, &normal_type(other)),
    }
}

/// A cast that Arrow supports for every value of the type.
fn recast(array: &ArrayRef, to: &DataType) -> ArrayRef {
    if array.data_type() == to { array.clone() } else { cast(array, to).unwrap_or_else(|_| array.clone()) }
}

fn is_text(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View)
}

/// One zero and one NaN, so that equal floats have equal bits.
#[inline]
pub fn canonical(value: f64) -> f64 {
    if value.is_nan() { f64::NAN } else { value + 0.0 }
}

fn one_zero_and_nan(array: &ArrayRef) -> ArrayRef {
    let floats: &Float64Array = array.as_primitive();
    let any_odd =
        floats.values().iter().fold(false, |odd, &value| odd | (canonical(value).to_bits() != value.to_bits()));
    if any_odd { Arc::new(floats.unary::<_, Float64Type>(canonical)) } else { array.clone() }
}

/// By its shortest spelling, so that a stored 0.1 equals the literal 0.1.
fn widen_single(value: f32) -> f64 {
    let is_small_integer = value.abs() < 16_777_216.0 && value as i32 as f32 == value;
    if is_small_integer || !value.is_finite() {
        return canonical(value.into());
    }
    ryu::Buffer::new().format_finite(value).parse().unwrap_or(value.into())
}

type Half = <Float16Type as ArrowPrimitiveType>::Native;

fn widen_half(value: Half) -> f64 {
    let exact = value.to_f64();
    if !exact.is_finite() || exact.fract() == 0.0 {
        return canonical(exact);
    }
    let mut spellings = (0..5).filter_map(|places| format!("{exact:.places$e}").parse().ok());
    spellings.find(|&short| Half::from_f64(short) == value).unwrap_or(exact)
}
