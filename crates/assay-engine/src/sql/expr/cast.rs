//! `CAST` and `TRY_CAST`.

use std::ops::RangeInclusive;
use std::sync::Arc;

use arrow::array::AsArray;
use arrow::datatypes::{DataType, Int64Type};
use assay_model::ColumnType;
use assay_sql::sqlparser::ast::{DataType as Written, ExactNumberInfo};
use datafusion::logical_expr::{self as df, Expr, Operator};

use super::folded;
use crate::error::{Error, Result};
use crate::sql::functions::{Routine, spans, times};
use crate::sql::syntax::unsupported;
use crate::values::compare::compare;
use crate::values::conversion::{OnBad, to_column_type, to_decimal, to_float, to_instant, to_number};
use crate::values::logic::unknown;
use crate::values::{Kind, Term};

pub(super) fn cast(value: &Term, to: &Written, on_bad: OnBad) -> Result<Term> {
    let result = match to {
        Written::Text if value.kind() == Kind::Timestamp && value.spelling.is_none() => {
            times::write(value.clone(), "%Y-%m-%d %H:%M:%S%.f")
        }
        Written::Text => Ok(value.text()),
        _ if value.kind() == Kind::Null => Ok(value.clone()),
        Written::BigInt(_) => integer(value, on_bad),
        Written::Int(_) => integer_within(value, i32::MIN.into()..=i32::MAX.into(), on_bad),
        Written::SmallInt(_) => integer_within(value, i16::MIN.into()..=i16::MAX.into(), on_bad),
        Written::TinyInt(_) => integer_within(value, i8::MIN.into()..=i8::MAX.into(), on_bad),
        Written::TinyIntUnsigned(_) => integer_within(value, 0..=u8::MAX.into(), on_bad),
        Written::Double(_) => to_float(value, on_bad),
        &Written::Decimal(ExactNumberInfo::PrecisionAndScale(precision, scale)) => {
            number_or_text(value).map(|value| to_decimal(&value, precision as u8, scale as u8, on_bad))
        }
        Written::Boolean => boolean(value, on_bad),
        Written::Date => to_date(value, on_bad),
        Written::Timestamp(..) => to_instant(value, on_bad),
        Written::Time(..) => Ok(times::time_of_day(value, on_bad)),
        Written::Interval { .. } if value.kind() == Kind::Span => Ok(value.clone()),
        Written::Interval { .. } => Ok(spans::parse(&value.text(), on_bad)),
        other => return Err(unsupported(format_args!("converting to `{other}`"))),
    };
    match result {
        Err(Error::Rule(_) | Error::Value(_)) if on_bad == OnBad::Null => Term::null(&DataType::Null),
        Err(Error::Rule(_)) => Err(Error::rule(format!("cannot convert {} to {to}", value.kind().noun()))),
        other => other,
    }
}

/// A value that stands where TRUE or FALSE should.
pub(in crate::sql) fn to_boolean(value: &Term) -> Result<Expr> {
    match value.kind() {
        Kind::Boolean => Ok(value.expr.clone()),
        Kind::Null => Ok(unknown()),
        Kind::Text => Ok(boolean(value, OnBad::Error)?.expr),
        other => {
            Err(Error::rule(format!("expected TRUE or FALSE, and found {}; compare it with something", other.noun())))
        }
    }
}

pub(in crate::sql) fn to_integer(value: &Term) -> Result<Term> {
    integer(value, OnBad::Error).map(folded)
}

/// The day in UTC.
pub(in crate::sql) fn to_date(value: &Term, on_bad: OnBad) -> Result<Term> {
    if value.kind() == Kind::Date {
        return Ok(value.clone());
    }
    Ok(Term::new(df::cast(to_instant(value, on_bad)?.expr, DataType::Date32), DataType::Date32))
}

fn number_or_text(value: &Term) -> Result<Term> {
    if value.kind() == Kind::Text { Ok(value.clone()) } else { to_number(value, OnBad::Error) }
}

/// A number is rounded, and text must spell a whole number.
fn integer(value: &Term, on_bad: OnBad) -> Result<Term> {
    // `TRY_CAST` asks what arrived, so its answer mustn't depend on the type that the other rows gave the column.
    let as_arrived = value.spelling.is_some() && value.kind() != Kind::Integer && on_bad == OnBad::Null;
    let value = number_or_text(&if as_arrived { value.text() } else { value.clone() })?;
    Ok(match value.kind() {
        Kind::Integer => value,
        Kind::Text => to_column_type(&value, ColumnType::Integer, None, on_bad),
        _ => to_column_type(&to_decimal(&value, 38, 0, on_bad), ColumnType::Integer, None, on_bad),
    })
}

fn integer_within(value: &Term, range: RangeInclusive<i64>, on_bad: OnBad) -> Result<Term> {
    let wanted = format!("a whole number from {} to {}", range.start(), range.end());
    let routine = Routine::new(format!("within({range:?})"), DataType::Int64).on_bad(on_bad);
    Ok(routine.of([integer(value, on_bad)?], move |values| {
        let fitting =
            values[0].as_primitive::<Int64Type>().unary_opt::<_, Int64Type>(|n| range.contains(&n).then_some(n));
        on_bad.enforce(&values[0], Arc::new(fitting), &wanted)
    }))
}

fn boolean(value: &Term, on_bad: OnBad) -> Result<Term> {
    match value.kind() {
        Kind::Boolean => Ok(value.clone()),
        Kind::Text => Ok(to_column_type(value, ColumnType::Boolean, None, on_bad)),
        _ => compare(&to_number(value, on_bad)?, Operator::NotEq, &Term::constant(0i64.into()), on_bad)
            .map(Term::boolean),
    }
}
