//! One value of any column, to count, order and spell.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

use arrow::array::{
    ArrayRef, AsArray, BooleanArray, Date32Array, Decimal128Array, Float64Array, Int64Array, TimestampMicrosecondArray,
};
use arrow::datatypes::{
    DataType, Date32Type, Decimal128Type, Float64Type, Int64Type, TimeUnit, TimestampMicrosecondType,
};
use assay_io::Cells;
use assay_io::convert::{to_text, widen};
use assay_model::ColumnType;
use foldhash::quality::FixedState;

const MICROS_PER_DAY: f64 = 86_400_000_000.0;
/// The bytes of a text that are kept.
const KEPT_BYTES: usize = 1024;

/// A column's type, with what is needed to spell its values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kind(pub Option<ColumnType>);

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Value<'a> {
    /// An integer, a decimal's digits, days, microseconds, or a boolean as 0 or 1.
    Exact(i128),
    Float(f64),
    Text(Cow<'a, str>),
}

impl Kind {
    pub fn of(data_type: &DataType) -> Self {
        Self(match *data_type {
            DataType::Int64 => Some(ColumnType::Integer),
            DataType::Float64 => Some(ColumnType::Float),
            DataType::Decimal128(precision, scale @ 0..) => Some(ColumnType::Decimal { precision, scale: scale as u8 }),
            DataType::Boolean => Some(ColumnType::Boolean),
            DataType::Date32 => Some(ColumnType::Date),
            DataType::Timestamp(TimeUnit::Microsecond, _) => Some(ColumnType::Timestamp),
            DataType::Utf8View => Some(ColumnType::String),
            _ => None,
        })
    }

    pub fn is_text(self) -> bool {
        self.0 == Some(ColumnType::String)
    }

    pub fn is_number(self) -> bool {
        matches!(self.0, Some(ColumnType::Integer | ColumnType::Float | ColumnType::Decimal { .. }))
    }

    pub fn is_time(self) -> bool {
        matches!(self.0, Some(ColumnType::Date | ColumnType::Timestamp))
    }

    /// What a decimal's digits are divided by.
    fn unit(self) -> i128 {
        match self.0 {
            Some(ColumnType::Decimal { scale, .. }) => 10_i128.saturating_pow(scale.into()),
            _ => 1,
        }
    }

    /// A finite number, or a date or time as microseconds.
    pub fn number(self, value: &Value) -> Option<f64> {
        match *value {
            Value::Exact(days) if self.0 == Some(ColumnType::Date) => Some(days as f64 * MICROS_PER_DAY),
            Value::Exact(digits) if self.0 != Some(ColumnType::Boolean) => Some(digits as f64 / self.unit() as f64),
            Value::Float(number) if number.is_finite() => Some(number),
            _ => None,
        }
    }

    /// The integer that a value equals as a key: 42, 42.0 and the text `42` are one, and `042` is not.
    pub fn whole(self, value: &Value) -> Option<i64> {
        match value {
            Value::Exact(digits) => match self.0? {
                ColumnType::Integer => i64::try_from(*digits).ok(),
                ColumnType::Decimal { .. } if digits % self.unit() == 0 => i64::try_from(digits / self.unit()).ok(),
                _ => None,
            },
            Value::Float(number) => (number.fract() == 0.0 && number.abs() < 9e15).then_some(*number as i64),
            Value::Text(text) => match text.as_bytes() {
                [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => text.parse().ok(),
                _ => None,
            },
        }
    }

    /// Values that are equal as keys have the same hash, whatever their columns' types.
    pub fn hash(self, value: &Value) -> u64 {
        let state = FixedState::default();
        match (self.whole(value), value) {
            (Some(whole), _) => state.hash_one(whole),
            (None, Value::Exact(digits)) => state.hash_one((1_u8, digits)),
            (None, Value::Float(number)) => state.hash_one((2_u8, number.to_bits())),
            (None, Value::Text(text)) => state.hash_one(&**text),
        }
    }

    /// A value as reports spell it.
    pub fn spell(self, value: &Value) -> String {
        let array: ArrayRef = match (value, self.0) {
            (Value::Text(text), _) => return text.to_string(),
            (&Value::Float(number), _) => Arc::new(Float64Array::from(vec![number])),
            (&Value::Exact(digits), Some(ColumnType::Decimal { precision, scale })) => {
                let decimal = DataType::Decimal128(precision, scale as i8);
                Arc::new(Decimal128Array::from(vec![digits]).with_data_type(decimal))
            }
            (&Value::Exact(bit), Some(ColumnType::Boolean)) => Arc::new(BooleanArray::from(vec![bit != 0])),
            (&Value::Exact(days), Some(ColumnType::Date)) => Arc::new(Date32Array::from(vec![days as i32])),
            (&Value::Exact(micros), Some(ColumnType::Timestamp)) => {
                Arc::new(TimestampMicrosecondArray::from(vec![micros as i64]))
            }
            (&Value::Exact(whole), _) => Arc::new(Int64Array::from(vec![whole as i64])),
        };
        to_text(&array).as_string_view().value(0).to_owned()
    }
}

impl Value<'_> {
    /// A copy of bounded size.
    pub fn kept(&self) -> Value<'static> {
        match self {
            Self::Exact(digits) => Value::Exact(*digits),
            Self::Float(number) => Value::Float(*number),
            Self::Text(text) if text.len() <= KEPT_BYTES => Value::Text(text.to_string().into()),
            Self::Text(text) => Value::Text(format!("{}…", &text[..text.floor_char_boundary(KEPT_BYTES)]).into()),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The order of one column's values.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        match (self, other) {
            (Self::Exact(one), Self::Exact(other)) => one.cmp(other),
            (Self::Float(one), Self::Float(other)) => one.total_cmp(other),
            _ => self.text().cmp(&other.text()),
        }
    }
}

/// Gives `take` each row's value, or `None` for a NULL.
pub(crate) fn each_value(cells: &Cells, kind: Kind, mut take: impl FnMut(Option<Value>)) {
    let array = widen(&if kind.0.is_some() { cells.values().clone() } else { cells.text() });
    let mut exact = |digits: Option<i128>| take(digits.map(Value::Exact));
    match kind.0 {
        Some(ColumnType::Integer) => array.as_primitive::<Int64Type>().iter().for_each(|it| exact(it.map(Into::into))),
        Some(ColumnType::Decimal { .. }) => array.as_primitive::<Decimal128Type>().iter().for_each(exact),
        Some(ColumnType::Boolean) => array.as_boolean().iter().for_each(|it| exact(it.map(Into::into))),
        Some(ColumnType::Date) => array.as_primitive::<Date32Type>().iter().for_each(|it| exact(it.map(Into::into))),
        Some(ColumnType::Timestamp) => {
            array.as_primitive::<TimestampMicrosecondType>().iter().for_each(|it| exact(it.map(Into::into)));
        }
        Some(ColumnType::Float) => array.as_primitive::<Float64Type>().iter().for_each(|it| take(it.map(Value::Float))),
        Some(ColumnType::String) | None => {
            array.as_string_view().iter().for_each(|it| take(it.map(|text| Value::Text(text.into()))));
        }
    }
}
