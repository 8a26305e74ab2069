//! Rewriting clauses: row limits, the order of NULLs, T-SQL's aliases and `APPLY`.

use sqlparser::ast::*;

use crate::names::loosely_equal;
use crate::shape::CONDITION;
use crate::{Dialect, tree};

pub(super) fn query(query: &mut Query, dialect: Dialect) {
    let mut limit = query.fetch.take().map(|fetch| fetch.quantity.unwrap_or_else(|| tree::number(1)));
    match &mut *query.body {
        SetExpr::Select(select) => limit = take_top(select).or(limit),
        body => wrap_tops(body),
    }
    if let Some(count) = limit {
        let offset = match query.limit_clause.take() {
            Some(LimitClause::LimitOffset { offset, .. }) => offset,
            _ => None,
        };
        query.limit_clause = Some(LimitClause::LimitOffset { limit: Some(count), offset, limit_by: Vec::new() });
    }
    if let Some(OrderBy { kind: OrderByKind::Expressions(keys), .. }) = &mut query.order_by {
        place_nulls(keys, dialect);
    }
}

fn take_top(select: &mut Select) -> Option<Expr> {
    Some(match select.top.take()?.quantity? {
        TopQuantity::Expr(count) => count,
        TopQuantity::Constant(count) => tree::number(count),
    })
}

/// A `TOP` on one side of a set operation needs a query of its own to hold its `LIMIT`.
fn wrap_tops(body: &mut SetExpr) {
    match body {
        SetExpr::Select(select) if select.top.is_some() => {
            *body = SetExpr::Query(Box::new(tree::query(SetExpr::Select(select.clone()))));
        }
        SetExpr::SetOperation { left, op, right, .. } => {
            if *op == SetOperator::Minus {
                *op = SetOperator::Except;
            }
            wrap_tops(left);
            wrap_tops(right);
        }
        _ => {}
    }
}

/// Spark and T-SQL sort NULL as the least value. The standard dialect puts it last either way, as DuckDB does.
pub(super) fn place_nulls(keys: &mut [OrderByExpr], dialect: Dialect) {
    for OrderByExpr { options, .. } in keys {
        options.nulls_first.get_or_insert(dialect != Dialect::Standard && options.asc != Some(false));
    }
}

pub(super) fn select(select: &mut Select, dialect: Dialect) {
    select.from.iter_mut().for_each(joins);
    for NamedWindowDefinition(_, window) in &mut select.named_window {
        if let NamedWindowExpr::WindowSpec(window) = window {
            place_nulls(&mut window.order_by, dialect);
        }
    }
    if dialect != Dialect::Tsql {
        return;
    }
    for item in &mut select.projection {
        if let SelectItem::UnnamedExpr(expr) = item
            && let Some(alias) = take_assigned_alias(expr)
        {
            *item = SelectItem::ExprWithAlias { expr: tree::take(expr), alias };
        }
        // T-SQL has no boolean values, so its verdicts are `CASE … THEN 1 ELSE 0 END`.
        if let SelectItem::ExprWithAlias { expr, alias } = item
            && loosely_equal(&alias.value, CONDITION)
            && is_flag(expr)
        {
            *expr = tree::binary(tree::operand(tree::take(expr)), BinaryOperator::NotEq, tree::number(0));
        }
    }
}

fn is_flag(expr: &Expr) -> bool {
    let is_digit = |expr: &Expr| tree::as_count(expr).is_some_and(|number| number <= 1);
    match tree::unparenthesised(expr) {
        Expr::Case { conditions, .. } => conditions.iter().any(|arm| is_flag(&arm.result)),
        Expr::Cast { data_type: DataType::Bit(_), .. } | Expr::Convert { data_type: Some(DataType::Bit(_)), .. } => {
            true
        }
        Expr::Function(function) => {
            let FunctionArguments::List(list) = &function.args else { return false };
            let flag =
                |arg: &FunctionArg| matches!(arg, FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) if is_digit(expr));
            tree::function_name(function) == "iif" && list.args.iter().any(flag)
        }
        other => is_digit(other),
    }
}

/// Takes `alias =` off the front of an output column. It parses as the leftmost comparison.
fn take_assigned_alias(expr: &mut Expr) -> Option<Ident> {
    match expr {
        Expr::BinaryOp { left, op, right } => match (&**left, op) {
            (Expr::Identifier(alias), BinaryOperator::Eq) => {
                let alias = alias.clone();
                *expr = tree::take(right);
                Some(alias)
            }
            _ => take_assigned_alias(left),
        },
        Expr::IsNull(left)
        | Expr::IsNotNull(left)
        | Expr::Between { expr: left, .. }
        | Expr::InList { expr: left, .. }
        | Expr::InSubquery { expr: left, .. }
        | Expr::Like { expr: left, .. } => take_assigned_alias(left),
        _ => None,
    }
}

pub(super) fn joins(from: &mut TableWithJoins) {
    for Join { relation, join_operator, .. } in &mut from.joins {
        let applies = matches!(join_operator, JoinOperator::CrossApply | JoinOperator::OuterApply);
        if let TableFactor::Derived { lateral, .. } = relation {
            *lateral |= applies;
        }
        *join_operator = match std::mem::replace(join_operator, JoinOperator::CrossApply) {
            JoinOperator::CrossApply => JoinOperator::CrossJoin(JoinConstraint::None),
            JoinOperator::OuterApply => JoinOperator::Left(JoinConstraint::On(tree::boolean(true))),
            JoinOperator::Semi(on) => JoinOperator::LeftSemi(on),
            JoinOperator::Anti(on) => JoinOperator::LeftAnti(on),
            other => other,
        };
    }
}
