//! A subquery, planned once for all the outer rows.

use std::ops::ControlFlow;

use assay_sql::sqlparser::ast::{self, BinaryOperator, Query, Select, SetExpr, TableFactor, Visit, visit_expressions};
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan};

use super::{Aggregation, Frame, Table, as_key};
use crate::error::Result;
use crate::sql::expr::{Compiler, folded};
use crate::sql::planner::{Planner, Scope, Site};
use crate::sql::syntax::{conjuncts, is_subquery, word};
use crate::values::logic::{all, rejects_values};
use crate::values::{Kind, Term, keys};

/// The outer values that a piece of SQL reads.
pub(in crate::sql) struct Outer {
    /// As the outer rows have them.
    pub keys: Vec<Term>,
    /// One row for each combination, with the same keys.
    pub start: Frame,
}

/// A subquery's rows. Those of one outer row are the ones whose keys equal its `keys`.
pub(in crate::sql) struct Dependent {
    pub keys: Vec<Term>,
    pub table: Table,
    /// The value of an aggregate over no rows, if the table leaves those out.
    pub of_no_rows: Option<Term>,
}

impl Planner {
    /// With `as_value`, the caller looks after [`Dependent::of_no_rows`].
    pub fn dependent(&self, site: &mut dyn Site, query: &Query, as_value: bool) -> Result<Dependent> {
        if self.is_tuned
            && let Some(dependent) = self.on_equal_keys(site, query)?
            && (dependent.table.aggregation == Aggregation::Other || as_value && dependent.of_no_rows.is_some())
        {
            return Ok(dependent);
        }
        let Outer { keys, start } = self.outer(site, query)?;
        Ok(Dependent { keys, table: self.query(query, &start)?, of_no_rows: None })
    }

    pub fn outer(&self, site: &dyn Site, node: &impl Visit) -> Result<Outer> {
        let mut read = Vec::from_iter(self.columns_in(node));
        read.retain(|name| site.scope().columns.contains_key(name));
        let mut keys = Vec::new();
        for column in read.iter().map(|name| &site.scope().columns[name]).filter(|column| column.kind() != Kind::Null) {
            keys.push(Term { spelling: None, ..as_key(column)? });
            keys.extend(column.spelling.is_some().then(|| column.text()));
        }
        let mut start = if keys.is_empty() { Frame::unit(&self.names)? } else { site.distinct(&keys)? };
        let mut held = start.keys.iter().map(|key| key.expr.clone());
        for name in read {
            let mut column = site.scope().columns[&name].clone();
            if column.kind() != Kind::Null {
                [&mut column.expr]
                    .into_iter()
                    .chain(&mut column.spelling)
                    .zip(&mut held)
                    .for_each(|(part, key)| *part = key);
            }
            start.scope.columns.insert(name, column);
        }
        Ok(Outer { keys, start })
    }

    /// The usual subquery meets the outer row only in `WHERE its_key = our_key`. It then needs no outer values at all.
    fn on_equal_keys(&self, site: &mut dyn Site, query: &Query) -> Result<Option<Dependent>> {
        let mut stripped = query.clone();
        let SetExpr::Select(select) = &mut *stripped.body else { return Ok(None) };
        let condition = select.selection.take();
        let (links, others): (Vec<_>, Vec<_>) =
            conjuncts(condition.as_ref()).into_iter().partition(|part| self.reads(*part, site.scope()));
        let links: Option<Vec<_>> = links.into_iter().map(|link| self.sides(link, site.scope())).collect();
        let (Some(links @ [_, ..]), SetExpr::Select(select)) = (links.as_deref(), &*stripped.body) else {
            return Ok(None);
        };
        // Trying both ways at each level of nesting would double the work each time.
        if self.nests(query, select) || self.reads(&stripped, site.scope()) {
            return Ok(None);
        }

        let start = Frame::unit(&self.names)?;
        let mut frame = start.clone();
        select.from.iter().try_for_each(|tables| self.add_tables(&mut frame, tables))?;
        self.keep_all(&mut frame, others)?;
        let mut pair = |(ours, theirs): &(&ast::Expr, &ast::Expr)| {
            keys::pair(&Compiler::new(self, site).term(ours)?, &Compiler::new(self, &mut frame).term(theirs)?)
        };
        let (keys, theirs): (Vec<_>, Vec<_>) = links.iter().map(&mut pair).collect::<Result<_>>()?;
        frame.key_by(&theirs)?;
        frame.filter(all(frame.keys.iter().map(|key| key.expr.clone().is_not_null())))?;
        let order_by = query.order_by.as_ref().map(|order| &order.kind);
        let table = self.limited(self.select_from(frame, select, order_by, &start)?, query)?;

        // Rows that no outer row asks for are evaluated too, so none may be able to stop the check.
        let mut exprs = keys.iter().chain(&table.columns).map(|term| &term.expr);
        if exprs.any(rejects_values) || can_reject(&table.frame.plan) {
            return Ok(None);
        }
        let of_no_rows = match (table.aggregation, table.columns.as_slice()) {
            (Aggregation::OneRow, [value]) => Some(over_nulls(value, &table.frame.plan)?),
            _ => None,
        };
        Ok(Some(Dependent { keys, table, of_no_rows }))
    }

    fn nests(&self, query: &Query, select: &Select) -> bool {
        let mut tables =
            select.from.iter().flat_map(|from| from.joins.iter().map(|join| &join.relation).chain([&from.relation]));
        let stop_at_subquery =
            |part: &ast::Expr| if is_subquery(part) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        !tables.all(|table| matches!(table, TableFactor::Table { name, .. } if self.with_query(word(name)).is_none()))
            || visit_expressions(query, stop_at_subquery).is_break()
    }

    /// The outer and the inner side of an equality between the two.
    fn sides<'a>(&self, link: &'a ast::Expr, outer: &Scope) -> Option<(&'a ast::Expr, &'a ast::Expr)> {
        let ast::Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = link else { return None };
        let is_all = |side: &ast::Expr, is_outer| {
            let columns = self.columns_in(side);
            !columns.is_empty() && columns.iter().all(|name| outer.columns.contains_key(name) == is_outer)
        };
        [(&**left, &**right), (right, left)]
            .into_iter()
            .find(|(ours, theirs)| is_all(ours, true) && is_all(theirs, false))
    }
}

fn can_reject(plan: &LogicalPlan) -> bool {
    plan.exists(|node| Ok(node.expressions().iter().any(rejects_values))).unwrap_or(true)
}

fn over_nulls(value: &Term, plan: &LogicalPlan) -> Result<Term> {
    let blank = |part: Expr| match part {
        Expr::Column(_) => Ok(Transformed::yes(Term::null(&part.get_type(plan.schema())?)?.expr)),
        other => Ok(Transformed::no(other)),
    };
    Ok(folded(Term { expr: value.expr.clone().transform_up(blank)?.data, spelling: None, ..value.clone() }))
}
