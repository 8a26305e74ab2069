//! Sums, averages and the like, from DataFusion's aggregates over inputs that can't make them wrap or round.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringViewArray};
use assay_io::convert::{Number, to_text};
use assay_model::builtin::Function;
use datafusion::functions_aggregate::{count, median, min_max, stddev, sum};
use datafusion::logical_expr::{AggregateUDF, Expr, lit};
use serde_json::Value;

use super::arithmetic::{Operation, calculate};
use super::conversion::{OnBad, to_float, to_number};
use super::exact::{Digits, rescale};
use super::kernel::Kernel;
use super::keys::groupable;
use super::logic::only_where;
use super::{Kind, TEXT, Term, number};
use crate::error::Result;

pub(crate) use super::sliding::{Statistic, sliding};

/// Applies an aggregate to a group or a window, and gives its result.
pub(crate) trait Aggregator {
    fn apply(&mut self, function: Arc<AggregateUDF>, value: &Term, distinct: bool) -> Result<Term>;

    /// The count of values that aren't NULL.
    fn count(&mut self, value: &Term) -> Result<Term> {
        self.apply(count::count_udaf(), value, false)
    }

    /// The count of rows where a condition is TRUE.
    fn count_where(&mut self, condition: Expr) -> Result<Term> {
        self.count(&Term::boolean(only_where(condition, lit(true))))
    }

    /// The figure of values that are numbers already, or dates for `min` and `max`, or anything for the counts.
    fn figure(&mut self, function: Function, value: &Term) -> Result<Term> {
        match function {
            Function::Count => self.count(value),
            Function::CountDistinct => self.apply(count::count_udaf(), &groupable(value), true),
            Function::Sum => self.apply(sum::sum_udaf(), &summable(value)?, false),
            Function::Avg => calculate(&self.figure(Function::Sum, value)?, Operation::Divide, &self.count(value)?),
            Function::Min => self.apply(min_max::min_udaf(), value, false),
            Function::Max => self.apply(min_max::max_udaf(), value, false),
            Function::Stddev => self.apply(stddev::stddev_udaf(), &to_float(value, OnBad::Error)?, false),
            Function::Median => self.apply(median::median_udaf(), &halvable(value)?, false),
        }
    }
}

/// The value in a type with room for the sum of ten billion of them.
pub(crate) fn summable(value: &Term) -> Result<Term> {
    with_room(value, 0, |digits| match digits.total() {
        ..=28 => 28,
        29..=66 => 66,
        _ => u16::MAX / 2,
    })
}

/// The value in a type that holds the mean of any two.
pub(crate) fn halvable(value: &Term) -> Result<Term> {
    with_room(value, 1, |digits| digits.total() + 1)
}

fn with_room(value: &Term, more_places: u16, precision: impl Fn(Digits) -> u16) -> Result<Term> {
    if value.kind() == Kind::Span {
        return Ok(value.clone());
    }
    let value = to_number(value, OnBad::Error)?;
    let digits = Digits::of(&value);
    let digits = Digits { places: digits.places + more_places, ..digits };
    match (Digits { whole: precision(digits) - digits.places, ..digits }).data_type() {
        Some(wide) if value.kind().is_exact() => Ok(rescale(&value, &wide)),
        _ => to_float(&value, OnBad::Error),
    }
}

/// One figure of a whole table.
#[derive(Debug, Clone)]
pub(crate) struct Reading(pub ArrayRef);

impl Reading {
    pub fn is_null(&self) -> bool {
        self.0.logical_null_count() > 0
    }

    pub fn number(&self) -> Option<Number> {
        (!self.is_null() && self.0.data_type().is_numeric()).then(|| number::reader(&self.0, false)(0))?
    }

    pub fn float(&self) -> Option<f64> {
        self.number().map(Number::to_f64)
    }

    /// The decimal places that its type has.
    pub fn places(&self) -> u16 {
        Digits::of(&Term::new(Expr::default(), self.0.data_type().clone())).places
    }

    /// A count; 0 for NULL.
    pub fn count(&self) -> u64 {
        self.float().map_or(0, |count| count as u64)
    }

    pub fn boolean(&self) -> Option<bool> {
        self.0.as_boolean_opt()?.iter().next()?
    }

    /// For a message.
    pub fn text(&self) -> String {
        match self.number() {
            Some(number) => spell_figure(number),
            None if self.is_null() => "NULL".to_owned(),
            None => to_text(&self.0).as_string_view().value(0).to_owned(),
        }
    }

    /// For a report's `observed`. JSON has no NaN or infinity, so those are text.
    pub fn json(&self) -> Option<Value> {
        let number = self.number().and_then(|number| {
            let whole = number::spell(number).parse::<i64>().ok().map(serde_json::Number::from);
            whole.or_else(|| serde_json::Number::from_f64(number.to_f64()))
        });
        (!self.is_null()).then(|| number.map_or_else(|| self.text().into(), Value::Number))
    }
}

/// Exact where that is short; a quotient that never ends is cut to a float's digits.
pub(crate) fn spell_figure(figure: Number) -> String {
    let exact = number::spell(figure);
    let is_endless = exact.split_once('.').is_some_and(|(_, fraction)| fraction.len() > 15);
    if is_endless { figure.to_f64().to_string() } else { exact }
}

/// Each figure as [`Reading::text`] gives it.
pub(crate) fn spelled(figure: &Term) -> Term {
    Term::new(SpellFigures.call(vec![figure.expr.clone()], TEXT), TEXT)
}

#[derive(Debug)]
struct SpellFigures;

impl Kernel for SpellFigures {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let figures = &arguments[0];
        if !figures.data_type().is_numeric() {
            return Ok(to_text(figures));
        }
        let read = number::reader(figures, false);
        let texts = (0..figures.len()).map(|row| figures.is_valid(row).then(|| read(row))?.map(spell_figure));
        Ok(Arc::new(texts.collect::<StringViewArray>()))
    }
}
