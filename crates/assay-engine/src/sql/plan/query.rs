//! Whole queries: their bodies, their order and their limits.

use assay_sql::sqlparser::ast::{self, LimitClause, OrderByKind, Query, SetExpr};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::lit;

use super::{Frame, SortKey};
use crate::error::{Error, Result};
use crate::sql::expr::Compiler;
use crate::sql::planner::Planner;
use crate::sql::syntax::unsupported;
use crate::values::{Kind, Term};

/// A query's rows, and its output columns as expressions over them.
#[derive(Clone)]
pub(in crate::sql) struct Table {
    pub frame: Frame,
    pub names: Vec<String>,
    pub columns: Vec<Term>,
    pub aggregation: Aggregation,
}

/// Whether a query aggregates all its rows into one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::sql) enum Aggregation {
    OneRow,
    /// Later clauses work on that row, and may remove it.
    AtMostOneRow,
    Other,
}

impl Planner {
    /// `start` holds the outer values that the query reads.
    pub fn query(&self, query: &Query, start: &Frame) -> Result<Table> {
        let order_by = query.order_by.as_ref().map(|order| &order.kind);
        let table = match &*query.body {
            SetExpr::Select(select) => self.select(select, order_by, start)?,
            body => {
                let mut table = self.body(body, start)?;
                self.order(&mut table, order_by)?;
                table
            }
        };
        self.limited(table, query)
    }

    pub(super) fn limited(&self, mut table: Table, query: &Query) -> Result<Table> {
        let (count, skip) = match &query.limit_clause {
            None => return Ok(table),
            Some(LimitClause::LimitOffset { limit, offset, .. }) => {
                (limit.as_ref(), offset.as_ref().map(|it| &it.value))
            }
            Some(LimitClause::OffsetCommaLimit { offset, limit }) => (Some(limit), Some(offset)),
        };
        if table.aggregation == Aggregation::OneRow {
            table.aggregation = Aggregation::AtMostOneRow;
        }
        table.frame.limit(self.count(skip)?.unwrap_or(0), self.count(count)?)?;
        Ok(table)
    }

    pub(super) fn body(&self, body: &SetExpr, start: &Frame) -> Result<Table> {
        match body {
            SetExpr::Select(select) => self.select(select, None, start),
            SetExpr::Query(query) => self.query(query, start),
            SetExpr::Values(values) => self.values(values, start),
            SetExpr::SetOperation { left, op, set_quantifier, right } => {
                self.body(left, start)?.combine(*op, *set_quantifier, self.body(right, start)?)
            }
            _ => Err(unsupported("this kind of query")),
        }
    }

    /// Nothing is sorted until a limit, a window or an aggregate needs the order.
    pub(super) fn order(&self, table: &mut Table, order_by: Option<&OrderByKind>) -> Result<()> {
        let mut order: Vec<_> = match order_by {
            None => return Ok(()),
            Some(OrderByKind::All(options)) => {
                table.columns.iter().map(|column| SortKey::new(column.clone(), options)).collect()
            }
            Some(OrderByKind::Expressions(keys)) => {
                let mut compiler = Compiler::new(self, &mut table.frame);
                keys.iter().map(|key| compiler.sort_key(key, &table.columns)).collect::<Result<_>>()?
            }
        };
        order.append(&mut table.frame.order);
        table.frame.order = order;
        Ok(())
    }

    fn count(&self, written: Option<&ast::Expr>) -> Result<Option<i64>> {
        let Some(written) = written else { return Ok(None) };
        let count = Compiler::new(self, &mut Frame::unit(&self.names)?).term(written)?;
        match count.literal() {
            _ if count.kind() == Kind::Null => Ok(None),
            Some(&ScalarValue::Int64(Some(count @ 0..))) => Ok(Some(count)),
            _ => Err(Error::rule("`LIMIT` and `OFFSET` take a constant whole number that is not negative")),
        }
    }
}

impl Frame {
    pub(super) fn limit(&mut self, skip: i64, count: Option<i64>) -> Result<()> {
        if !self.keys.is_empty() {
            let place = self.number_rows(&[])?.expr;
            let last = count.map_or(i64::MAX, |count| count.saturating_add(skip));
            return self.filter(place.clone().gt(lit(skip)).and(place.lt_eq(lit(last))));
        }
        let sorts = self.sorts(&self.order.clone())?;
        let sorted = if sorts.is_empty() { self.builder() } else { self.builder().sort(sorts)? };
        self.restart(sorted.limit(skip as usize, count.map(|count| count as usize))?)
    }
}
