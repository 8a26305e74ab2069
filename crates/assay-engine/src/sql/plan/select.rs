//! One `SELECT`, clause by clause.

use assay_sql::sqlparser::ast::{self, Distinct, GroupByExpr, OrderByKind, Select, SelectItem};
use datafusion::logical_expr::lit;

use super::aggregates::Call;
use super::{Aggregates, Aggregation, Frame, Table};
use crate::error::Result;
use crate::sql::expr::{Compiler, or_zero};
use crate::sql::planner::{Planner, Scope, Site};
use crate::sql::syntax::{
    self, bare, column_name, conjuncts, is_aggregate, is_subquery, is_window, ordinal, unsupported,
};
use crate::values::logic::{all, rejects_values};

impl Planner {
    pub(super) fn select(&self, select: &Select, order_by: Option<&OrderByKind>, start: &Frame) -> Result<Table> {
        let mut frame = start.clone();
        select.from.iter().try_for_each(|tables| self.add_tables(&mut frame, tables))?;
        self.keep_where(&mut frame, select.selection.as_ref())?;
        self.select_from(frame, select, order_by, start)
    }

    /// The clauses that follow `WHERE`.
    pub(super) fn select_from(
        &self,
        mut frame: Frame,
        select: &Select,
        order_by: Option<&OrderByKind>,
        start: &Frame,
    ) -> Result<Table> {
        let (names, outputs): (Vec<_>, Vec<_>) = select.projection.iter().map(output).collect::<Result<_>>()?;
        let distinct_on = if let Some(Distinct::On(keys)) = &select.distinct { keys.as_slice() } else { &[] };
        let sorted_by = if let Some(OrderByKind::Expressions(keys)) = order_by { keys.as_slice() } else { &[] };
        let mut late = outputs.clone();
        late.extend(
            select.having.iter().chain(&select.qualify).chain(distinct_on).chain(sorted_by.iter().map(|key| &key.expr)),
        );

        let aggregates = syntax::find(late.iter().copied(), is_aggregate);
        let keys = grouping_keys(&select.group_by, &outputs);
        let windows = syntax::find(late, is_window);
        let has_more =
            select.having.is_some() || select.qualify.is_some() || select.distinct.is_some() || !windows.is_empty();
        let aggregation = match keys.is_empty() && (!aggregates.is_empty() || select.having.is_some()) {
            true if has_more => Aggregation::AtMostOneRow,
            true => Aggregation::OneRow,
            false => Aggregation::Other,
        };
        if aggregation != Aggregation::Other || !keys.is_empty() {
            self.group(&mut frame, &keys, aggregates, start)?;
            self.keep_where(&mut frame, select.having.as_ref())?;
        }
        for window in windows {
            if let ast::Expr::Function(call) = &window {
                let column = self.window(&mut frame, call)?;
                frame.scope.computed.insert(window, column);
            }
        }
        self.keep_where(&mut frame, select.qualify.as_ref())?;

        let mut columns = Compiler::new(self, &mut frame).terms(outputs.iter().copied())?;
        if select.distinct == Some(Distinct::Distinct) {
            columns = frame.group(&columns, Aggregates::new(&self.names))?;
            frame.scope = start.scope.clone();
        }
        let mut table = Table { frame, names, columns, aggregation };
        self.order(&mut table, order_by)?;
        if !distinct_on.is_empty() {
            let keys = distinct_on.iter().map(|key| resolved(key, &outputs));
            let keys = Compiler::new(self, &mut table.frame).terms(keys)?;
            let place = table.frame.number_rows(&keys)?;
            table.frame.filter(place.expr.eq(lit(1i64)))?;
        }
        Ok(table)
    }

    pub(super) fn keep_where(&self, frame: &mut Frame, condition: Option<&ast::Expr>) -> Result<()> {
        self.keep_all(frame, conjuncts(condition))
    }

    /// Conditions that can't fail go first, so that they guard the others.
    pub(super) fn keep_all(&self, frame: &mut Frame, conditions: Vec<&ast::Expr>) -> Result<()> {
        let (nested, plain): (Vec<_>, Vec<_>) =
            conditions.into_iter().partition(|part| syntax::contains(part, is_subquery));
        let (mut safe, mut guarded) = (Vec::new(), Vec::new());
        for part in plain {
            let mut compiler = Compiler::pairing_keys(self, frame);
            let (links_tables, test) = (compiler.links_tables(part), compiler.condition(part)?);
            if rejects_values(&test) && !links_tables { guarded.push(test) } else { safe.push(test) }
        }
        if !safe.is_empty() {
            frame.filter_anywhere(all(safe))?;
        }
        guarded.into_iter().try_for_each(|test| frame.filter(test))?;
        let mut compiler = Compiler::pairing_keys(self, frame);
        let tests = nested.into_iter().map(|part| compiler.condition(part)).collect::<Result<Vec<_>>>()?;
        tests.into_iter().try_for_each(|test| frame.filter(test))
    }

    fn group(
        &self,
        frame: &mut Frame,
        keys: &[&ast::Expr],
        calls: impl IntoIterator<Item = ast::Expr>,
        start: &Frame,
    ) -> Result<()> {
        // Without `GROUP BY`, a correlated subquery has a row even for the outer values that find none.
        let fills_gaps = keys.is_empty() && !frame.keys.is_empty();
        let (mut aggregates, mut scope) = (Aggregates::new(&self.names), Scope::clone(&start.scope));
        for written in calls {
            let ast::Expr::Function(function) = &written else { continue };
            let call = Call::compile(function, &mut Compiler::new(self, frame))?;
            let result = call.reduce(&frame.order, &mut |reduction| {
                let is_count = matches!(reduction.function.name(), "count" | "regr_count");
                let column = aggregates.add(reduction)?;
                if fills_gaps && is_count { or_zero(&column) } else { Ok(column) }
            })?;
            scope.computed.insert(written, result);
        }
        aggregates.count_rows()?;
        let results = aggregates.columns();
        let values = Compiler::new(self, frame).terms(keys.iter().copied())?;
        for ((key, value), column) in keys.iter().zip(&values).zip(frame.group(&values, aggregates)?) {
            match column_name(key) {
                Some(name) => drop(scope.columns.insert(name, column)),
                None if value.literal().is_none() => drop(scope.computed.insert(bare(key).clone(), column)),
                None => {}
            }
        }
        if fills_gaps && !start.keys.is_empty() {
            let groups = std::mem::replace(frame, start.clone());
            frame.attach(&start.keys, groups, &results)?;
        }
        frame.scope = scope;
        Ok(())
    }
}

fn output(item: &SelectItem) -> Result<(String, &ast::Expr)> {
    match item {
        SelectItem::ExprWithAlias { expr, alias } => Ok((alias.value.clone(), expr)),
        _ => Err(unsupported("this kind of output column")),
    }
}

fn resolved<'a>(key: &'a ast::Expr, outputs: &[&'a ast::Expr]) -> &'a ast::Expr {
    ordinal(key).and_then(|place| outputs.get(place).copied()).unwrap_or(key)
}

fn grouping_keys<'a>(group_by: &'a GroupByExpr, outputs: &[&'a ast::Expr]) -> Vec<&'a ast::Expr> {
    match group_by {
        GroupByExpr::Expressions(keys, _) => keys.iter().map(|key| resolved(key, outputs)).collect(),
        GroupByExpr::All(_) => {
            let is_key = |output: &&ast::Expr| {
                !syntax::contains(output, |part| is_aggregate(part) || is_window(part))
                    && syntax::contains(output, |part| column_name(part).is_some())
            };
            outputs.iter().copied().filter(is_key).collect()
        }
    }
}
