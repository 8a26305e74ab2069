//! Intervals and durations.

use std::sync::Arc;

use arrow::array::{AsArray, IntervalMonthDayNanoArray};
use arrow::compute::kernels::cast_utils::parse_interval_month_day_nano;
use arrow::compute::try_binary;
use arrow::datatypes::{DataType, Int64Type, IntervalMonthDayNano, IntervalMonthDayNanoType, IntervalUnit, TimeUnit};
use arrow::error::ArrowError;
use assay_sql::sqlparser::ast::Interval;
use datafusion::logical_expr::cast;

use super::Routine;
use crate::error::Result;
use crate::sql::expr::{concatenate, folded, to_integer};
use crate::sql::syntax::unsupported;
use crate::values::arithmetic::{Operation, calculate};
use crate::values::conversion::{OnBad, not_a, span_length};
use crate::values::exact::overflow;
use crate::values::{Kind, Term};

const INTERVAL: DataType = DataType::Interval(IntervalUnit::MonthDayNano);
const DURATION: DataType = DataType::Duration(TimeUnit::Microsecond);

/// `INTERVAL '1 day'` and `INTERVAL n DAY`.
pub(in crate::sql) fn interval(value: &Term, written: &Interval) -> Result<Term> {
    if written.last_field.is_some() {
        return Err(unsupported("an interval with `TO`, unlike `INTERVAL '1 day 2 hours'`,"));
    }
    let count = if value.kind() == Kind::Text { value.clone() } else { Term { spelling: None, ..value.clone() } };
    let text = match &written.leading_field {
        Some(unit) => folded(concatenate(&count, &Term::of_text(&format!(" {unit}")))),
        None => count.text(),
    };
    match text.literal_text() {
        Some(text) if read(text).is_none() => Err(not_a("an interval", text)),
        _ => Ok(parse(&text, OnBad::Error)),
    }
}

fn read(text: &str) -> Option<IntervalMonthDayNano> {
    match text.trim().to_lowercase().trim_end_matches('s').strip_suffix("quarter") {
        Some(count) => Some(IntervalMonthDayNano::new(count.trim().parse::<i32>().ok()?.checked_mul(3)?, 0, 0)),
        // A number alone would be read as months.
        None => parse_interval_month_day_nano(text).ok().filter(|_| text.contains(char::is_alphabetic)),
    }
}

pub(in crate::sql) fn parse(text: &Term, on_bad: OnBad) -> Term {
    Routine::new("interval", INTERVAL).on_bad(on_bad).of([text.clone()], move |texts| {
        let intervals: IntervalMonthDayNanoArray = texts[0].as_string_view().iter().map(|text| read(text?)).collect();
        on_bad.enforce(&texts[0], Arc::new(intervals), "an interval")
    })
}

/// In microseconds, where a month is 30 days.
pub(in crate::sql) fn length(span: &Term) -> Term {
    Term::new(span_length(span), DataType::Int64)
}

pub(in crate::sql) fn of_length(microseconds: &Term) -> Result<Term> {
    Ok(Term::new(cast(to_integer(microseconds)?.expr, DURATION), DURATION))
}

pub(in crate::sql) fn days(count: &Term) -> Result<Term> {
    of_length(&calculate(count, Operation::Multiply, &Term::constant(86_400_000_000i64.into()))?)
}

/// A whole number of an interval keeps its months as months.
pub(in crate::sql) fn times(span: &Term, factor: &Term) -> Result<Term> {
    if span.data_type != INTERVAL || factor.kind() != Kind::Integer {
        return of_length(&calculate(&length(span), Operation::Multiply, factor)?);
    }
    let multiply = |span: IntervalMonthDayNano, factor: i64| {
        let short = i32::try_from(factor).ok()?;
        let (months, days) = (span.months.checked_mul(short)?, span.days.checked_mul(short)?);
        Some(IntervalMonthDayNano::new(months, days, span.nanoseconds.checked_mul(factor)?))
    };
    Ok(Routine::new("times", INTERVAL).of([span.clone(), factor.clone()], move |sides| {
        let (spans, factors) =
            (sides[0].as_primitive::<IntervalMonthDayNanoType>(), sides[1].as_primitive::<Int64Type>());
        let checked = |span, factor| multiply(span, factor).ok_or(ArrowError::ArithmeticOverflow(String::new()));
        let products: IntervalMonthDayNanoArray = try_binary(spans, factors, checked).map_err(|_| overflow())?;
        Ok(Arc::new(products))
    }))
}
