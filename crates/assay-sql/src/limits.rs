//! How large and how deep SQL may be.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Query, Select, SetExpr, Visit, Visitor};

use crate::SqlError;

/// The most bytes of SQL text.
pub const MAX_BYTES: usize = 1 << 20;
/// The most tokens, not counting white space and comments.
pub const MAX_TOKENS: usize = 100_000;
/// The deepest nesting of parentheses, calls, `CASE`s and subqueries, and of the builder's tree.
pub const MAX_NESTING: usize = 64;
/// The deepest syntax tree. A chain such as `a + b + c` is a level for each operator, but `AND` and `OR` are not.
pub const MAX_DEPTH: usize = 256;
/// The most `SELECT`s and table reads, counting those of a `WITH` query again at each use of it.
pub const MAX_RELATIONS: usize = 256;
/// The most terms that may be repeated by rewriting functions and by spelling out aliases and wildcards.
pub const MAX_COPIED_TERMS: usize = 200_000;

/// The levels that a subquery, and each of its joins and set operations, counts for: planning them takes more stack.
const QUERY_LEVELS: usize = 8;
const COMBINATION_LEVELS: usize = 2;

/// Runs `work` on a stack that holds any tree of [`MAX_TOKENS`], since a tree's depth is only known once it is built.
pub(crate) fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    // Pages that aren't touched cost nothing.
    stacker::grow(64 << 20, work)
}

pub(crate) fn too_large(what: impl std::fmt::Display) -> SqlError {
    SqlError::new("sql-too-large", format!("the SQL is too large: {what}"))
        .with_help("split it into several rules, or put a long list of values in a table and join that")
}

pub(crate) fn too_deep() -> SqlError {
    let message = format!(
        "the SQL is nested too deeply: the limits are {MAX_NESTING} levels of nesting and {MAX_DEPTH} chained operators"
    );
    SqlError::new("sql-too-deep", message).with_help("split it into several rules")
}

/// What is left of [`MAX_COPIED_TERMS`]. Copies of copies would otherwise double with each level.
pub(crate) struct CopyBudget(usize);

impl CopyBudget {
    pub(crate) fn new() -> Self {
        Self(MAX_COPIED_TERMS)
    }

    pub(crate) fn spend(&mut self, terms: usize) -> Result<(), SqlError> {
        let left = self.0.checked_sub(terms);
        self.0 = left.ok_or_else(|| too_large(format_args!("it expands to over {MAX_COPIED_TERMS} terms")))?;
        Ok(())
    }

    pub(crate) fn copy<T: Visit + Clone>(&mut self, node: &T) -> Result<T, SqlError> {
        let mut terms = 0;
        let _ = sqlparser::ast::visit_expressions(node, |_| {
            terms += 1;
            ControlFlow::<()>::Continue(())
        });
        self.spend(terms)?;
        Ok(node.clone())
    }
}

/// Follows the depth of a tree while it is visited, and stops past a limit.
pub(crate) struct Depth {
    limit: usize,
    /// The depth at each node that has been entered and not yet left.
    path: Vec<usize>,
}

impl Depth {
    pub(crate) fn up_to(limit: usize) -> Self {
        Self { limit, path: Vec::new() }
    }

    fn descend(&mut self, levels: usize) -> ControlFlow<SqlError> {
        let depth = self.path.last().unwrap_or(&0) + levels;
        self.path.push(depth);
        if depth > self.limit { ControlFlow::Break(too_deep()) } else { ControlFlow::Continue(()) }
    }

    fn ascend(&mut self) -> ControlFlow<SqlError> {
        self.path.pop();
        ControlFlow::Continue(())
    }
}

impl Visitor for Depth {
    type Break = SqlError;

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<SqlError> {
        let mut operations = 0;
        let mut pending = vec![&*query.body];
        while let Some(body) = pending.pop() {
            if let SetExpr::SetOperation { left, right, .. } = body {
                operations += 1;
                pending.extend([&**left, &**right]);
            }
        }
        self.descend(QUERY_LEVELS + operations * COMBINATION_LEVELS)
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<SqlError> {
        self.ascend()
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<SqlError> {
        self.descend(select.from.iter().map(|from| 1 + from.joins.len()).sum::<usize>() * COMBINATION_LEVELS)
    }

    fn post_visit_select(&mut self, _: &Select) -> ControlFlow<SqlError> {
        self.ascend()
    }

    fn pre_visit_expr(&mut self, _: &Expr) -> ControlFlow<SqlError> {
        self.descend(1)
    }

    fn post_visit_expr(&mut self, _: &Expr) -> ControlFlow<SqlError> {
        self.ascend()
    }
}
