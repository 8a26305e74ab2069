//! Arrow's types and values as PostgreSQL's.

use arrow::array::{Array, AsArray, RecordBatch};
use arrow::datatypes::{DataType, Field, TimeUnit};

use super::POSTGRES_TYPE;
use crate::convert::{normal_type, to_text};
use crate::database::postgres::Typed;

/// The type of a new table's column.
pub(super) fn declared_type(field: &Field) -> String {
    if let Some(own) = field.metadata().get(POSTGRES_TYPE) {
        return own.clone();
    }
    match (field.data_type(), normal_type(field.data_type())) {
        (DataType::Float32, _) => "real",
        (_, DataType::Int64) => "bigint",
        (_, DataType::Float64) => "double precision",
        (_, DataType::Boolean) => "boolean",
        (_, DataType::Date32) => "date",
        (_, DataType::Timestamp(..)) => "timestamptz",
        (_, DataType::Decimal128(precision, scale) | DataType::Decimal256(precision, scale)) => {
            return format!("numeric({precision},{scale})");
        }
        (_, DataType::Binary | DataType::LargeBinary | DataType::FixedSizeBinary(_)) => "bytea",
        _ => "text",
    }
    .into()
}

/// The type whose values a column takes without rounding them. The server itself reads those that are text here.
pub(super) fn exact_type(column: &Typed) -> DataType {
    let places = column.declared.split_once('(').and_then(|(_, rest)| rest.get(..1));
    match (column.data_type(), places) {
        (Some(DataType::Timestamp(..)), Some("0" | "1" | "2")) => DataType::Timestamp(TimeUnit::Second, None),
        (Some(DataType::Timestamp(..)), Some("3" | "4" | "5")) => DataType::Timestamp(TimeUnit::Millisecond, None),
        (Some(data_type), _) => data_type,
        (None, _) => column.wide_decimal().unwrap_or(DataType::Utf8View),
    }
}

/// Adds rows in `COPY`'s text format.
pub(super) fn encode(batch: &RecordBatch, out: &mut Vec<u8>) {
    let spelled =
        batch.columns().iter().map(|it| if *it.data_type() == DataType::Binary { it.clone() } else { to_text(it) });
    let columns: Vec<_> = spelled.collect();
    let columns: Vec<_> = columns.iter().map(|it| (it.as_string_view_opt(), it.as_binary_opt::<i32>())).collect();
    for row in 0..batch.num_rows() {
        for column in &columns {
            match column {
                (Some(texts), _) if texts.is_valid(row) => escape(texts.value(row), out),
                (_, Some(bytes)) if bytes.is_valid(row) => {
                    out.extend_from_slice(br"\\x");
                    out.extend_from_slice(hex::encode(bytes.value(row)).as_bytes());
                }
                _ => out.extend_from_slice(br"\N"),
            }
            out.push(b'\t');
        }
        out.pop();
        out.push(b'\n');
    }
}

fn escape(text: &str, out: &mut Vec<u8>) {
    for byte in text.bytes() {
        match byte {
            b'\\' => out.extend_from_slice(br"\\"),
            b'\t' => out.extend_from_slice(br"\t"),
            b'\n' => out.extend_from_slice(br"\n"),
            b'\r' => out.extend_from_slice(br"\r"),
            other => out.push(other),
        }
    }
}
