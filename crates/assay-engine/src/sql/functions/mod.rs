//! Scalar functions: those that the dialects' rewrites call, and DataFusion's with their arguments converted.

mod calendar;
mod library;
pub(super) mod numbers;
pub(super) mod patterns;
mod routine;
pub(super) mod spans;
mod texts;
pub(super) mod times;

use chrono::{DateTime, Utc};
use datafusion::logical_expr::{Operator, lit};

pub(super) use self::library::type_of_call;
pub(super) use self::routine::Routine;
use super::expr::{alternatives, arithmetic, first_present, to_date};
use crate::error::{Error, Result};
use crate::values::arithmetic::Operation;
use crate::values::compare::compare;
use crate::values::conversion::OnBad;
use crate::values::logic::only_where;
use crate::values::text::{from_sort_key, to_sort_key};
use crate::values::{Kind, Term};

pub(super) fn call(name: &str, arguments: &[Term], now: DateTime<Utc>) -> Result<Term> {
    let now = || Term::of_instant(now.timestamp_micros());
    match (name, arguments) {
        ("now", []) => Ok(now()),
        ("current_date", []) => to_date(&now(), OnBad::Error),
        ("current_time", []) => Ok(times::time_of_day(&now(), OnBad::Error)),
        ("coalesce", _) => first_present(arguments),
        ("nullif", [value, other]) => null_if(value, other),
        ("greatest" | "least", [_, ..]) => extreme(name, arguments),
        ("make_array", _) => library::call(name, &alternatives(arguments)?),
        ("assay_int_divide", [left, right]) => arithmetic(left, Operation::DivideWhole, right),
        _ => [numbers::call, texts::call, patterns::call, times::call]
            .into_iter()
            .find_map(|family| family(name, arguments).transpose())
            .unwrap_or_else(|| library::call(name, arguments)),
    }
}

fn null_if(value: &Term, other: &Term) -> Result<Term> {
    if value.kind() == Kind::Null {
        return Ok(value.clone());
    }
    let differs = !compare(value, Operator::Eq, other, OnBad::Error)?.is_true();
    let spelling = value.spelling.clone().map(|spelling| only_where(differs.clone(), spelling));
    Ok(Term { expr: only_where(differs, value.expr.clone()), spelling, ..value.clone() })
}

fn extreme(name: &str, arguments: &[Term]) -> Result<Term> {
    let values = alternatives(arguments)?;
    match values[0].kind() {
        Kind::Null => Ok(values[0].clone()),
        Kind::Text => {
            let text = from_sort_key(library::call(name, &values.iter().map(to_sort_key).collect::<Vec<_>>())?);
            Ok(Term { decimal_comma: values[0].decimal_comma, ..text })
        }
        _ => library::call(name, &values),
    }
}

/// An argument that sets what a function does, rather than being data.
fn constant_text<'a>(argument: &'a Term, what: &str) -> Result<&'a str> {
    argument.literal_text().ok_or_else(|| Error::rule(format!("{what} must be constant text")))
}

/// The flag that a rewrite passes for `TRY_`.
fn on_bad(is_try: &Term) -> OnBad {
    if is_try.expr == lit(true) { OnBad::Null } else { OnBad::Error }
}
