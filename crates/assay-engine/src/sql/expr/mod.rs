//! Expressions become terms, by the rules of [`crate::values`].

mod cast;
mod choices;
mod conditions;
mod operators;
mod subquery;

use std::sync::Arc;

use assay_io::convert::parse_number;
use assay_sql::sqlparser::ast::{self, BinaryOperator, CastKind, CeilFloorKind, DateTimeField, OrderByExpr, Value};
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::logical_expr::{Expr, lit};
use datafusion::optimizer::simplify_expressions::ExprSimplifier;

pub(super) use self::cast::{to_boolean, to_date, to_integer};
pub(super) use self::choices::{alternatives, first_present, or_zero};
pub(super) use self::operators::{arithmetic, concatenate};
use super::functions::{self, patterns, spans};
use super::plan::SortKey;
use super::planner::{Planner, Site};
use super::syntax::{self, bare, column_name, ordinal, row_items, unsupported, word};
use crate::error::{Error, Result};
use crate::values::Term;
use crate::values::conversion::OnBad;

/// `BETWEEN`, `coalesce` and the like repeat their operands, so nested ones multiply.
const MAX_TERMS: usize = 200_000;

pub(super) struct Compiler<'a> {
    planner: &'a Planner,
    site: &'a mut dyn Site,
    /// Whether an equality between two tables matches keys, as in `ON` and `WHERE`, rather than judging a value.
    pairs_keys: bool,
}

impl<'a> Compiler<'a> {
    pub fn new(planner: &'a Planner, site: &'a mut dyn Site) -> Self {
        Self { planner, site, pairs_keys: false }
    }

    pub fn pairing_keys(planner: &'a Planner, site: &'a mut dyn Site) -> Self {
        Self { planner, site, pairs_keys: true }
    }

    pub fn term(&mut self, expr: &ast::Expr) -> Result<Term> {
        let (expr, computed) = (bare(expr), &self.site.scope().computed);
        if let Some(known) = (!computed.is_empty()).then(|| computed.get(expr)).flatten() {
            return Ok(known.clone());
        }
        let term = folded(self.compile(expr)?);
        refuse_if_huge(&term.expr)?;
        Ok(term)
    }

