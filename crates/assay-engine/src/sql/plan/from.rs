//! `FROM`: tables, subqueries and joins.

use assay_sql::sqlparser::ast::{self, Join, Query, TableAlias, TableFactor, TableWithJoins};
use datafusion::common::JoinType;
use datafusion::logical_expr::Expr;

use super::{Dependent, Frame, SortKey, null_safe_equal};
use crate::error::Result;
use crate::sql::expr::Compiler;
use crate::sql::planner::{Planner, Scope};
use crate::sql::syntax::{self, is_subquery, join_parts, unsupported, word};
use crate::table::row_id;

impl Planner {
    /// Crosses the frame with one of the items that commas set apart.
    pub(super) fn add_tables(&self, frame: &mut Frame, tables: &TableWithJoins) -> Result<()> {
        if !self.reads(tables, &frame.scope) {
            return frame.join(self.on_their_own(tables)?, JoinType::Inner, Vec::new());
        }
        for join in &tables.joins {
            if matches!(join_parts(&join.join_operator)?.0, JoinType::Right | JoinType::Full) {
                return Err(unsupported("a RIGHT or FULL JOIN that reads an outer query's columns"));
            }
        }
        self.add_table(frame, &tables.relation, JoinType::Inner, None)?;
        self.add_joins(frame, &tables.joins)
    }

    pub fn add_joins(&self, frame: &mut Frame, joins: &[Join]) -> Result<()> {
        joins.iter().try_for_each(|join| {
            let (kind, condition) = join_parts(&join.join_operator)?;
            self.add_table(frame, &join.relation, kind, condition)
        })
    }

    fn on_their_own(&self, tables: &TableWithJoins) -> Result<Frame> {
        let mut frame = Frame::unit(&self.names)?;
        self.add_table(&mut frame, &tables.relation, JoinType::Inner, None)?;
        self.add_joins(&mut frame, &tables.joins)?;
        Ok(frame)
    }

    fn add_table(&self, frame: &mut Frame, table: &TableFactor, kind: JoinType, on: Option<&ast::Expr>) -> Result<()> {
        let (mut other, mut conditions) = match table {
            TableFactor::Table { name, alias: Some(alias), .. } => match self.with_query(word(name)) {
                Some(with) => self.derived(frame, &with.query, alias, Some(&with.alias))?,
                None => (self.scan(word(name), &alias.name.value)?, Vec::new()),
            },
            TableFactor::Derived { subquery, alias: Some(alias), .. } => self.derived(frame, subquery, alias, None)?,
            TableFactor::NestedJoin { table_with_joins, .. } if !self.reads(table, &frame.scope) => {
                (self.on_their_own(table_with_joins)?, Vec::new())
            }
            _ => return Err(unsupported("a join in parentheses that reads an outer query's columns")),
        };
        if kind == JoinType::Inner {
            frame.join(other, kind, conditions)?;
            return self.keep_where(frame, on);
        }
        if !conditions.is_empty() && matches!(kind, JoinType::Right | JoinType::Full) {
            return Err(unsupported("a RIGHT or FULL JOIN to a LATERAL subquery"));
        }
        if let Some(on) = on {
            conditions.push(self.outer_join_condition(on, frame, &mut other)?);
        }
        frame.join(other, kind, conditions)
    }

    fn outer_join_condition(&self, on: &ast::Expr, left: &mut Frame, right: &mut Frame) -> Result<Expr> {
        let mut both = Frame::unit(&self.names)?;
        both.scope.columns.extend(left.scope.columns.clone().into_iter().chain(right.scope.columns.clone()));
        for subquery in syntax::find([on], is_subquery) {
            let side = match (self.reads(&subquery, &left.scope), self.reads(&subquery, &right.scope)) {
                (true, true) => {
                    return Err(unsupported("a subquery that reads both sides of an outer join in its `ON`"));
                }
                (true, false) => &mut *left,
                (false, _) => &mut *right,
            };
            let result = Compiler::pairing_keys(self, side).term(&subquery)?;
            both.scope.computed.insert(subquery, result);
        }
        Compiler::pairing_keys(self, &mut both).condition(on)
    }

    fn scan(&self, table: &str, alias: &str) -> Result<Frame> {
        let input = self.table(table)?;
        let (names, mut values): (Vec<_>, Vec<_>) = input.columns.iter().cloned().unzip();
        values.push(row_id());
        let (mut frame, mut columns) = Frame::scan(&input.view, &values, &self.names)?;
        frame.order.extend(columns.pop().map(SortKey::rising));
        frame.scope.add(alias, names.into_iter().zip(columns));
        Ok(frame)
    }

    /// A subquery's rows, and what links them to the rows of `frame` that they were worked out for.
    fn derived(
        &self,
        frame: &mut Frame,
        query: &Query,
        alias: &TableAlias,
        defined_as: Option<&TableAlias>,
    ) -> Result<(Frame, Vec<Expr>)> {
        let Dependent { keys, mut table, .. } = self.dependent(frame, query, false)?;
        if let Some(renaming) = [Some(alias), defined_as].into_iter().flatten().find(|alias| !alias.columns.is_empty())
        {
            table.names = renaming.columns.iter().map(|column| column.name.value.clone()).collect();
        }
        let columns = table.frame.hold(&table.columns)?;
        let links = keys.iter().zip(&table.frame.keys).map(|(a, b)| null_safe_equal(a, b)).collect::<Result<_>>()?;
        table.frame.scope = Scope::default();
        table.frame.scope.add(&alias.name.value, table.names.into_iter().zip(columns));
        Ok((table.frame, links))
    }
}
