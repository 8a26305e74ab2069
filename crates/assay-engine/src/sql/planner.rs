//! What all the parts of one query share while it is planned.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use assay_sql::sqlparser::ast::{Cte, Expr as Syntax, Query, Visit, Visitor, visit_expressions, visit_relations};
use chrono::{DateTime, Utc};
use datafusion::logical_expr::Expr;
use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::plan::Frame;
use super::syntax::{ColumnName, column_name, word};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::View;
use crate::values::Term;

pub(super) struct Planner {
    pub now: DateTime<Utc>,
    pub is_tuned: bool,
    pub names: Names,
    tables: IndexMap<String, Input>,
    with_queries: HashMap<String, Cte>,
}

/// A table that the query reads, with the columns that it names.
#[derive(Clone)]
pub(super) struct Input {
    pub view: View,
    pub columns: Vec<(String, Term)>,
}

impl Planner {
    pub fn new(query: &Query, tables: IndexMap<String, Input>, context: &Context) -> Self {
        let (now, is_tuned) = (context.options.now, context.is_tuned());
        let mut planner = Self { now, is_tuned, names: Names::default(), tables, with_queries: HashMap::default() };
        let _ = query.visit(&mut planner);
        planner
    }

    pub fn table(&self, name: &str) -> Result<&Input> {
        self.tables.get(name).ok_or_else(|| Error::rule(format!("there is no table `{name}`")))
    }

    pub fn with_query(&self, name: &str) -> Option<&Cte> {
        self.with_queries.get(name)
    }

    /// The columns that a piece of SQL names, in its subqueries and the `WITH` queries that it reads too.
    pub fn columns_in(&self, node: &impl Visit) -> IndexSet<ColumnName> {
        let mut columns = IndexSet::new();
        let _ = visit_expressions(node, |expr| {
            columns.extend(column_name(expr));
            ControlFlow::<()>::Continue(())
        });
        let _ = visit_relations(node, |name| {
            columns.extend(self.with_query(word(name)).into_iter().flat_map(|with| self.columns_in(&with.query)));
            ControlFlow::<()>::Continue(())
        });
        columns
    }

    pub fn aliases_in(&self, expr: &Syntax) -> IndexSet<String> {
        self.columns_in(expr).into_iter().map(|(alias, _)| alias).collect()
    }

    pub fn reads(&self, node: &impl Visit, scope: &Scope) -> bool {
        self.columns_in(node).iter().any(|name| scope.columns.contains_key(name))
    }
}

/// Gathers the `WITH` queries, whose names binding has made unique.
impl Visitor for Planner {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        for with in query.with.iter().flat_map(|with| &with.cte_tables) {
            self.with_queries.insert(with.alias.name.value.clone(), with.clone());
        }
        ControlFlow::Continue(())
    }
}

/// Names the columns of plans. No two have the same name, so none needs a qualifier.
#[derive(Clone, Default)]
pub(super) struct Names(Rc<Cell<usize>>);

impl Names {
    pub fn fresh(&self, hint: &str) -> String {
        format!("{hint}#{}", self.0.replace(self.0.get() + 1))
    }
}

/// What an expression can see.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub columns: IndexMap<ColumnName, Term>,
    /// Grouping keys, aggregates and the like, which the plan has worked out already.
    pub computed: HashMap<Syntax, Term>,
}

impl Scope {
    pub fn add(&mut self, alias: &str, columns: impl IntoIterator<Item = (String, Term)>) {
        self.columns.extend(columns.into_iter().map(|(name, term)| ((alias.to_owned(), name), term)));
    }
}

/// The rows that an expression is evaluated on: those of a plan, or of the monitored table as it is judged.
pub(super) trait Site {
    fn scope(&self) -> &Scope;

    /// One row for each combination of `keys` that occurs here, which are its own keys.
    fn distinct(&self, keys: &[Term]) -> Result<Frame>;

    /// Fetches columns from `summary`, which has at most one row for each of its keys, or one row if it has no keys.
    /// A NULL key finds a NULL key, and a row with no partner gets NULLs.
    fn attach(&mut self, keys: &[Term], summary: Frame, columns: &[Term]) -> Result<Vec<Term>>;

    /// Whether `query` has rows, if that can be told without planning it.
    fn exists_directly(&mut self, _planner: &Planner, _query: &Query) -> Result<Option<Expr>> {
        Ok(None)
    }
}