    pub fn terms<'e>(&mut self, exprs: impl IntoIterator<Item = &'e ast::Expr>) -> Result<Vec<Term>> {
        exprs.into_iter().map(|expr| self.term(expr)).collect()
    }

    pub fn condition(&mut self, expr: &ast::Expr) -> Result<Expr> {
        to_boolean(&self.term(expr)?)
    }

    /// A number stands for one of `outputs`.
    pub fn sort_key(&mut self, key: &OrderByExpr, outputs: &[Term]) -> Result<SortKey> {
        let output = ordinal(&key.expr).and_then(|place| outputs.get(place)).cloned();
        Ok(SortKey::new(output.map_or_else(|| self.term(&key.expr), Ok)?, &key.options))
    }

    fn compile(&mut self, expr: &ast::Expr) -> Result<Term> {
        use ast::Expr::*;
        if let Some(test) = self.test(expr)? {
            return Ok(Term::boolean(test));
        }
        match expr {
            Value(value) => constant(&value.value),
            Identifier(_) | CompoundIdentifier(_) => self.column(expr),
            BinaryOp { left, op, right } => operators::binary(&self.term(left)?, op, &self.term(right)?),
            UnaryOp { op, expr } => operators::unary(*op, &self.term(expr)?),
            Cast { kind, expr, data_type, .. } => {
                let on_bad = if *kind == CastKind::TryCast { OnBad::Null } else { OnBad::Error };
                cast::cast(&self.term(expr)?, data_type, on_bad)
            }
            Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            Subquery(query) => self.scalar(query),
            Interval(interval) => spans::interval(&self.term(&interval.value)?, interval),
            Function(call) if syntax::is_aggregate(expr) || syntax::is_window(expr) => Err(Error::rule(format!(
                "`{}` looks at many rows, so it can't stand in `WHERE`, `ON` or `GROUP BY`, or inside another such function",
                word(&call.name)
            ))),
            Function(call) => self.call(word(&call.name), syntax::arguments(call)),
            Array(array) => self.call("make_array", &array.elem),
            Tuple(items) => self.call("struct", items),
            AtTimeZone { timestamp, time_zone } => self.call("timezone", [&**time_zone, timestamp]),
            Ceil { expr, field } => self.rounded("ceil", expr, field),
            Floor { expr, field } => self.rounded("floor", expr, field),
            Substring { expr, substring_from: Some(start), substring_for, .. } => {
                self.call("substr", [&**expr, start].into_iter().chain(substring_for.as_deref()))
            }
            Overlay { expr, overlay_what, overlay_from, overlay_for } => {
                self.call("overlay", [&**expr, overlay_what, overlay_from].into_iter().chain(overlay_for.as_deref()))
            }
            _ => Err(unsupported("this kind of expression")),
        }
    }

    /// The expression, if it is of a kind that gives TRUE or FALSE.
    fn test(&mut self, expr: &ast::Expr) -> Result<Option<Expr>> {
        use ast::Expr::*;
        let (test, negated) = match expr {
            BinaryOp { op: op @ (BinaryOperator::And | BinaryOperator::Or), .. } => (self.chain(expr, op)?, false),
            BinaryOp { left, op, right } if let Some(operator) = operators::comparison(op) => {
                (self.comparison(left, operator, right)?, false)
            }
            IsNull(inner) | IsUnknown(inner) => (self.term(inner)?.expr.is_null(), false),
            IsNotNull(inner) | IsNotUnknown(inner) => (self.term(inner)?.expr.is_not_null(), false),
            IsTrue(inner) | IsNotTrue(inner) => (self.condition(inner)?.is_true(), matches!(expr, IsNotTrue(_))),
            IsFalse(inner) | IsNotFalse(inner) => ((!self.condition(inner)?).is_true(), matches!(expr, IsNotFalse(_))),
            IsNotDistinctFrom(left, right) => (self.sameness(left, right)?, false),
            IsDistinctFrom(left, right) => (self.sameness(left, right)?, true),
            Between { expr, negated, low, high } => (self.between(expr, low, high)?, *negated),
            InList { expr, list, negated } => (self.in_list(expr, list)?, *negated),
            InSubquery { expr, subquery, negated } => (self.in_subquery(row_items(expr), subquery)?, *negated),
            Exists { subquery, negated } => (self.exists(subquery)?, *negated),
            AnyOp { left, compare_op, right, .. } => (self.any(left, compare_op, false, right)?, false),
            AllOp { left, compare_op, right } => (self.any(left, compare_op, true, right)?, true),
            Like { negated, expr: text, pattern, escape_char, .. }
            | ILike { negated, expr: text, pattern, escape_char, .. } => {
                let escape = escape_char.clone().and_then(|escape| escape.into_string());
                (
                    patterns::like(&self.term(text)?, &self.term(pattern)?, escape, matches!(expr, ILike { .. }))?,
                    *negated,
                )
            }
            SimilarTo { negated, expr, pattern, escape_char } => {
                let escape = escape_char.clone().and_then(|escape| escape.into_string());
                (patterns::similar(&self.term(expr)?, &self.term(pattern)?, escape)?, *negated)
            }
            _ => return Ok(None),
        };
        Ok(Some(if negated { !test } else { test }))
    }

    fn column(&self, expr: &ast::Expr) -> Result<Term> {
        let name = column_name(expr).ok_or_else(|| unsupported(format_args!("the name {expr} in this place")))?;
        self.site.scope().columns.get(&name).cloned().ok_or_else(|| {
            Error::rule(format!(
                "`{}` has many values in a group: add it to `GROUP BY`, or put it in an aggregate such as `min`",
                name.1
            ))
        })
    }

    fn call<'e>(&mut self, name: &str, arguments: impl IntoIterator<Item = &'e ast::Expr>) -> Result<Term> {
        functions::call(name, &self.terms(arguments)?, self.planner.now)
    }

    fn rounded(&mut self, name: &str, value: &ast::Expr, to: &CeilFloorKind) -> Result<Term> {
        match to {
            CeilFloorKind::DateTimeField(DateTimeField::NoDateTime) => self.call(name, [value]),
            CeilFloorKind::Scale(places) => self.call(name, [value, &ast::Expr::Value(places.clone())]),
            CeilFloorKind::DateTimeField(_) => {
                Err(unsupported(format_args!("`{name}` of a date, unlike `date_trunc`,")))
            }
        }
    }
}

fn constant(value: &Value) -> Result<Term> {
    match value {
        Value::Number(digits, _) => parse_number(digits, false)
            .map(Term::of_number)
            .ok_or_else(|| Error::rule(format!("`{digits}` is not a number"))),
        Value::SingleQuotedString(text) => Ok(Term::of_text(text)),
        Value::Boolean(value) => Ok(Term::boolean(lit(*value))),
        Value::Null => Ok(Term::constant(ScalarValue::Null)),
        other => Err(unsupported(format_args!("the literal {other}"))),
    }
}

/// The term as a literal, if it reads no row. One that fails is left alone, since no row may ever reach it.
pub(super) fn folded(term: Term) -> Term {
    let varies = |part: &Expr| Ok(matches!(part, Expr::Column(_)) || part.is_volatile_node());
    if term.literal().is_some() || term.expr.exists(varies).unwrap_or(true) {
        return term;
    }
    let schema = Arc::new(DFSchema::empty());
    let simplifier = ExprSimplifier::new(SimplifyContext::builder().with_schema(schema.clone()).build());
    match simplifier.coerce(term.expr.clone(), &schema).and_then(|expr| simplifier.simplify(expr)) {
        Ok(Expr::Literal(value, _)) if value.data_type() == term.data_type => Term::constant(value),
        _ => term,
    }
}

fn refuse_if_huge(expr: &Expr) -> Result<()> {
    let mut terms = 0;
    expr.apply(|_| {
        terms += 1;
        Ok(if terms > MAX_TERMS { TreeNodeRecursion::Stop } else { TreeNodeRecursion::Continue })
    })?;
    if terms > MAX_TERMS {
        return Err(Error::rule(format!("the SQL expands to over {MAX_TERMS} terms; split it into several rules")));
    }
    Ok(())
}
