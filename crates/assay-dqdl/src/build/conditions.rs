//! Checks that a condition is of the kind that its rule needs.

use chrono::NaiveDate;

use crate::cast::DATE_FORMATS;
use crate::error::Result;
use crate::parse::{Condition, Operand, Predicate, abridge};
use crate::quoted::Quoted;
use crate::value::Moment;
use crate::{
    CastType, Comparison, DateCondition, DateFormat, DqdlError, Expression, NumberCondition, Operator, Pattern,
    RowTest, Span, TextSet, ValueCondition, ValueTest,
};

/// A comparison with its `NULL`s set aside.
struct Operands<'a> {
    rest: Comparison<&'a (Operand, Span)>,
    lists_null: bool,
}

pub(super) fn on_metric(condition: &Condition) -> Result<NumberCondition> {
    values_only(condition, "a number")?.try_map(|(operand, span)| match operand {
        Operand::Number(number) if number.history_needed() > 0 => Ok(number.clone()),
        Operand::Number(number) => constant(number, span).map(|_| number.clone()),
        _ => Err(wrong_kind(operand, span, "a number")),
    })
}

pub(super) fn on_length(condition: &Condition) -> Result<Comparison<f64>> {
    values_only(condition, "a number")?.try_map(|(operand, span)| match operand {
        Operand::Number(number) => constant(number, span),
        _ => Err(wrong_kind(operand, span, "a number")),
    })
}

pub(super) fn on_age(condition: &Condition) -> Result<Comparison<i64>> {
    const EXPECTED: &str = "a duration in `minutes`, `hours` or `days`";
    values_only(condition, EXPECTED)?.try_map(|(operand, span)| match operand {
        Operand::Duration(duration) => Ok(duration.seconds()),
        _ => Err(wrong_kind(operand, span, EXPECTED)),
    })
}

pub(super) fn on_type(condition: &Condition, format: Option<&Quoted>) -> Result<RowTest> {
    let Predicate::Comparison(Comparison::Compare(
        operator @ (Operator::Eq | Operator::NotEq),
        (Operand::String(name), span),
    )) = &condition.predicate
    else {
        return Err(DqdlError::invalid(
            &condition.span,
            "`ColumnDataType` takes `=` or `!=` and a type's name in quotes",
        ));
    };
    let name = name.value();
    let Some(named) = CastType::named(&name) else {
        return Err(DqdlError::invalid(span, format!("`{}` is not a data type", abridge(&name))).help(
            "the types are BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE, DECIMAL(p,s) with s ≤ p ≤ 38, DATE and TIMESTAMP",
        ));
    };
    let to = match (named, format) {
        (named, None) => named,
        (CastType::Date(_), Some(format)) => {
            CastType::Date(Some(DateFormat::named(&format.value()).ok_or_else(|| {
                DqdlError::invalid(
                    &format.span,
                    format!("`{}` is not a format that DATE takes", abridge(&format.value())),
                )
                .help(format!("the formats are {}, and the same with `/`", DATE_FORMATS.join(", ")))
            })?))
        }
        (other, Some(format)) => {
            return Err(DqdlError::invalid(&format.span, format!("only DATE takes a `format`, not {other}")));
        }
    };
    Ok(RowTest::Casts { to, negated: *operator == Operator::NotEq })
}

pub(super) fn on_value(condition: &Condition) -> Result<ValueCondition> {
    let Operands { rest, lists_null } = match &condition.predicate {
        Predicate::Comparison(comparison) => set_nulls_aside(comparison)?,
        Predicate::Matches { pattern, negated } => {
            let test = ValueTest::Matches { pattern: Pattern::whole(pattern)?, negated: *negated };
            return Ok(ValueCondition { test, null_passes: false });
        }
    };
    let negated = negation(&rest);
    let operands = rest.operands();
    let is_date = |operand: &&&(Operand, Span)| moment(&operand.0).is_some();
    let test = match operands.first() {
        None => ValueTest::Always(negated == Some(true)),
        Some((Operand::Number(_), _)) => ValueTest::Number(rest.try_map(|(operand, span)| digits(operand, span))?),
        Some((operand @ Operand::Duration(_), span)) => {
            return Err(wrong_kind(operand, span, "a number, a string or a date"));
        }
        Some(_) => match negated {
            Some(negated) if !operands.iter().all(is_date) => ValueTest::Text(text_set(&operands, negated)?),
            _ => ValueTest::Date(DateCondition(rest.try_map(|(operand, span)| {
                moment(operand).ok_or_else(|| {
                    wrong_kind(operand, span, "a date like \"2026-01-31\" or `now()`")
                        .help("only numbers and real dates have an order; strings take `=`, `!=`, `in` and `matches`")
                })
            })?)),
        },
    };
    Ok(ValueCondition { test, null_passes: negated.is_some_and(|negated| negated != lists_null) })
}

