//! `=`, `<>`, `<`, `<=`, `>` and `>=` between any two types.

use std::cmp::Ordering;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use arrow::datatypes::{DataType, Float64Type};
use assay_io::convert::{Number, parse_boolean, parse_number, parse_timestamp};
use assay_model::ColumnType;
use datafusion::logical_expr::{Expr, Operator, binary_expr, lit};

use super::conversion::{OnBad, not_a, span_length, to_column_type, to_float, to_instant, to_number};
use super::exact::{common_type, rescale};
use super::kernel::Kernel;
use super::keys::is_plain_number;
use super::logic::{all, unknown};
use super::number::{self, EXACT_FLOATS, canonical};
use super::{Kind, Term, range};
use crate::error::{Error, Result};

/// Compares by value. NaN equals itself and is above every other number.
pub(crate) fn compare(left: &Term, operator: Operator, right: &Term, on_bad: OnBad) -> Result<Expr> {
    if left.literal().is_some() && right.literal().is_none() {
        return compare(right, operator.swap().unwrap_or(operator), left, on_bad);
    }
    let directly = |left: Expr, right: Expr| Ok(binary_expr(left, operator, right));
    let is_equality = matches!(operator, Operator::Eq | Operator::NotEq);
    if let Some(constant) = right.literal_text().and_then(|text| read_as(text, left, is_equality)) {
        return compare(left, operator, &constant, on_bad);
    }
    let either = |test: fn(Kind) -> bool| test(left.kind()) || test(right.kind());
    match (left.kind(), right.kind()) {
        (Kind::Null, _) | (_, Kind::Null) => Ok(unknown()),
        (Kind::Text, Kind::Text) if !is_equality && right.literal().is_none() => {
            let kernel = OrderTexts { operator, decimal_commas: [left.decimal_comma, right.decimal_comma], on_bad };
            Ok(kernel.call(vec![left.expr.clone(), right.expr.clone()], DataType::Boolean))
        }
        (kind, Kind::Text)
            if right.literal().is_some() && (is_equality || kind == Kind::Text || left.spelling.is_some()) =>
        {
            directly(left.text().expr, right.expr.clone())
        }
        (Kind::Text, Kind::Text) | (Kind::Boolean, Kind::Boolean) | (Kind::Date, Kind::Date) => {
            directly(left.expr.clone(), right.expr.clone())
        }
        (Kind::Span, Kind::Span) => directly(span_length(left), span_length(right)),
        (Kind::Other, Kind::Other | Kind::Text) | (Kind::Text, Kind::Other)
            if left.data_type.is_nested() == right.data_type.is_nested() =>
        {
            directly(left.expr.clone(), right.expr.clone())
        }
        _ if either(Kind::is_instant) => {
            let instant = |term| to_instant(term, on_bad).map_err(|error| incomparable(error, left, right));
            directly(instant(left)?.expr, instant(right)?.expr)
        }
        _ if either(Kind::is_number) => {
            let number = |term: &Term| match term.kind() {
                Kind::Text if term.literal().is_none() => Ok(term.clone()),
                _ => to_number(term, on_bad).map_err(|error| incomparable(error, left, right)),
            };
            compare_numbers(&number(left)?, operator, &number(right)?, on_bad)
        }
        (Kind::Boolean, Kind::Text) | (Kind::Text, Kind::Boolean) => {
            let boolean = |term| to_column_type(term, ColumnType::Boolean, None, on_bad).expr;
            directly(boolean(left), boolean(right))
        }
        _ => Err(incomparable(Error::rule(""), left, right)),
    }
}

/// Whether `value` lies within inclusive bounds.
pub(crate) fn within(value: &Term, min: Option<&Term>, max: Option<&Term>, on_bad: OnBad) -> Result<Expr> {
    let conditions = [min.map(|min| (Operator::GtEq, min)), max.map(|max| (Operator::LtEq, max))];
    let conditions: Vec<_> = conditions.into_iter().flatten().collect();
    if let Some(test) = range::meets(value, &conditions) {
        return Ok(test);
    }
    let tests = conditions.into_iter().map(|(operator, bound)| compare(value, operator, bound, on_bad));
    Ok(all(tests.collect::<Result<Vec<_>>>()?))
}

/// Whether the value is NaN; `None` if it can't be.
pub(crate) fn is_nan(term: &Term) -> Result<Option<Expr>> {
    if !matches!(term.kind(), Kind::Float | Kind::Text) {
        return Ok(None);
    }
    Ok(Some(to_float(term, OnBad::Null)?.expr.eq(lit(f64::NAN)).is_true()))
}

/// What a quoted constant means beside `other`, if it means more than text.
pub(crate) fn read_as(text: &str, other: &Term, is_equality: bool) -> Option<Term> {
    let number = || parse_number(text, false).map(Term::of_number);
    let instant = || parse_timestamp(text, None).map(Term::of_instant);
    match other.kind() {
        Kind::Text if is_equality => None,
        Kind::Text => number().or_else(instant),
        Kind::Boolean => parse_boolean(text).map(|value| Term::boolean(lit(value))),
        Kind::Date | Kind::Timestamp => instant(),
        // A code such as '007' is not the 7 of a column that merely looks like numbers.
        kind if kind.is_number() && is_equality && other.spelling.is_some() && !is_plain_number(text, false) => None,
        kind if kind.is_number() => number(),
        _ => None,
    }
}

