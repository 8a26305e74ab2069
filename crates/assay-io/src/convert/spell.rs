//! Values as text.

use std::fmt::Write;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringViewArray, StringViewBuilder};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{
    DataType, Date32Type, Decimal64Type, Decimal128Type, Float64Type, Int32Type, Int64Type, TimeUnit,
    TimestampMicrosecondType, TimestampNanosecondType,
};
use arrow::util::display::{ArrayFormatter, FormatOptions};
use chrono::{DateTime, SecondsFormat, Utc};

use super::{normal_type, normalize, widen};

/// Each value's plain spelling, as `Utf8View`: `19.50`, `2026-03-01`, `2026-03-01T12:00:00Z`, `true`, `NaN`.
pub fn to_text(array: &ArrayRef) -> ArrayRef {
    let each = |spell: &mut dyn FnMut(usize, &mut String)| spell_each(array.len(), array.logical_nulls(), spell);
    match array.data_type() {
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            let nanos = array.as_primitive::<TimestampNanosecondType>();
            each(&mut |row, out| out.push_str(&rfc_3339(DateTime::from_timestamp_nanos(nanos.value(row)))))
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            let micros = array.as_primitive::<TimestampMicrosecondType>();
            each(&mut |row, out| spell_timestamp(micros.value(row), out))
        }
        DataType::Date32 => {
            let days = array.as_primitive::<Date32Type>();
            each(&mut |row, out| spell_date(days.value(row), out))
        }
        DataType::Int32 => {
            let values = array.as_primitive::<Int32Type>();
            each(&mut |row, out| spell_decimal(values.value(row).into(), 0, '.', out))
        }
        DataType::Int64 => {
            let values = array.as_primitive::<Int64Type>();
            each(&mut |row, out| spell_decimal(values.value(row).into(), 0, '.', out))
        }
        &DataType::Decimal64(_, scale @ 0..) => {
            let values = array.as_primitive::<Decimal64Type>();
            each(&mut |row, out| spell_decimal(values.value(row).into(), scale as u8, '.', out))
        }
        &DataType::Decimal128(_, scale @ 0..) => {
            let values = array.as_primitive::<Decimal128Type>();
            each(&mut |row, out| spell_decimal(values.value(row), scale as u8, '.', out))
        }
        DataType::Float64 => {
            let values = array.as_primitive::<Float64Type>();
            each(&mut |row, out| spell_float(values.value(row), out))
        }
        other if normal_type(other) == DataType::Utf8View => widen(&normalize(array)),
        other if normal_type(other) != *other => to_text(&normalize(array)),
        other => {
            let formatter = ArrayFormatter::try_new(array, &FormatOptions::new().with_null("null"));
            each(&mut |row, out| {
                if !formatter.as_ref().is_ok_and(|formatter| formatter.value(row).write(out).is_ok()) {
                    let _ = write!(out, "<{other}>");
                }
            })
        }
    }
}

/// A `Utf8View` array of what `spell` writes for each row that isn't NULL.
pub(crate) fn spell_each(
    rows: usize,
    nulls: Option<NullBuffer>,
    spell: &mut dyn FnMut(usize, &mut String),
) -> ArrayRef {
    if nulls.as_ref().is_some_and(|nulls| nulls.null_count() == rows) {
        return Arc::new(StringViewArray::new_null(rows));
    }
    let mut texts = StringViewBuilder::with_capacity(rows);
    let mut text = String::new();
    for row in 0..rows {
        if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            texts.append_null();
        } else {
            text.clear();
            spell(row, &mut text);
            texts.append_value(&text);
        }
    }
    Arc::new(texts.finish())
}

pub(crate) fn spell_decimal(digits: i128, scale: u8, point: char, out: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let (text, scale) = (buffer.format(digits.unsigned_abs()), usize::from(scale));
    let (whole, fraction) = text.split_at(text.len().saturating_sub(scale));
    if digits < 0 {
        out.push('-');
    }
    out.push_str(if whole.is_empty() { "0" } else { whole });
    if scale > 0 {
        out.push(point);
        out.extend(std::iter::repeat_n('0', scale - fraction.len()));
        out.push_str(fraction);
    }
}

fn spell_float(value: f64, out: &mut String) {
    let is_extreme = value.is_finite() && value != 0.0 && !(1e-7..1e21).contains(&value.abs());
    let _ = if is_extreme { write!(out, "{value:e}") } else { write!(out, "{}", value + 0.0) };
}

fn spell_date(days: i32, out: &mut String) {
    let _ = match DateTime::from_timestamp(i64::from(days) * 86_400, 0) {
        Some(midnight) => write!(out, "{}", midnight.date_naive()),
        None if days == i32::MAX => write!(out, "infinity"),
        None if days == i32::MIN => write!(out, "-infinity"),
        None => write!(out, "{days} days from 1970"),
    };
}

pub(crate) fn spell_timestamp(micros: i64, out: &mut String) {
    match DateTime::from_timestamp_micros(micros) {
        Some(moment) => out.push_str(&rfc_3339(moment)),
        None if micros == i64::MAX => out.push_str("infinity"),
        None if micros == i64::MIN => out.push_str("-infinity"),
        None => out.push_str(&format!("{micros} microseconds from 1970")),
    }
}

fn rfc_3339(moment: DateTime<Utc>) -> String {
    moment.to_rfc3339_opts(SecondsFormat::AutoSi, true)
}
