//! Binding expressions.

use sqlparser::ast::*;

use super::Binder;
use super::columns::Found;
use super::scope::Column;
use crate::dialect::is_aggregate;
use crate::names::{loosely_equal, matching};
use crate::{SqlError, tree, walk};

/// What an expression can see besides the tables, which depends on the clause that it is in.
#[derive(Clone, Copy, Default)]
pub(super) struct Clause<'a> {
    /// Output columns. A name that no table has may be one of these.
    pub(super) outputs: &'a [Found],
    /// The grouping keys, after grouping. An output's alias then wins over a column that isn't a key.
    pub(super) keys: Option<&'a [Expr]>,
    pub(super) windows: &'a [NamedWindowDefinition],
    /// Whether this is a `WHERE` or an `ON`.
    pub(super) correlating: bool,
}

impl Clause<'_> {
    /// The place of the output column called `name`.
    pub(super) fn output(&self, name: &str) -> Option<usize> {
        matching(self.outputs.iter().map(|output| output.column.name.as_str()), name).first().copied()
    }

    /// A window with the named ones that it builds on spelled out.
    fn spelled_out(&self, over: &WindowType) -> Result<WindowSpec, SqlError> {
        let named = |name: &Ident| WindowSpec {
            window_name: Some(name.clone()),
            partition_by: Vec::new(),
            order_by: Vec::new(),
            window_frame: None,
        };
        let mut window = match over {
            WindowType::WindowSpec(window) => window.clone(),
            WindowType::NamedWindow(name) => named(name),
        };
        // A window may only build on an earlier one, so this ends.
        let mut earlier = self.windows;
        while let Some(name) = window.window_name.take() {
            let place = earlier.iter().position(|definition| loosely_equal(&definition.0.value, &name.value));
            let place = place.ok_or_else(|| {
                SqlError::new("unknown-window", format!("there is no window `{}`", name.value)).at(name.span)
            })?;
            let base = match &earlier[place].1 {
                NamedWindowExpr::WindowSpec(base) => base.clone(),
                NamedWindowExpr::NamedWindow(name) => named(name),
            };
            window = WindowSpec {
                window_name: base.window_name,
                partition_by: if window.partition_by.is_empty() { base.partition_by } else { window.partition_by },
                order_by: if window.order_by.is_empty() { base.order_by } else { window.order_by },
                window_frame: window.window_frame.or(base.window_frame),
            };
            earlier = &earlier[..place];
        }
        Ok(window)
    }
}

impl Binder<'_> {
    /// Binds `expr` in place, and gives the column that it is, if it is nothing more.
    pub(super) fn expr(&mut self, expr: &mut Expr, mut clause: Clause) -> Result<Option<Column>, SqlError> {
        let found = match expr {
            Expr::Identifier(name) => Some(self.name(name, clause).map_err(|error| error.at(name.span))?),
            Expr::CompoundIdentifier(parts) => {
                Some(self.qualified(parts, clause.correlating).map_err(|error| error.at(tree::span_of(parts)))?)
            }
            Expr::Nested(inner) => return self.expr(inner, clause),
            Expr::Exists { subquery, .. } => {
                drop_wildcards(subquery);
                self.query(subquery).map(|_| None)?
            }
            Expr::Subquery(subquery) | Expr::InSubquery { subquery, .. } => self.query(subquery).map(|_| None)?,
            Expr::Function(function) => {
                if let Some(over) = &mut function.over {
                    *over = WindowType::WindowSpec(self.budget.copy(&clause.spelled_out(over)?)?);
                    clause.windows = &[];
                } else if is_aggregate(function) {
                    clause.keys = None;
                }
                None
            }
            _ => None,
        };
        if let Some(found) = found {
            *expr = found.expr;
            return Ok(Some(found.column));
        }
        for child in walk::children(expr).into_iter().flatten() {
            self.expr(child, clause)?;
        }
        Ok(None)
    }

    fn name(&mut self, ident: &Ident, clause: Clause) -> Result<Found, SqlError> {
        let from_table = self.qualified(std::slice::from_ref(ident), clause.correlating);
        let prefers_table = match (&from_table, clause.keys) {
            (Ok(found), Some(keys)) => keys.contains(&found.expr),
            (Ok(_), None) => true,
            (Err(error), _) => error.code == "ambiguous-column" && clause.correlating,
        };
        if prefers_table {
            return from_table;
        }
        let is_slot = tree::slot_name(ident).is_some();
        match clause.output(&self.name_of(ident)?).map(|place| &clause.outputs[place]) {
            Some(output) if !is_slot || output.column.named_by_slot => {
                Ok(Found { expr: tree::operand(self.budget.copy(&output.expr)?), column: output.column.clone() })
            }
            _ => from_table,
        }
    }
}

/// `EXISTS (SELECT * …)` reads no column, so none need be loaded for it.
fn drop_wildcards(query: &mut Query) {
    if let SetExpr::Select(select) = &mut *query.body
        && let [SelectItem::Wildcard(_)] = select.projection[..]
        && select.distinct.is_none()
        && query.order_by.is_none()
        && matches!(&select.group_by, GroupByExpr::Expressions(keys, _) if keys.iter().all(|key| tree::as_count(key).is_none()))
    {
        select.projection = vec![SelectItem::UnnamedExpr(tree::number(1))];
    }
}