fn incomparable(cause: Error, left: &Term, right: &Term) -> Error {
    match cause {
        Error::Rule(_) => Error::rule(format!("cannot compare {} with {}", left.kind().noun(), right.kind().noun())),
        other => other,
    }
}

fn compare_numbers(left: &Term, operator: Operator, right: &Term, on_bad: OnBad) -> Result<Expr> {
    if left.kind().is_exact() && right.kind().is_exact() {
        let negated = operator == Operator::NotEq;
        if let Some(test) = range::meets(left, &[(if negated { Operator::Eq } else { operator }, right)]) {
            return Ok(if negated { !test } else { test });
        }
        if let Some(common) = common_type([left, right]) {
            return Ok(binary_expr(rescale(left, &common).expr, operator, rescale(right, &common).expr));
        }
    }
    let right = match right.literal_number().map(Number::to_f64) {
        Some(bound) if left.kind() == Kind::Float && bound.abs() < EXACT_FLOATS => {
            &Term::of_number(Number::Float(bound))
        }
        _ => right,
    };
    let on_bad = if left.kind() == Kind::Text || right.kind() == Kind::Text { on_bad } else { OnBad::Null };
    let kernel = CompareNumbers { operator, decimal_commas: [left.decimal_comma, right.decimal_comma], on_bad };
    Ok(kernel.call(vec![left.expr.clone(), right.expr.clone()], DataType::Boolean))
}

fn holds(operator: Operator, ordering: Ordering) -> bool {
    match operator {
        Operator::Eq => ordering.is_eq(),
        Operator::Lt => ordering.is_lt(),
        Operator::LtEq => ordering.is_le(),
        Operator::Gt => ordering.is_gt(),
        Operator::GtEq => ordering.is_ge(),
        _ => ordering.is_ne(),
    }
}

/// Compares each pair that has no NULL. `order` gives the side at fault if there is no order.
fn compare_pairs(
    sides: &[ArrayRef],
    operator: Operator,
    on_bad: OnBad,
    wanted: &str,
    order: impl Fn(usize) -> Result<Ordering, usize>,
) -> Result<ArrayRef> {
    let compare = |row| match (sides[0].is_valid(row) && sides[1].is_valid(row)).then(|| order(row)) {
        Some(Ok(ordering)) => Ok(Some(holds(operator, ordering))),
        Some(Err(side)) if on_bad == OnBad::Error => Err(not_a(wanted, sides[side].as_string_view().value(row))),
        _ => Ok(None),
    };
    Ok(Arc::new((0..sides[0].len()).map(compare).collect::<Result<BooleanArray>>()?))
}

#[derive(Debug)]
struct CompareNumbers {
    operator: Operator,
    decimal_commas: [bool; 2],
    on_bad: OnBad,
}

impl Kernel for CompareNumbers {
    fn run(&self, sides: &[ArrayRef]) -> Result<ArrayRef> {
        if let [Some(left), Some(right)] = [0, 1].map(|side| sides[side].as_primitive_opt::<Float64Type>()) {
            let outcomes =
                [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| holds(self.operator, order));
            let test = |a: f64, b: f64| outcomes[(canonical(a).total_cmp(&canonical(b)) as i8 + 1) as usize];
            return Ok(Arc::new(BooleanArray::from_binary(left, right, test)));
        }
        let [left, right] = [0, 1].map(|side| number::reader(&sides[side], self.decimal_commas[side]));
        let order = |row| Ok(number::order(left(row).ok_or(0usize)?, right(row).ok_or(1usize)?));
        compare_pairs(sides, self.operator, self.on_bad, "a number", order)
    }

    fn rejects_values(&self) -> bool {
        self.on_bad == OnBad::Error
    }
}

/// Orders two text columns without ever putting numbers or dates in alphabetical order.
#[derive(Debug)]
struct OrderTexts {
    operator: Operator,
    decimal_commas: [bool; 2],
    on_bad: OnBad,
}

impl OrderTexts {
    fn order(&self, texts: [&str; 2]) -> Result<Ordering, usize> {
        let numbers = [0, 1].map(|side| parse_number(texts[side], self.decimal_commas[side]));
        if let [Some(left), Some(right)] = numbers {
            return Ok(number::order(left, right));
        }
        match (numbers, texts.map(|text| parse_timestamp(text, None))) {
            (_, [Some(left), Some(right)]) => Ok(left.cmp(&right)),
            ([Some(_), _], _) | (_, [Some(_), _]) => Err(1),
            ([_, Some(_)], _) | (_, [_, Some(_)]) => Err(0),
            _ => texts.iter().position(|text| looks_like_figures(text)).map_or(Ok(texts[0].cmp(texts[1])), Err),
        }
    }
}

/// `03/04/2025` and `1,200`, but not a time of day, which does sort as text.
fn looks_like_figures(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
        && !text.contains(char::is_alphabetic)
        && text.contains(['/', '.', ',', '-'])
}

impl Kernel for OrderTexts {
    fn run(&self, sides: &[ArrayRef]) -> Result<ArrayRef> {
        let texts = [0, 1].map(|side| sides[side].as_string_view());
        let wanted = "a number or a date that can be put in order; declare the column's type and format";
        compare_pairs(sides, self.operator, self.on_bad, wanted, |row| self.order(texts.map(|side| side.value(row))))
    }

    fn rejects_values(&self) -> bool {
        self.on_bad == OnBad::Error
    }
}
