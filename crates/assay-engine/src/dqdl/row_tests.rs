//! The rules that test each row's value in one column.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray};
use arrow::datatypes::{DataType, TimestampMicrosecondType};
use assay_dqdl::{CastType, Comparison, Operator, Pattern, RowTest, TextSet, ValueTest};
use assay_sql::Literal;
use datafusion::logical_expr::{Expr, Operator as Sign, lit};

use super::gauge::Gauge;
use crate::bind::{Binder, BoundCheck};
use crate::error::{Error, Result};
use crate::rules::operand::{instants, wanting};
use crate::table::TableColumn;
use crate::values::compare::{compare, is_nan};
use crate::values::conversion::OnBad;
use crate::values::kernel::Kernel;
use crate::values::logic::{all, unless};
use crate::values::membership::is_in;
use crate::values::text::TextTest;
use crate::values::{Kind, Term};

const SECOND: i128 = 1_000_000;

pub(super) fn bind(name: &str, test: &RowTest, binder: &mut Binder) -> Result<Gauge> {
    let column = binder.column(name)?;
    let (name, text, now) = (column.name(), column.original().expr, binder.context().options.now);
    // A value that fails its declared type still has its text, but no number or date.
    let of_value = |passes: Expr, null_passes| unless(column.invalid(), fails(&column, passes, null_passes));
    let in_microseconds = |seconds: &Comparison<i64>| seconds.map(|seconds| i128::from(*seconds) * SECOND);
    let (verdict, failure) = match test {
        RowTest::Complete => (!column.arrived(), format!("have no {name}")),
        RowTest::Length(length) => {
            let passes = HasLength(length.clone()).of(text);
            (fails(&column, passes, length.holds(&0.0)), format!("have a length of {name} that is not {length}"))
        }
        RowTest::Casts { to, negated: false } => {
            (fails(&column, to.clone().of(text), false), format!("have a value of {name} that doesn't cast to {to}"))
        }
        RowTest::Casts { to, negated: true } => {
            (fails(&column, !to.clone().of(text), true), format!("have a value of {name} that casts to {to}"))
        }
        RowTest::Age(age) => {
            let test = InstantMeets::Age(now.timestamp_micros().into(), in_microseconds(age));
            (of_value(test.of(&column)?, false), format!("have no {name} of the right age"))
        }
        RowTest::Value(condition) => {
            let of_text = |passes| fails(&column, passes, condition.null_passes);
            let verdict = match &condition.test {
                ValueTest::Always(passes) => of_text(lit(*passes)),
                ValueTest::Text(set) => of_text(set.clone().of(text)),
                ValueTest::Matches { pattern, negated } => {
                    of_text(negated_if(*negated, Matches(pattern.clone()).call(vec![text], DataType::Boolean)))
                }
                ValueTest::Number(comparison) => {
                    let passes = number_meets(&wanting(&column, Kind::is_number), comparison);
                    of_value(passes.map_err(|error| error.about(name))?, condition.null_passes)
                }
                ValueTest::Date(dates) => {
                    let grain = dates.grain().map_or(1, |seconds| seconds * SECOND as i64);
                    of_value(
                        InstantMeets::Cut(grain, in_microseconds(&dates.resolve(now))).of(&column)?,
                        condition.null_passes,
                    )
                }
            };
            (verdict, format!("have a value of {name} that doesn't meet the condition"))
        }
    };
    Ok(Gauge::of_rows(BoundCheck::rows(verdict, failure)))
}

/// Never NULL: a value for which `passes` is NULL didn't convert, and fails.
fn fails(column: &TableColumn, passes: Expr, null_passes: bool) -> Expr {
    if null_passes { column.arrived().and(!passes.is_true()) } else { !column.arrived().and(passes.is_true()) }
}

fn negated_if(negated: bool, test: Expr) -> Expr {
    if negated { !test } else { test }
}

/// NaN is neither above nor below any number.
fn number_meets(value: &Term, comparison: &Comparison<String>) -> Result<Expr> {
    let is = |sign, operand: &Term| compare(value, sign, operand, OnBad::Null);
    let above = |sign, operand: &Term| Ok(all(is_nan(value)?.map(|nan| !nan).into_iter().chain([is(sign, operand)?])));
    match comparison.try_map(|digits| Term::of_literal(&Literal::Number(digits.clone())))? {
        Comparison::Compare(Operator::Eq, operand) => is(Sign::Eq, &operand),
        Comparison::Compare(Operator::NotEq, operand) => is(Sign::NotEq, &operand),
        Comparison::Compare(Operator::Lt, operand) => is(Sign::Lt, &operand),
        Comparison::Compare(Operator::LtEq, operand) => is(Sign::LtEq, &operand),
        Comparison::Compare(Operator::Gt, operand) => above(Sign::Gt, &operand),
        Comparison::Compare(Operator::GtEq, operand) => above(Sign::GtEq, &operand),
        Comparison::Between { low, high, negated } => {
            Ok(negated_if(negated, is(Sign::Gt, &low)?.and(is(Sign::Lt, &high)?)))
        }
        Comparison::In { values, negated } => Ok(negated_if(negated, is_in(value, &values, OnBad::Null)?)),
    }
}

impl TextTest for TextSet {
    fn tester(&self) -> impl FnMut(&str) -> bool {
        |text| self.holds(text)
    }
}

impl TextTest for CastType {
    fn tester(&self) -> impl FnMut(&str) -> bool {
        |text| self.accepts(text)
    }
}

#[derive(Debug)]
struct HasLength(Comparison<f64>);

impl TextTest for HasLength {
    fn tester(&self) -> impl FnMut(&str) -> bool {
        |text| self.0.holds(&(text.chars().count() as f64))
    }
}

#[derive(Debug)]
struct Matches(Pattern);

impl Kernel for Matches {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let matches =
            arguments[0].as_string_view().iter().map(|text| text.map(|text| self.0.is_match(text)).transpose());
        Ok(Arc::new(matches.collect::<Result<BooleanArray, _>>().map_err(|error| Error::rule(error.to_string()))?))
    }
}

/// A comparison of instants, all in microseconds.
#[derive(Debug)]
enum InstantMeets {
    /// Of the instant, cut to a multiple of this.
    Cut(i64, Comparison<i128>),
    /// Of the time from the instant to this one.
    Age(i128, Comparison<i128>),
}

impl InstantMeets {
    fn of(self, column: &TableColumn) -> Result<Expr> {
        Ok(self.call(vec![instants(column)?.expr], DataType::Boolean))
    }
}

impl Kernel for InstantMeets {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let holds = |instant: i64| match self {
            Self::Cut(grain, comparison) => {
                comparison.holds(&(i128::from(instant) - i128::from(instant.rem_euclid(*grain))))
            }
            Self::Age(now, comparison) => comparison.holds(&(now - i128::from(instant))),
        };
        Ok(Arc::new(BooleanArray::from_unary(arguments[0].as_primitive::<TimestampMicrosecondType>(), holds)))
    }
}
