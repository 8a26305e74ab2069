//! Joins on equal keys to the project's tables, which the judging pass does itself by probing an index.

use std::sync::Arc;

use assay_sql::sqlparser::ast::{self, BinaryOperator, TableFactor};
use datafusion::common::Column;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::Expr;
use foldhash::HashMap;

use super::expr::Compiler;
use super::plan::Frame;
use super::planner::{Planner, Scope};
use super::syntax::{self, conjuncts, is_subquery, word};
use crate::bind::Binder;
use crate::error::Result;
use crate::lookup::{NullKeys, Probe};
use crate::values::logic::rejects_values;
use crate::values::{Kind, Term};

pub(super) struct Partners<'a, 'b> {
    planner: &'a Planner,
    binder: &'a Binder<'b>,
    /// The row's columns and its partners'.
    scope: Scope,
    /// A partner's value is fetched only if an expression turns out to use it. Until then, it has a stand-in.
    stand_ins: HashMap<Column, (Arc<Probe>, Term)>,
}

impl<'a, 'b> Partners<'a, 'b> {
    pub fn new(planner: &'a Planner, binder: &'a Binder<'b>, row: &Scope) -> Self {
        Self { planner, binder, scope: row.clone(), stand_ins: HashMap::default() }
    }

    /// Joins a table. `None` unless its condition is equal keys and tests on that table alone, none of which can fail.
    pub fn probe(&mut self, table: &TableFactor, condition: Option<&ast::Expr>) -> Result<Option<Arc<Probe>>> {
        let TableFactor::Table { name, alias: Some(alias), .. } = table else { return Ok(None) };
        let has_subquery = condition.is_some_and(|condition| syntax::contains(condition, is_subquery));
        if !self.planner.is_tuned || self.planner.with_query(word(name)).is_some() || has_subquery {
            return Ok(None);
        }
        let (input, alias) = (self.planner.table(word(name))?, &alias.name.value);
        let mut theirs = Frame::unit(&self.planner.names)?;
        theirs.scope.add(alias, input.columns.iter().cloned());
        let is_theirs = |expr| self.planner.aliases_in(expr).iter().eq([alias]);
        let is_ours = |expr| {
            let aliases = self.planner.aliases_in(expr);
            !aliases.is_empty() && !aliases.contains(alias)
        };

        let (mut view, mut pairs) = (input.view.clone(), Vec::new());
        let mut compiler = Compiler::new(self.planner, &mut theirs);
        for part in conjuncts(condition) {
            let (our_key, their_key) = match part {
                _ if is_theirs(part) => {
                    view = view.filtered(compiler.condition(part)?);
                    continue;
                }
                ast::Expr::BinaryOp { left, op: BinaryOperator::Eq, right } if is_ours(left) && is_theirs(right) => {
                    (left, right)
                }
                ast::Expr::BinaryOp { left, op: BinaryOperator::Eq, right } if is_ours(right) && is_theirs(left) => {
                    (right, left)
                }
                _ => return Ok(None),
            };
            pairs.push((self.term(our_key)?, compiler.term(their_key)?));
        }
        let keys = pairs.iter().flat_map(|(ours, theirs)| [&ours.expr, &theirs.expr]);
        if pairs.is_empty() || keys.chain(&view.filters[input.view.filters.len()..]).any(rejects_values) {
            return Ok(None);
        }
        let probe = self.binder.probe_rows(&view, &pairs, NullKeys::NeverMatch)?;
        let columns: Vec<_> =
            input.columns.iter().map(|(name, column)| (name.clone(), self.stand_in(&probe, column))).collect();
        self.scope.add(alias, columns);
        Ok(Some(probe))
    }

    /// An expression without subqueries, over the row and its partners.
    pub fn term(&self, expr: &ast::Expr) -> Result<Term> {
        let mut site = Frame::unit(&self.planner.names)?;
        site.scope = self.scope.clone();
        let term = Compiler::new(self.planner, &mut site).term(expr)?;
        Ok(Term {
            expr: self.fetching(term.expr)?,
            spelling: term.spelling.map(|text| self.fetching(text)).transpose()?,
            ..term
        })
    }

    fn stand_in(&mut self, probe: &Arc<Probe>, column: &Term) -> Term {
        if column.kind() == Kind::Null {
            return column.clone();
        }
        let mut stand_in = |value: Term| {
            let name = Column::new(Some("partner"), self.stand_ins.len().to_string());
            self.stand_ins.insert(name.clone(), (probe.clone(), value));
            Expr::Column(name)
        };
        let spelling = column.spelling.is_some().then(|| stand_in(column.text()));
        Term { expr: stand_in(column.clone()), spelling, ..column.clone() }
    }

    fn fetching(&self, expr: Expr) -> Result<Expr> {
        let fetch = |part: Expr| match part.try_as_col().and_then(|name| self.stand_ins.get(name)) {
            Some((probe, value)) => Ok(Transformed::yes(probe.partner(value).expr)),
            None => Ok(Transformed::no(part)),
        };
        Ok(expr.transform_up(fetch)?.data)
    }
}
