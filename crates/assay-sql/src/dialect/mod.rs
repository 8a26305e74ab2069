//! The flavours of SQL that a rule may be written in, and their rewriting into what the engine plans.

mod casts;
mod clauses;
mod formats;
mod functions;
mod operators;
mod recipe;
mod regex;
mod spark;
mod standard;
mod tsql;

use std::ops::ControlFlow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlparser::ast::{Expr, Query, Select, TableFactor, VisitMut, VisitorMut};

pub use self::functions::{function_names, is_aggregate};
pub use self::regex::compile_java_regex;
use crate::SqlError;
use crate::error::{flow, outcome};
use crate::limits::CopyBudget;

/// The quoting, operators and functions that a rule's SQL uses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    /// Standard SQL, with the everyday functions of PostgreSQL and DuckDB.
    #[default]
    Standard,
    /// Spark SQL, as in Databricks and AWS Glue.
    Spark,
    /// Transact-SQL, as in SQL Server.
    Tsql,
}

/// Whether parameters have their values yet. Until they do, a slot may stand where a constant must.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slots {
    Unfilled,
    Filled,
}

/// Rewrites a guarded query from its dialect, and refuses the functions that aren't known to be harmless.
pub(crate) fn rewrite(query: &mut Query, dialect: Dialect, slots: Slots) -> Result<(), SqlError> {
    outcome(query.visit(&mut Rewriter { dialect, slots, budget: CopyBudget::new() }))
}

struct Rewriter {
    dialect: Dialect,
    slots: Slots,
    budget: CopyBudget,
}

impl VisitorMut for Rewriter {
    type Break = SqlError;

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<SqlError> {
        clauses::query(query, self.dialect);
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<SqlError> {
        clauses::select(select, self.dialect);
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<SqlError> {
        if let TableFactor::NestedJoin { table_with_joins, .. } = table {
            clauses::joins(table_with_joins);
        }
        ControlFlow::Continue(())
    }

    // Children first, so that what a rewrite puts out is never rewritten again.
    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<SqlError> {
        flow(self.expr(crate::tree::take(expr)).map(|rewritten| *expr = rewritten))
    }
}
