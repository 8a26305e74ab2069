//! What a query's rows mean, and what each meaning demands of the query.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlparser::ast::{Expr, JoinOperator, Query, Select, SelectItem};

use crate::dialect::is_aggregate;
use crate::names::loosely_equal;
use crate::{SqlError, tree, walk};

/// The output column that holds a full query's verdict.
pub(crate) const CONDITION: &str = "condition";

/// What a query's rows mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    /// An expression over one row, with any joins. TRUE means valid.
    Predicate,
    /// Merge columns and a `condition`. TRUE means fail.
    RowQuery,
    /// One row with a `condition`. TRUE means fail.
    DatasetQuery,
    /// The merge columns of the rows that fail.
    Violations,
    /// One cell, for DQDL's `CustomSql` with a condition.
    Cell,
    /// The rows that pass, for DQDL's `CustomSql` without a condition.
    GoodRows,
}

/// What a full query gives its verdict on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum QueryLevel {
    /// Each row, found by `merge_on`.
    Row,
    /// The whole table.
    Dataset,
}

impl Shape {
    pub(crate) fn has_condition(self) -> bool {
        matches!(self, Self::RowQuery | Self::DatasetQuery)
    }

    /// Finds the mistakes that show without the tables' columns. `query` has been rewritten from its dialect.
    pub(crate) fn check(self, query: &Query, merge_on: &[String]) -> Result<(), SqlError> {
        let merges = matches!(self, Self::RowQuery | Self::Violations);
        if merges && merge_on.is_empty() {
            let message =
                "a row-level query needs `merge_on`, to say which rows of the table each of its rows is about";
            return Err(
                SqlError::new("missing-merge-on", message).with_help("add `merge_on: [id]`, and select those columns")
            );
        }
        if !merges && !merge_on.is_empty() {
            let kind = if self == Self::Predicate { "a predicate" } else { "a dataset-level query" };
            let error = SqlError::new("needless-merge-on", format!("{kind} takes no `merge_on`"));
            return Err(error.with_help("remove it, or write a `SELECT` with `level: row`"));
        }
        match tree::first_select(query) {
            Some(select) if self == Self::Predicate => check_predicate(select),
            Some(select) => self.check_outputs(select, merge_on).map_err(|error| error.at(select.select_token.0.span)),
            None => Ok(()),
        }
    }

    fn check_outputs(self, select: &Select, merge_on: &[String]) -> Result<(), SqlError> {
        let mut names = Vec::new();
        for item in &select.projection {
            names.push(match item {
                SelectItem::ExprWithAlias { alias: name, .. } | SelectItem::UnnamedExpr(Expr::Identifier(name)) => {
                    Some(name)
                }
                SelectItem::UnnamedExpr(Expr::CompoundIdentifier(parts)) => parts.last(),
                SelectItem::UnnamedExpr(_) => None,
                _ => return Ok(()),
            });
        }
        let selects = |wanted: &str| {
            names.iter().flatten().any(|name| loosely_equal(tree::slot_name(name).unwrap_or(&name.value), wanted))
        };
        if self.has_condition() && !selects(CONDITION) {
            return Err(no_condition());
        }
        // A column may be selected under another name, so only too few columns prove that one is missing.
        let too_few = names.len() < merge_on.len() + usize::from(self.has_condition());
        match merge_on.iter().find(|key| too_few && !selects(key)) {
            Some(key) => Err(merge_column_not_selected(key)),
            None => Ok(()),
        }
    }
}

fn check_predicate(select: &Select) -> Result<(), SqlError> {
    use JoinOperator::{CrossJoin, Inner, Join, Left, LeftOuter};
    let mut joins = select.from.iter().flat_map(|from| &from.joins);
    if !joins.all(|join| matches!(join.join_operator, Join(_) | Inner(_) | Left(_) | LeftOuter(_) | CrossJoin(_))) {
        let message = "a predicate judges the monitored table's rows, so its joins must be LEFT, INNER or CROSS";
        return Err(SqlError::new("predicate-join", message).with_help("for other joins, write a query with `level`"));
    }
    match select.projection.first() {
        Some(SelectItem::ExprWithAlias { expr, .. }) => check_one_row(&mut expr.clone()),
        _ => Ok(()),
    }
}

fn check_one_row(expr: &mut Expr) -> Result<(), SqlError> {
    if let Expr::Function(function) = expr
        && (function.over.is_some() || is_aggregate(function))
    {
        let message = format!("`{}` looks at many rows, but a predicate sees one", tree::function_name(function));
        let help = "put it in a subquery, or write a `SELECT` with `level: row` or `level: dataset`";
        let span = tree::span_of(&tree::name_parts(&function.name));
        return Err(SqlError::new("aggregate-in-predicate", message).with_help(help).at(span));
    }
    walk::children(expr).into_iter().flatten().try_for_each(check_one_row)
}

pub(crate) fn no_condition() -> SqlError {
    SqlError::new("missing-condition", "the query returns no column called `condition`")
        .with_help("select a boolean `AS condition`, which is TRUE where the data is bad")
}

pub(crate) fn merge_column_not_selected(name: &str) -> SqlError {
    SqlError::new("merge-column-not-selected", format!("the query doesn't return the merge column `{name}`"))
        .with_help("every column in `merge_on` must be in the SELECT list")
}

pub(crate) fn no_input_view() -> SqlError {
    SqlError::new(
        "no-input-view",
        "the query never reads `{{input_view}}`, so it says nothing about the monitored table",
    )
    .with_help("read the monitored table with `FROM {{input_view}}`, which also applies its filters")
}
