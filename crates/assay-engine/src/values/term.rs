//! An expression with its type.

use arrow::datatypes::{DataType, TimeUnit};
use assay_io::convert::{Number, parse_number};
use assay_sql::Literal;
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{Expr, cast, lit};

use super::kernel::Kernel;
use super::number;
use super::text::Spell;
use crate::error::{Error, Result};

pub(crate) const TEXT: DataType = DataType::Utf8View;
pub(crate) const TIMESTAMP: DataType = DataType::Timestamp(TimeUnit::Microsecond, None);

/// An expression of one of the few types that the engine computes with.
#[derive(Debug, Clone)]
pub(crate) struct Term {
    pub expr: Expr,
    pub data_type: DataType,
    /// The text that a typed column of a text file was read from.
    pub spelling: Option<Expr>,
    /// Whether numbers in this text have a decimal comma.
    pub decimal_comma: bool,
}

/// The families of types that behave alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Boolean,
    Integer,
    Decimal,
    Float,
    Text,
    Date,
    Timestamp,
    /// An interval or a duration.
    Span,
    Other,
}

impl Kind {
    pub fn of(data_type: &DataType) -> Self {
        match data_type {
            DataType::Null => Self::Null,
            DataType::Boolean => Self::Boolean,
            DataType::Utf8View => Self::Text,
            DataType::Date32 => Self::Date,
            DataType::Timestamp(..) => Self::Timestamp,
            DataType::Interval(_) | DataType::Duration(_) => Self::Span,
            other if other.is_integer() => Self::Integer,
            other if other.is_floating() => Self::Float,
            other if other.is_numeric() => Self::Decimal,
            _ => Self::Other,
        }
    }

    pub fn is_exact(self) -> bool {
        matches!(self, Self::Integer | Self::Decimal)
    }

    pub fn is_number(self) -> bool {
        self.is_exact() || self == Self::Float
    }

    pub fn is_instant(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp)
    }

    /// For messages: "cannot compare a date with a number".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Null => "NULL",
            Self::Boolean => "a boolean",
            Self::Integer | Self::Decimal | Self::Float => "a number",
            Self::Text => "text",
            Self::Date => "a date",
            Self::Timestamp => "a timestamp",
            Self::Span => "an interval",
            Self::Other => "a value of this type",
        }
    }
}

impl Term {
    /// Widens the expression, without loss, to the type that stands for its family.
    pub fn new(expr: Expr, data_type: DataType) -> Self {
        let widened = widest(&data_type);
        let expr = match expr {
            expr if widened == data_type => expr,
            Expr::Literal(value, _) if let Ok(wide) = value.cast_to(&widened) => lit(wide),
            expr => cast(expr, widened.clone()),
        };
        Self { expr, data_type: widened, spelling: None, decimal_comma: false }
    }

    pub fn boolean(expr: Expr) -> Self {
        Self::new(expr, DataType::Boolean)
    }

    pub fn constant(value: ScalarValue) -> Self {
        let data_type = value.data_type();
        Self::new(lit(value), data_type)
    }

    pub fn of_text(text: &str) -> Self {
        Self::constant(ScalarValue::Utf8View(Some(text.to_owned())))
    }

    pub fn of_number(value: Number) -> Self {
        Self::constant(number::to_scalar(value))
    }

    pub fn of_instant(microseconds: i64) -> Self {
        Self::constant(ScalarValue::TimestampMicrosecond(Some(microseconds), None))
    }

    /// A value from the project file.
    pub fn of_literal(literal: &Literal) -> Result<Self> {
        match literal {
            Literal::Null => Ok(Self::constant(ScalarValue::Null)),
            Literal::Boolean(value) => Ok(Self::boolean(lit(*value))),
            Literal::Text(text) => Ok(Self::of_text(text)),
            Literal::Number(text) => parse_number(text, false)
                .map(Self::of_number)
                .ok_or_else(|| Error::rule(format!("`{text}` is not a number"))),
            Literal::List(_) => Err(Error::rule("a list cannot stand for one value")),
        }
    }

    pub fn null(data_type: &DataType) -> Result<Self> {
        Ok(Self::constant(ScalarValue::try_new_null(data_type)?))
    }

    pub fn kind(&self) -> Kind {
        Kind::of(&self.data_type)
    }

    pub fn literal(&self) -> Option<&ScalarValue> {
        self.expr.as_literal()
    }

    pub fn literal_text(&self) -> Option<&str> {
        self.literal()?.try_as_str()?
    }

    pub fn literal_number(&self) -> Option<Number> {
        number::from_scalar(self.literal()?)
    }

    /// The value as text: as it arrived, if it came from a text file.
    pub fn text(&self) -> Self {
        let expr = match (&self.spelling, self.kind()) {
            (_, Kind::Text) => return self.clone(),
            (Some(spelling), _) => spelling.clone(),
            (None, Kind::Null) => lit(ScalarValue::Utf8View(None)),
            (None, _) => Spell.call(vec![self.expr.clone()], TEXT),
        };
        Self { decimal_comma: self.decimal_comma, ..Self::new(expr, TEXT) }
    }
}

fn widest(data_type: &DataType) -> DataType {
    let with_places = |precision: u8, scale: i8| (precision + scale.min(0).unsigned_abs(), scale.max(0));
    match *data_type {
        DataType::UInt64 => DataType::Decimal128(20, 0),
        DataType::Utf8 | DataType::LargeUtf8 => TEXT,
        DataType::Timestamp(..) | DataType::Date64 => TIMESTAMP,
        DataType::Time32(_) | DataType::Time64(_) => DataType::Time64(TimeUnit::Nanosecond),
        DataType::Dictionary(_, ref values) => widest(values),
        DataType::Decimal32(precision, scale)
        | DataType::Decimal64(precision, scale)
        | DataType::Decimal128(precision, scale) => match with_places(precision, scale) {
            (precision @ ..=38, scale) => DataType::Decimal128(precision, scale),
            _ => DataType::Float64,
        },
        DataType::Decimal256(_, ..0) => DataType::Float64,
        _ if data_type.is_integer() => DataType::Int64,
        _ if data_type.is_floating() => DataType::Float64,
        _ => data_type.clone(),
    }
}
