//! Comparisons, `AND` and `OR`.

use assay_sql::sqlparser::ast::{self, BinaryOperator};
use datafusion::logical_expr::{Expr, Operator};

use super::{Compiler, refuse_if_huge};
use crate::error::{Error, Result};
use crate::sql::plan::null_safe_equal;
use crate::sql::syntax::{bare, chained, row_items};
use crate::values::compare::{compare, within};
use crate::values::conversion::OnBad;
use crate::values::logic::{all, any, only_where, rejects_values};
use crate::values::membership::is_in;
use crate::values::{Term, keys};

impl Compiler<'_> {
    /// A condition of which only TRUE counts. A part that isn't TRUE then guards the others, even if it is NULL.
    pub fn filter(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let parts = chained(expr, &BinaryOperator::And).into_iter().map(|part| self.condition(part));
        guarded(parts.collect::<Result<_>>()?, all, |earlier| earlier)
    }

    pub(super) fn chain(&mut self, expr: &ast::Expr, operator: &BinaryOperator) -> Result<Expr> {
        let parts = chained(expr, operator).into_iter().map(|part| self.condition(part)).collect::<Result<_>>()?;
        match operator {
            BinaryOperator::And => guarded(parts, all, |earlier| !(!earlier).is_true()),
            _ => guarded(parts, any, |earlier| !earlier.is_true()),
        }
    }

    /// Whether it is an equality that can be a join's key.
    pub fn links_tables(&self, condition: &ast::Expr) -> bool {
        match bare(condition) {
            ast::Expr::BinaryOp { left, op: BinaryOperator::Eq, right } | ast::Expr::IsNotDistinctFrom(left, right) => {
                self.are_keys(left, right)
            }
            _ => false,
        }
    }

    fn are_keys(&self, left: &ast::Expr, right: &ast::Expr) -> bool {
        self.pairs_keys && {
            let [left, right] = [left, right].map(|side| self.planner.aliases_in(side));
            !left.is_empty() && !right.is_empty() && left.is_disjoint(&right)
        }
    }

    pub(super) fn comparison(&mut self, left: &ast::Expr, operator: Operator, right: &ast::Expr) -> Result<Expr> {
        match (same_width(row_items(left), row_items(right))?, operator) {
            (([left], [right]), Operator::Eq) if self.are_keys(left, right) => {
                let (left, right) = keys::pair(&self.term(left)?, &self.term(right)?)?;
                Ok(left.expr.eq(right.expr))
            }
            (([left], [right]), _) => compare(&self.term(left)?, operator, &self.term(right)?, OnBad::Error),
            ((left, right), Operator::Eq | Operator::NotEq) => {
                let pairs = left.iter().zip(right).map(|(left, right)| self.comparison(left, Operator::Eq, right));
                let equal = all(pairs.collect::<Result<Vec<_>>>()?);
                Ok(if operator == Operator::Eq { equal } else { !equal })
            }
            // The first pair that differs decides.
            ((left, right), _) => {
                let strictly =
                    if matches!(operator, Operator::Lt | Operator::LtEq) { Operator::Lt } else { Operator::Gt };
                let (mut ways, mut equal) = (Vec::new(), Vec::new());
                for (place, (a, b)) in left.iter().zip(right).enumerate() {
                    let decides = self.comparison(a, if place + 1 == left.len() { operator } else { strictly }, b)?;
                    ways.push(all(equal.iter().cloned().chain([decides])));
                    equal.push(self.comparison(a, Operator::Eq, b)?);
                }
                Ok(any(ways))
            }
        }
    }

    /// `IS NOT DISTINCT FROM`.
    pub(super) fn sameness(&mut self, left: &ast::Expr, right: &ast::Expr) -> Result<Expr> {
        let (left, right) = same_width(row_items(left), row_items(right))?;
        let same = |(left, right)| {
            let (a, b) = (self.term(left)?, self.term(right)?);
            if self.are_keys(left, right) {
                return keys::pair(&a, &b).and_then(|(a, b)| null_safe_equal(&a, &b));
            }
            Ok(compare(&a, Operator::Eq, &b, OnBad::Error)?.is_true().or(a.expr.is_null().and(b.expr.is_null())))
        };
        Ok(all(left.iter().zip(right).map(same).collect::<Result<Vec<_>>>()?))
    }

    pub(super) fn between(&mut self, value: &ast::Expr, low: &ast::Expr, high: &ast::Expr) -> Result<Expr> {
        within(&self.term(value)?, Some(&self.term(low)?), Some(&self.term(high)?), OnBad::Error)
    }

    pub(super) fn in_list(&mut self, value: &ast::Expr, list: &[ast::Expr]) -> Result<Expr> {
        if let [_] = row_items(value) {
            let items: Vec<Term> = self.terms(list)?;
            return is_in(&self.term(value)?, &items, OnBad::Error);
        }
        Ok(any(list.iter().map(|item| self.comparison(value, Operator::Eq, item)).collect::<Result<Vec<_>>>()?))
    }
}

pub(super) fn same_width<'a, A, B>(left: &'a [A], right: &'a [B]) -> Result<(&'a [A], &'a [B])> {
    if left.len() != right.len() {
        let (left, right) = (left.len(), right.len());
        return Err(Error::rule(format!(
            "a comparison needs as many values on each side, but its left has {left} and its right {right}"
        )));
    }
    Ok((left, right))
}

/// Combines conditions so that one which can reject a value is evaluated only where the others leave the answer open.
fn guarded(parts: Vec<Expr>, combine: fn(Vec<Expr>) -> Expr, is_open: fn(Expr) -> Expr) -> Result<Expr> {
    let (mut risky, safe): (Vec<_>, Vec<_>) = parts.into_iter().partition(rejects_values);
    let (earlier, later) = match (safe.is_empty(), risky.len()) {
        (true, 1) => return Ok(combine(risky)),
        (_, 0) => return Ok(combine(safe)),
        (false, _) => (combine(safe), risky),
        (true, count) => {
            let later = risky.split_off(count / 2);
            (guarded(risky, combine, is_open)?, later)
        }
    };
    refuse_if_huge(&earlier)?;
    let later = only_where(is_open(earlier.clone()), guarded(later, combine, is_open)?);
    Ok(combine(vec![earlier, later]))
}
