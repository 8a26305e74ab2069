//! What a declared type does to an array.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, Date32Array, Decimal128Array, Float64Array, Int64Array, StringViewArray,
    TimestampMicrosecondArray, new_null_array,
};
use arrow::compute::{cast, take};
use arrow::datatypes::{DataType, Date32Type, Decimal128Type, Int64Type, TimeUnit, TimestampMicrosecondType};
use assay_model::ColumnType;

use super::{MICROS_PER_DAY, Number, normalize, parse_date, parse_number, parse_timestamp, to_text, widen};

/// The Arrow type that holds a declared type.
pub fn data_type(declared: ColumnType) -> DataType {
    match declared {
        ColumnType::Integer => DataType::Int64,
        ColumnType::Float => DataType::Float64,
        ColumnType::Decimal { precision, scale } => DataType::Decimal128(precision, scale as i8),
        ColumnType::Boolean => DataType::Boolean,
        ColumnType::Date => DataType::Date32,
        ColumnType::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, None),
        ColumnType::String => DataType::Utf8View,
    }
}

/// A column's type as a project would declare it, where it can.
pub fn type_name(found: &DataType) -> String {
    use ColumnType::{Boolean, Date, Float, Integer, String, Timestamp};
    if let DataType::Decimal128(precision, scale) | DataType::Decimal256(precision, scale) = found {
        return format!("decimal({precision},{scale})");
    }
    let plain = [Integer, Float, Boolean, Date, Timestamp, String].into_iter().find(|&it| data_type(it) == *found);
    plain.map_or_else(|| found.to_string(), |plain| plain.to_string())
}

/// Reads `true`, `t`, `yes`, `y` and `1`, and their opposites, in any letter case.
pub fn parse_boolean(text: &str) -> Option<bool> {
    let is_any = |words: [&str; 5]| words.iter().any(|word| text.trim().eq_ignore_ascii_case(word));
    if is_any(["true", "t", "yes", "y", "1"]) {
        Some(true)
    } else {
        is_any(["false", "f", "no", "n", "0"]).then_some(false)
    }
}

/// Reads only the spellings that can't be anything but a boolean.
pub(crate) fn parse_strict_boolean(text: &str) -> Option<bool> {
    if text.eq_ignore_ascii_case("true") { Some(true) } else { text.eq_ignore_ascii_case("false").then_some(false) }
}

/// `array` as the full Arrow type of `to`, with NULL wherever a value isn't exactly a value of that type: 1.5 is no
/// integer, and 1.005 no `decimal(5,2)`. `format` reads text and integers; `decimal_comma` reads text alone.
pub fn convert(array: &ArrayRef, to: ColumnType, format: Option<&str>, decimal_comma: bool) -> ArrayRef {
    if let Some(strings) = array.as_string_opt::<i32>().filter(|_| to != ColumnType::String) {
        return from_text(strings.iter(), to, format, decimal_comma);
    }
    if let Some(coded) = array.as_any_dictionary_opt().filter(|coded| coded.values().len() < array.len())
        && let Ok(converted) = take(&convert(coded.values(), to, format, decimal_comma), coded.keys(), None)
    {
        return converted;
    }
    let values = widen(&normalize(array));
    let is_number = matches!(to, ColumnType::Integer | ColumnType::Float | ColumnType::Decimal { .. });
    match (values.data_type(), to) {
        (DataType::Date32, ColumnType::Date) => {
            Arc::new(values.as_primitive::<Date32Type>().unary_opt::<_, Date32Type>(|days| in_calendar(days.into())))
        }
        (DataType::Date32, ColumnType::Timestamp) => {
            let midnight = |days: i32| in_calendar(days.into()).map(|days| i64::from(days) * MICROS_PER_DAY);
            Arc::new(values.as_primitive::<Date32Type>().unary_opt::<_, TimestampMicrosecondType>(midnight))
        }
        (DataType::Timestamp(..), ColumnType::Date) => {
            let date = |micros: i64| in_calendar(micros / MICROS_PER_DAY).filter(|_| micros % MICROS_PER_DAY == 0);
            Arc::new(values.as_primitive::<TimestampMicrosecondType>().unary_opt::<_, Date32Type>(date))
        }
        (DataType::Timestamp(..), ColumnType::Timestamp) => {
            let kept = |micros: i64| in_calendar(micros.div_euclid(MICROS_PER_DAY)).map(|_| micros);
            Arc::new(values.as_primitive::<TimestampMicrosecondType>().unary_opt::<_, TimestampMicrosecondType>(kept))
        }
        (found, _) if *found == data_type(to) => values,
        (DataType::Utf8View, _) => from_text(values.as_string_view().iter(), to, format, decimal_comma),
        (DataType::Binary | DataType::LargeBinary | DataType::BinaryView, _) => match cast(&values, &DataType::Utf8) {
            Ok(text) => convert(&text, to, format, decimal_comma),
            Err(_) => new_null_array(&data_type(to), values.len()),
        },
        (DataType::Int64, _) if is_number => {
            let exact = |digits: i64| Number::Exact { digits: digits.into(), scale: 0 };
            from_numbers(values.as_primitive::<Int64Type>().iter().map(|value| value.map(exact)), to)
        }
        (&DataType::Decimal128(_, scale), _) if is_number => {
            let exact = |digits| Number::Exact { digits, scale: scale as u8 };
            from_numbers(values.as_primitive::<Decimal128Type>().iter().map(|value| value.map(exact)), to)
        }
        _ => from_text(to_text(array).as_string_view().iter(), to, format, false),
    }
}

/// The day, if it lies in the years 1 to 9999.
fn in_calendar(days: i64) -> Option<i32> {
    (-719_162..=2_932_896).contains(&days).then_some(days as i32)
}

fn from_text<'a>(
    texts: impl Iterator<Item = Option<&'a str>>,
    to: ColumnType,
    format: Option<&str>,
    decimal_comma: bool,
) -> ArrayRef {
    match to {
        ColumnType::String => Arc::new(texts.collect::<StringViewArray>()),
        ColumnType::Boolean => {
            Arc::new(texts.map(|text| parse_boolean(text?)).collect::<Vec<_>>().into_iter().collect::<BooleanArray>())
        }
        ColumnType::Date => Arc::new(texts.map(|text| parse_date(text?, format)).collect::<Date32Array>()),
        ColumnType::Timestamp => {
            Arc::new(texts.map(|text| parse_timestamp(text?, format)).collect::<TimestampMicrosecondArray>())
        }
        _ => from_numbers(texts.map(|text| parse_number(text?, decimal_comma)), to),
    }
}

/// Numbers as an integer or decimal type, or else as floats.
pub(crate) fn from_numbers(numbers: impl Iterator<Item = Option<Number>>, to: ColumnType) -> ArrayRef {
    match to {
        ColumnType::Integer => {
            Arc::new(numbers.map(|number| i64::try_from(number?.at_scale(0)?).ok()).collect::<Int64Array>())
        }
        ColumnType::Decimal { precision, scale } => {
            let limit = 10_u128.saturating_pow(precision.into());
            let digits = numbers.map(|number| number?.at_scale(scale).filter(|digits| digits.unsigned_abs() < limit));
            Arc::new(digits.collect::<Decimal128Array>().with_data_type(data_type(to)))
        }
        _ => Arc::new(numbers.map(|number| Some(number?.to_f64())).collect::<Float64Array>()),
    }
}
