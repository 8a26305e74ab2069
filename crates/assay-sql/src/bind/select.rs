//! Binding queries: `WITH`, set operations and the clauses of a `SELECT`.

use sqlparser::ast::*;

use super::columns::{Found, missing};
use super::expr::Clause;
use super::scope::{Column, Scope};
use super::{Binder, Names};
use crate::names::loosely_equal;
use crate::{SqlError, tree};

impl Binder<'_> {
    /// Binds `query` in place, and gives its output columns.
    pub(super) fn query(&mut self, query: &mut Query) -> Result<Vec<Column>, SqlError> {
        for cte in query.with.iter_mut().flat_map(|with| &mut with.cte_tables) {
            let mut columns = self.query(&mut cte.query)?;
            self.rename(&mut cte.alias, &mut columns)?;
            cte.alias.name = tree::quoted(&cte.alias.name.value);
            self.ctes.insert(cte.alias.name.value.clone(), columns);
        }
        if let Some(LimitClause::LimitOffset { limit, offset, .. }) = &mut query.limit_clause {
            for count in limit.iter_mut().chain(offset.iter_mut().map(|offset| &mut offset.value)) {
                self.expr(count, Clause::default())?;
            }
        }
        let order_by = match &mut query.order_by {
            Some(OrderBy { kind: OrderByKind::Expressions(keys), .. }) => keys.as_mut_slice(),
            _ => &mut [],
        };
        if let SetExpr::Select(select) = &mut *query.body {
            return self.select(select, order_by);
        }
        let columns = self.body(&mut query.body)?;
        let outputs: Vec<_> = (columns.iter().cloned())
            .map(|column| Found { expr: Expr::Identifier(tree::quoted(&column.field)), column })
            .collect();
        let outer = std::mem::take(&mut self.scopes);
        for key in order_by {
            self.sort_key(&mut key.expr, Clause { outputs: &outputs, ..Clause::default() })?;
        }
        self.scopes = outer;
        Ok(columns)
    }

    fn body(&mut self, body: &mut SetExpr) -> Result<Vec<Column>, SqlError> {
        match body {
            SetExpr::Select(select) => self.select(select, &mut []),
            SetExpr::Query(query) => self.query(query),
            SetExpr::SetOperation { left, op, set_quantifier, right } => {
                let (mut columns, others) = (self.body(left)?, self.body(right)?);
                if matches!(
                    set_quantifier,
                    SetQuantifier::ByName | SetQuantifier::AllByName | SetQuantifier::DistinctByName
                ) {
                    let is_new = |other: &Column| columns.iter().all(|column| column.field != other.field);
                    let new: Vec<_> = others.into_iter().filter(is_new).collect();
                    columns.extend(new);
                } else if columns.len() != others.len() {
                    let message = format!("the sides of {op} have {} and {} columns", columns.len(), others.len());
                    return Err(SqlError::new("column-count", message));
                }
                Ok(columns)
            }
            SetExpr::Values(values) => {
                for value in values.rows.iter_mut().flat_map(|row| &mut row.content) {
                    self.expr(value, Clause::default())?;
                }
                let width = values.rows.first().map_or(0, |row| row.content.len());
                Ok((1..=width).map(|place| computed(format!("column{place}"))).collect())
            }
            _ => Err(SqlError::unsupported("this kind of query")),
        }
    }

    fn select(&mut self, select: &mut Select, order_by: &mut [OrderByExpr]) -> Result<Vec<Column>, SqlError> {
        self.scopes.push(Scope::default());
        select.from.iter_mut().try_for_each(|from| self.joined_tables(from))?;
        let windows = std::mem::take(&mut select.named_window);
        let outputs = self.outputs(std::mem::take(&mut select.projection), &windows)?;
        let clause = Clause { outputs: &outputs, windows: &windows, ..Clause::default() };
        if let Some(selection) = &mut select.selection {
            self.expr(selection, Clause { correlating: true, ..clause })?;
        }

        let mut keys = Vec::new();
        if let GroupByExpr::Expressions(group_by, _) = &mut select.group_by {
            for key in group_by {
                match ordinal(key, &outputs)? {
                    Some(output) => keys.push(self.budget.copy(&output.expr)?),
                    None => {
                        self.expr(key, clause)?;
                        keys.push(key.clone());
                        // A number here would be read as an ordinal, so a constant output goes by its real one.
                        if let Some(place) =
                            outputs.iter().position(|output| output.expr == *tree::unparenthesised(key))
                        {
                            *key = tree::number(place + 1);
                        }
                    }
                }
            }
        }
        let is_grouped = !keys.is_empty() || select.having.is_some();
        let grouped = Clause { keys: is_grouped.then_some(&keys), ..clause };
        for condition in select.having.iter_mut().chain(&mut select.qualify) {
            self.expr(condition, grouped)?;
        }
        if let Some(Distinct::On(on)) = &mut select.distinct {
            for key in on {
                self.expr(key, grouped)?;
            }
        }
        for key in order_by {
            self.sort_key(&mut key.expr, grouped)?;
        }
        self.scopes.pop();

        let mut columns = Vec::new();
        for Found { expr, column } in outputs {
            select.projection.push(SelectItem::ExprWithAlias { expr, alias: tree::quoted(&column.field) });
            columns.push(column);
        }
        Ok(columns)
    }

    /// In `ORDER BY`, a bare name is an output before it is a table's column. Outputs become ordinals.
    fn sort_key(&mut self, key: &mut Expr, clause: Clause) -> Result<(), SqlError> {
        if ordinal(key, clause.outputs)?.is_some() {
            return Ok(());
        }
        let mut place = match key {
            Expr::Identifier(name) => clause
                .output(&self.name_of(name)?)
                .filter(|&place| tree::slot_name(name).is_none() || clause.outputs[place].column.named_by_slot),
            _ => None,
        };
        if place.is_none() {
            self.expr(key, clause)?;
            place = clause.outputs.iter().position(|output| output.expr == *key);
        }
        if let Some(place) = place {
            *key = tree::number(place + 1);
        }
        Ok(())
    }

    fn outputs(&mut self, items: Vec<SelectItem>, windows: &[NamedWindowDefinition]) -> Result<Vec<Found>, SqlError> {
        let mut outputs = Vec::new();
        for item in items {
            let (mut expr, alias) = match item {
                SelectItem::UnnamedExpr(expr) => (expr, None),
                SelectItem::ExprWithAlias { expr, alias } => (expr, Some(alias)),
                SelectItem::Wildcard(options) => {
                    outputs.extend(self.wildcard(&[], &options)?);
                    continue;
                }
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(table), options) => {
                    outputs.extend(self.wildcard(&tree::name_parts(&table), &options)?);
                    continue;
                }
                _ => return Err(SqlError::unsupported("this kind of output column")),
            };
            let is_slot = |name: &Ident| tree::slot_name(name).is_some();
            let is_bare_slot = matches!(&expr, Expr::Identifier(name) if is_slot(name));
            let plain = self.expr(&mut expr, Clause { outputs: &outputs, windows, ..Clause::default() })?;
            let is_computed = plain.is_none();
            let mut column = plain.unwrap_or_else(|| computed(format!("expression {}", outputs.len() + 1)));
            column.named_by_slot |= is_bare_slot;
            if let Some(alias) = alias {
                column.name = self.name_of(&alias)?;
                // `trim(code) AS code` over the monitored table stands in for its column.
                let stands_in = is_computed
                    && self.scopes[self.level()].relations.iter().any(|relation| {
                        relation.columns.iter().any(|it| it.origin.is_some() && loosely_equal(&it.name, &column.name))
                    });
                column.named_by_slot = is_slot(&alias) || stands_in;
            }
            outputs.push(Found { expr, column });
        }
        let mut fields = Names::default();
        for Found { column, .. } in &mut outputs {
            column.field = fields.distinct(&column.name);
        }
        Ok(outputs)
    }

    fn wildcard(&mut self, qualifier: &[Ident], options: &WildcardAdditionalOptions) -> Result<Vec<Found>, SqlError> {
        let (level, mut columns) = match qualifier {
            [] => (self.level(), self.scopes[self.level()].visible.clone()),
            _ => self.relation(qualifier).map(|(level, relation)| (level, self.scopes[level].columns_of(relation)))?,
        };
        let mut left_out = match &options.opt_exclude {
            Some(ExcludeSelectItem::Single(name)) => tree::name_parts(name),
            Some(ExcludeSelectItem::Multiple(names)) => names.iter().flat_map(tree::name_parts).collect(),
            None => Vec::new(),
        };
        if let Some(except) = &options.opt_except {
            left_out.extend([&except.first_element].into_iter().chain(&except.additional_elements).cloned());
        }
        for ident in left_out {
            let name = self.name_of(&ident)?;
            match self.pick(level, &columns, &name)? {
                Some(place) => columns.remove(place),
                None => return Err(missing(&name, columns.iter().map(|it| it.name.as_str()), "`*`").at(ident.span)),
            };
        }
        if columns.is_empty() {
            return Err(
                SqlError::new("column-count", "`*` stands for no column here").at(options.wildcard_token.0.span)
            );
        }
        self.budget.spend(columns.len())?;
        Ok(columns.iter().map(|column| self.refer(level, &column.places)).collect())
    }
}

fn computed(name: String) -> Column {
    Column { field: name.clone(), name, origin: None, named_by_slot: false }
}

/// The output that `key` means, if it is a number.
fn ordinal<'a>(key: &Expr, outputs: &'a [Found]) -> Result<Option<&'a Found>, SqlError> {
    let Some(number) = tree::as_count(key) else { return Ok(None) };
    match number.checked_sub(1).and_then(|place| outputs.get(place)) {
        Some(output) => Ok(Some(output)),
        None => {
            Err(SqlError::new("column-count", format!("the SELECT list has no column number {number}")).at(key.span()))
        }
    }
}
