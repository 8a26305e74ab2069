//! `CASE` and `coalesce`, whose alternatives come to one type.

use assay_io::convert::parse_date;
use assay_sql::sqlparser::ast::{self, CaseWhen};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{Expr, Operator};

use super::Compiler;
use crate::error::{Error, Result};
use crate::values::compare::{compare, read_as};
use crate::values::conversion::{OnBad, unify};
use crate::values::logic::choose;
use crate::values::{Kind, Term};

impl Compiler<'_> {
    pub(super) fn case(
        &mut self,
        operand: Option<&ast::Expr>,
        arms: &[CaseWhen],
        otherwise: Option<&ast::Expr>,
    ) -> Result<Term> {
        let operand = operand.map(|operand| self.term(operand)).transpose()?;
        let condition = |arm: &CaseWhen| match &operand {
            Some(operand) => compare(operand, Operator::Eq, &self.term(&arm.condition)?, OnBad::Error),
            None => self.condition(&arm.condition),
        };
        let conditions = arms.iter().map(condition).collect::<Result<Vec<_>>>()?;
        let results = alternatives(&self.terms(arms.iter().map(|arm| &arm.result).chain(otherwise))?)?;
        let mut values = results.iter().map(|result| result.expr.clone());
        let branches: Vec<_> = conditions.into_iter().zip(&mut values).collect();
        Ok(one_of(&results, choose(branches, values.next())))
    }
}

/// `coalesce`.
pub(in crate::sql) fn first_present(values: &[Term]) -> Result<Term> {
    let present: Vec<_> = values.iter().filter(|value| value.kind() != Kind::Null).cloned().collect();
    let values = alternatives(&present)?;
    Ok(match values.as_slice() {
        [] => Term::constant(ScalarValue::Null),
        [only] => only.clone(),
        [earlier @ .., last] => {
            let branches = earlier.iter().map(|value| (value.expr.clone().is_not_null(), value.expr.clone()));
            one_of(&values, choose(branches, Some(last.expr.clone())))
        }
    })
}

pub(in crate::sql) fn or_zero(count: &Term) -> Result<Term> {
    first_present(&[count.clone(), Term::constant(0i64.into())])
}

fn one_of(values: &[Term], expr: Expr) -> Term {
    match values.first().filter(|first| first.kind() != Kind::Null) {
        Some(first) => Term { expr, spelling: None, ..first.clone() },
        None => Term::constant(ScalarValue::Null),
    }
}

/// The values in one type. A quoted constant beside a date or a number is read as one, if it is one.
pub(in crate::sql) fn alternatives(values: &[Term]) -> Result<Vec<Term>> {
    let typed = values.iter().find(|value| !matches!(value.kind(), Kind::Null | Kind::Text));
    let read = |value: &Term| match (value.literal_text(), typed) {
        (Some(text), Some(other))
            if other.kind() == Kind::Date
                && let Some(day) = parse_date(text, None) =>
        {
            Term::constant(ScalarValue::Date32(Some(day)))
        }
        (Some(text), Some(other)) if let Some(constant) = read_as(text, other, true) => constant,
        // If it must become text, it has to be in a format that converts back.
        _ if value.kind().is_instant() => Term { spelling: None, ..value.clone() },
        _ => value.clone(),
    };
    let mut unified = unify(&values.iter().map(read).collect::<Vec<_>>())?;
    if let Some(odd) = unified.iter().find(|value| value.data_type != unified[0].data_type) {
        let [a, b] = [&unified[0], odd].map(|value| value.kind().noun());
        return Err(Error::rule(format!("one column or result cannot be both {a} and {b}")));
    }
    let decimal_comma = values.iter().any(|value| value.decimal_comma);
    unified.iter_mut().for_each(|value| value.decimal_comma = decimal_comma);
    Ok(unified)
}
