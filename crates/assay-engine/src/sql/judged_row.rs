//! Expressions over the row that is being judged, whose subqueries become lookups.

use assay_sql::ROW_ALIAS;
use assay_sql::sqlparser::ast::{GroupByExpr, Query, SelectItem, SetExpr};
use datafusion::logical_expr::Expr;

use super::partners::Partners;
use super::plan::Frame;
use super::planner::{Input, Names, Planner, Scope, Site};
use super::syntax::{self, is_aggregate};
use crate::bind::Binder;
use crate::error::Result;
use crate::lookup::{NullKeys, Source};
use crate::values::Term;

pub(super) struct JudgedRow<'a, 'b> {
    pub binder: &'a Binder<'b>,
    pub scope: Scope,
    names: Names,
}

impl<'a, 'b> JudgedRow<'a, 'b> {
    pub fn new(binder: &'a Binder<'b>, input: &Input, names: &Names) -> Self {
        let mut scope = Scope::default();
        scope.add(ROW_ALIAS, input.columns.iter().cloned());
        Self { binder, scope, names: names.clone() }
    }
}

impl Site for JudgedRow<'_, '_> {
    fn scope(&self) -> &Scope {
        &self.scope
    }

    fn distinct(&self, keys: &[Term]) -> Result<Frame> {
        let (rows, keys) = Frame::scan(self.binder.view(), keys, &self.names)?;
        rows.into_distinct(keys)
    }

    fn attach(&mut self, keys: &[Term], summary: Frame, columns: &[Term]) -> Result<Vec<Term>> {
        let (ours, theirs) = match keys {
            // A lookup needs a key, so all the rows get the same.
            [] => (vec![Term::constant(0i64.into())], vec![Term::constant(0i64.into())]),
            _ => (keys.to_vec(), summary.keys.clone()),
        };
        let outputs = theirs.iter().chain(columns).map(|output| (self.names.fresh("output"), output.clone()));
        let source = Source::Keyed { plan: summary.project(outputs)?, keys: theirs.len() };
        let probe = self.binder.probe(source, NullKeys::Match, ours);
        let fetch = |(place, column): (usize, &Term)| Term {
            decimal_comma: column.decimal_comma,
            ..probe.column(place, column.data_type.clone())
        };
        Ok(columns.iter().enumerate().map(fetch).collect())
    }

    /// `EXISTS (SELECT … FROM table WHERE key = ours)` is a foreign key.
    fn exists_directly(&mut self, planner: &Planner, query: &Query) -> Result<Option<Expr>> {
        let SetExpr::Select(select) = &*query.body else { return Ok(None) };
        let is_plain = |item: &SelectItem| matches!(item, SelectItem::ExprWithAlias { expr, .. } if !syntax::contains(expr, is_aggregate));
        let keeps_each_row = select.projection.iter().all(is_plain)
            && matches!(&select.group_by, GroupByExpr::Expressions(keys, _) if keys.is_empty())
            && (select.having.is_none() && select.qualify.is_none())
            && (query.limit_clause.is_none() && query.order_by.is_none());
        match select.from.as_slice() {
            [from] if keeps_each_row && from.joins.is_empty() => {
                let probe = Partners::new(planner, self.binder, &self.scope)
                    .probe(&from.relation, select.selection.as_ref())?;
                Ok(probe.map(|probe| probe.found()))
            }
            _ => Ok(None),
        }
    }
}