/// For the operators that test equality, whether they are negated.
fn negation<T>(comparison: &Comparison<T>) -> Option<bool> {
    match comparison {
        Comparison::Compare(Operator::Eq, _) => Some(false),
        Comparison::Compare(Operator::NotEq, _) => Some(true),
        Comparison::In { negated, .. } => Some(*negated),
        _ => None,
    }
}

fn set_nulls_aside(comparison: &Comparison<(Operand, Span)>) -> Result<Operands<'_>> {
    let is_null = |operand: &&(Operand, Span)| matches!(operand.0, Operand::Null);
    let null = comparison.operands().into_iter().find(is_null);
    let rest = match (null, negation(comparison)) {
        (None, _) => comparison.map(|operand| operand),
        (Some((_, span)), None) => {
            return Err(DqdlError::invalid(span, "`NULL` has no order: it takes `=`, `!=`, `in` and `not in`"));
        }
        (Some(_), Some(negated)) => Comparison::In {
            values: comparison.operands().into_iter().filter(|operand| !is_null(operand)).collect(),
            negated,
        },
    };
    Ok(Operands { rest, lists_null: null.is_some() })
}

/// For a metric, a length or an age, which no listed `NULL` can equal.
fn values_only<'a>(condition: &'a Condition, expected: &str) -> Result<Comparison<&'a (Operand, Span)>> {
    let refusal =
        |found| DqdlError::invalid(&condition.span, format!("expected a comparison with {expected}, found {found}"));
    let Predicate::Comparison(comparison) = &condition.predicate else { return Err(refusal("`matches`")) };
    let Operands { rest, .. } = set_nulls_aside(comparison)?;
    if rest.operands().is_empty() { Err(refusal("only `NULL`")) } else { Ok(rest) }
}

fn constant(number: &Expression, span: &Span) -> Result<f64> {
    match number.evaluate(&[]) {
        Some(value) if value.is_finite() => Ok(value),
        Some(_) => Err(DqdlError::invalid(span, "this arithmetic divides by zero or overflows")),
        None => Err(DqdlError::invalid(span, "`last` gives earlier metrics, so a row cannot be compared with it")
            .help("use it in the threshold: `with threshold >= avg(last(5))`")),
    }
}

fn digits(operand: &Operand, span: &Span) -> Result<String> {
    match operand {
        Operand::Number(Expression::Literal(_, digits)) => Ok(digits.clone()),
        Operand::Number(number) => constant(number, span).map(|value| value.to_string()),
        _ => Err(wrong_kind(operand, span, "a number like the other operands")),
    }
}

fn moment(operand: &Operand) -> Option<Moment> {
    match operand {
        Operand::Now(shift) => Some(Moment::Now(*shift)),
        Operand::String(string) => {
            let text = string.value();
            let day: NaiveDate = text.parse().ok()?;
            (text.len() == "yyyy-mm-dd".len() && day.to_string() == text).then_some(Moment::Day(day))
        }
        _ => None,
    }
}

fn text_set(operands: &[&&(Operand, Span)], negated: bool) -> Result<TextSet> {
    let mut set = TextSet { values: Default::default(), white_space: false, negated };
    for (operand, span) in operands {
        match operand {
            Operand::String(string) => set.values.extend([string.value().into()]),
            Operand::Empty => set.values.extend(["".into()]),
            Operand::WhiteSpace => set.white_space = true,
            _ => return Err(wrong_kind(operand, span, "operands that are all numbers, all strings or all dates")),
        }
    }
    Ok(set)
}

fn wrong_kind(operand: &Operand, span: &Span, expected: &str) -> DqdlError {
    let found = match operand {
        Operand::Number(Expression::Literal(_, digits)) => format!("the number {}", abridge(digits)),
        Operand::Number(_) => "a number".to_owned(),
        Operand::Duration(duration) => format!("the duration {duration}"),
        Operand::Now(_) => "`now()`".to_owned(),
        Operand::String(string) => format!("the string \"{}\"", abridge(&string.value())),
        Operand::Null => "`NULL`".to_owned(),
        Operand::Empty => "`EMPTY`".to_owned(),
        Operand::WhiteSpace => "`WHITESPACES_ONLY`".to_owned(),
    };
    DqdlError::invalid(span, format!("expected {expected}, found {found}"))
}
