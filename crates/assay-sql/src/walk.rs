//! The kinds of expression that a rule may hold, and the parts of each.

use sqlparser::ast::*;

/// The expressions directly inside `expr`, outside any subquery; `None` for a kind that isn't allowed.
pub(crate) fn children(expr: &mut Expr) -> Option<Vec<&mut Expr>> {
    use Expr::*;
    Some(match expr {
        Identifier(_) | CompoundIdentifier(_) | Value(_) | TypedString(_) | Exists { .. } | Subquery(_) => Vec::new(),
        IsFalse(expr)
        | IsNotFalse(expr)
        | IsTrue(expr)
        | IsNotTrue(expr)
        | IsNull(expr)
        | IsNotNull(expr)
        | IsUnknown(expr)
        | IsNotUnknown(expr)
        | Nested(expr)
        | InSubquery { expr, .. }
        | UnaryOp { expr, .. }
        | Cast { expr, format: None, array: false, .. }
        | Extract { expr, .. }
        | Ceil { expr, .. }
        | Floor { expr, .. } => vec![expr],
        IsDistinctFrom(left, right)
        | IsNotDistinctFrom(left, right)
        | BinaryOp { left, right, .. }
        | AnyOp { left, right, .. }
        | AllOp { left, right, .. }
        | Like { expr: left, pattern: right, any: false, .. }
        | ILike { expr: left, pattern: right, any: false, .. }
        | SimilarTo { expr: left, pattern: right, .. }
        | RLike { expr: left, pattern: right, .. }
        | AtTimeZone { timestamp: left, time_zone: right }
        | Position { expr: left, r#in: right } => vec![left, right],
        Between { expr, low, high, .. } => vec![expr, low, high],
        InList { expr, list: rest, .. } | Convert { expr, styles: rest, charset: None, .. } => {
            [&mut **expr].into_iter().chain(rest).collect()
        }
        Substring { expr, substring_from, substring_for, .. } => {
            [expr].into_iter().chain(substring_from).chain(substring_for).map(Box::as_mut).collect()
        }
        Trim { expr, trim_what, trim_characters, .. } => {
            [expr].into_iter().chain(trim_what).map(Box::as_mut).chain(trim_characters.iter_mut().flatten()).collect()
        }
        Overlay { expr, overlay_what, overlay_from, overlay_for } => {
            [expr, overlay_what, overlay_from].into_iter().chain(overlay_for).map(Box::as_mut).collect()
        }
        Case { operand, conditions, else_result, .. } => {
            let arms = conditions.iter_mut().flat_map(|arm| [&mut arm.condition, &mut arm.result]);
            operand.as_deref_mut().into_iter().chain(arms).chain(else_result.as_deref_mut()).collect()
        }
        Tuple(items) => items.iter_mut().collect(),
        Array(array) => array.elem.iter_mut().collect(),
        Interval(interval) => vec![&mut interval.value],
        CompoundFieldAccess { root, access_chain } => {
            let mut parts = vec![&mut **root];
            for access in access_chain {
                match access {
                    AccessExpr::Dot(Identifier(_)) => {}
                    AccessExpr::Subscript(Subscript::Index { index }) => parts.push(index),
                    _ => return None,
                }
            }
            parts
        }
        Function(function) => return function_children(function),
        _ => return None,
    })
}

fn function_children(function: &mut Function) -> Option<Vec<&mut Expr>> {
    let mut parts = Vec::new();
    match (&function.parameters, &mut function.args) {
        (FunctionArguments::None, FunctionArguments::None) => {}
        (FunctionArguments::None, FunctionArguments::List(list)) => {
            for arg in &mut list.args {
                match arg {
                    FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => parts.push(expr),
                    FunctionArg::Unnamed(FunctionArgExpr::Wildcard) => {}
                    _ => return None,
                }
            }
            for clause in &mut list.clauses {
                match clause {
                    FunctionArgumentClause::OrderBy(keys) => parts.extend(keys.iter_mut().map(|key| &mut key.expr)),
                    FunctionArgumentClause::IgnoreOrRespectNulls(_) => {}
                    _ => return None,
                }
            }
        }
        _ => return None,
    }
    parts.extend(function.filter.as_deref_mut());
    parts.extend(function.within_group.iter_mut().map(|key| &mut key.expr));
    if let Some(WindowType::WindowSpec(window)) = &mut function.over {
        parts.extend(&mut window.partition_by);
        parts.extend(window.order_by.iter_mut().map(|key| &mut key.expr));
        let frame = window.window_frame.iter_mut();
        for bound in frame.flat_map(|frame| [&mut frame.start_bound].into_iter().chain(&mut frame.end_bound)) {
            if let WindowFrameBound::Preceding(Some(distance)) | WindowFrameBound::Following(Some(distance)) = bound {
                parts.push(distance);
            }
        }
    }
    Some(parts)
}

/// The condition of a join, for the kinds of join that are allowed and have one.
pub(crate) fn join_constraint(operator: &mut JoinOperator) -> Option<&mut JoinConstraint> {
    use JoinOperator::*;
    match operator {
        Join(on) | Inner(on) | Left(on) | LeftOuter(on) | Right(on) | RightOuter(on) | FullOuter(on)
        | CrossJoin(on) | Semi(on) | LeftSemi(on) | Anti(on) | LeftAnti(on) => Some(on),
        _ => None,
    }
}
