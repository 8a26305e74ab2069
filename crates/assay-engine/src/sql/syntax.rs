//! Questions about a bound syntax tree.

use std::ops::ControlFlow;

use assay_sql::sqlparser::ast::{
    BinaryOperator, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, JoinConstraint, JoinOperator,
    ObjectName, Query, Value, Visit, Visitor,
};
use datafusion::common::JoinType;
use indexmap::IndexSet;

use crate::error::{Error, Result};

/// A table's alias, which is unique in its query, and one of its columns.
pub(super) type ColumnName = (String, String);

pub(super) fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::rule(format!("{what} is not supported"))
}

pub(super) fn bare(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

pub(super) fn column_name(expr: &Expr) -> Option<ColumnName> {
    match bare(expr) {
        Expr::CompoundIdentifier(parts) if let [alias, column] = parts.as_slice() => {
            Some((alias.value.clone(), column.value.clone()))
        }
        _ => None,
    }
}

/// The name of a table or a function, which binding has made one word.
pub(super) fn word(name: &ObjectName) -> &str {
    name.0.last().and_then(|part| part.as_ident()).map_or("", |ident| &ident.value)
}

/// A call's arguments; none for `count(*)`.
pub(super) fn arguments(call: &Function) -> impl Iterator<Item = &Expr> {
    let written = if let FunctionArguments::List(list) = &call.args { list.args.as_slice() } else { &[] };
    written.iter().filter_map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    })
}

/// The place of the output that a number in `GROUP BY` or `ORDER BY` stands for.
pub(super) fn ordinal(key: &Expr) -> Option<usize> {
    match key {
        Expr::Value(value) if let Value::Number(digits, _) = &value.value => {
            digits.parse::<usize>().ok()?.checked_sub(1)
        }
        _ => None,
    }
}

/// The terms of a chain of `AND` or `OR`.
pub(super) fn chained<'a>(expr: &'a Expr, operator: &BinaryOperator) -> Vec<&'a Expr> {
    match bare(expr) {
        Expr::BinaryOp { left, op, right } if op == operator => [chained(left, op), chained(right, op)].concat(),
        term => vec![term],
    }
}

pub(super) fn conjuncts(condition: Option<&Expr>) -> Vec<&Expr> {
    condition.map(|condition| chained(condition, &BinaryOperator::And)).unwrap_or_default()
}

/// The items of `(a, b)`, or the one value.
pub(super) fn row_items(expr: &Expr) -> &[Expr] {
    match bare(expr) {
        Expr::Tuple(items) => items,
        one => std::slice::from_ref(one),
    }
}

pub(super) fn join_parts(operator: &JoinOperator) -> Result<(JoinType, Option<&Expr>)> {
    use JoinOperator::*;
    let (kind, constraint) = match operator {
        Join(on) | Inner(on) | CrossJoin(on) => (JoinType::Inner, on),
        Left(on) | LeftOuter(on) => (JoinType::Left, on),
        Right(on) | RightOuter(on) => (JoinType::Right, on),
        FullOuter(on) => (JoinType::Full, on),
        LeftSemi(on) => (JoinType::LeftSemi, on),
        LeftAnti(on) => (JoinType::LeftAnti, on),
        _ => return Err(unsupported("this kind of join")),
    };
    Ok((kind, if let JoinConstraint::On(condition) = constraint { Some(condition) } else { None }))
}

pub(super) fn is_aggregate(expr: &Expr) -> bool {
    matches!(expr, Expr::Function(call) if call.over.is_none() && assay_sql::is_aggregate(call))
}

pub(super) fn is_window(expr: &Expr) -> bool {
    matches!(expr, Expr::Function(call) if call.over.is_some())
}

/// Whether it is a subquery, or a test against one.
pub(super) fn is_subquery(expr: &Expr) -> bool {
    match expr {
        Expr::AnyOp { right, .. } | Expr::AllOp { right, .. } => matches!(bare(right), Expr::Subquery(_)),
        other => matches!(other, Expr::Subquery(_) | Expr::Exists { .. } | Expr::InSubquery { .. }),
    }
}

/// The outermost parts of `exprs` that pass `test`, outside their subqueries.
pub(super) fn find<'a>(exprs: impl IntoIterator<Item = &'a Expr>, test: fn(&Expr) -> bool) -> IndexSet<Expr> {
    let mut finder = Finder { test, hidden: 0, found: IndexSet::new() };
    for expr in exprs {
        let _ = expr.visit(&mut finder);
    }
    finder.found
}

pub(super) fn contains(expr: &Expr, test: fn(&Expr) -> bool) -> bool {
    !find([expr], test).is_empty()
}

struct Finder {
    test: fn(&Expr) -> bool,
    /// How many subqueries and found expressions enclose the visit.
    hidden: usize,
    found: IndexSet<Expr>,
}

impl Visitor for Finder {
    type Break = ();

    fn pre_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.hidden += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.hidden -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if (self.test)(expr) {
            self.found.extend((self.hidden == 0).then(|| expr.clone()));
            self.hidden += 1;
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        self.hidden -= usize::from((self.test)(expr));
        ControlFlow::Continue(())
    }
}
