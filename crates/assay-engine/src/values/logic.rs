//! Small pieces of three-valued logic.

use datafusion::common::ScalarValue;
use datafusion::common::tree_node::TreeNode;
use datafusion::logical_expr::{Case, Expr, Operator, binary_expr, lit};

use super::kernel::called;

pub(crate) fn unknown() -> Expr {
    lit(ScalarValue::Boolean(None))
}

/// TRUE if there are none.
pub(crate) fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    balanced(Operator::And, conditions.into_iter().collect())
}

/// FALSE if there are none.
pub(crate) fn any(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    balanced(Operator::Or, conditions.into_iter().collect())
}

/// A tree rather than a chain, so that a thousand conditions nest ten deep.
fn balanced(operator: Operator, mut conditions: Vec<Expr>) -> Expr {
    if conditions.len() < 2 {
        return conditions.pop().unwrap_or_else(|| lit(operator == Operator::And));
    }
    let later = conditions.split_off(conditions.len() / 2);
    binary_expr(balanced(operator, conditions), operator, balanced(operator, later))
}

/// The first value whose condition is TRUE.
pub(crate) fn choose(branches: impl IntoIterator<Item = (Expr, Expr)>, otherwise: Option<Expr>) -> Expr {
    let branches: Vec<_> =
        branches.into_iter().map(|(condition, value)| (Box::new(condition), Box::new(value))).collect();
    let can_reject =
        branches.iter().flat_map(|(condition, value)| [&**condition, value]).chain(&otherwise).any(rejects_values);
    // DataFusion turns a plain CASE of booleans into AND and OR, which evaluate every branch on every row.
    let operand = can_reject.then(|| Box::new(lit(true)));
    Expr::Case(Case::new(operand, branches, otherwise.map(Box::new)))
}

/// `value` where `condition` is TRUE, and NULL elsewhere.
pub(crate) fn only_where(condition: Expr, value: Expr) -> Expr {
    choose([(condition, value)], None)
}

/// `value`, but NULL where any of `conditions` is TRUE.
pub(crate) fn unless(conditions: impl IntoIterator<Item = Expr>, value: Expr) -> Expr {
    let conditions: Vec<_> = conditions.into_iter().collect();
    if conditions.is_empty() { value } else { only_where(!any(conditions), value) }
}

/// Whether evaluating it can stop at a value that doesn't convert.
pub(crate) fn rejects_values(expr: &Expr) -> bool {
    expr.exists(|part| Ok(called(part).is_some_and(|(kernel, _)| kernel.rejects_values()))).unwrap_or(true)
}
