//! Binding `FROM`: tables, subqueries and joins.

use sqlparser::ast::*;

use super::columns::missing;
use super::expr::Clause;
use super::scope::{Column, Kinship, Relation, Scope, Visible};
use super::{Binder, Names, table_columns};
use crate::names::loosely_equal;
use crate::references::{self, Target};
use crate::{INPUT_VIEW, ROW_ALIAS, Shape, SqlError, tree, walk};

impl Binder<'_> {
    /// The place of the innermost scope. Every `SELECT` opens one before its `FROM` is bound.
    pub(super) fn level(&self) -> usize {
        self.scopes.len() - 1
    }

    fn scope(&mut self) -> &mut Scope {
        let level = self.level();
        &mut self.scopes[level]
    }

    /// Adds tables to the innermost scope.
    pub(super) fn joined_tables(&mut self, from: &mut TableWithJoins) -> Result<(), SqlError> {
        let left_start = self.scope().visible.len();
        self.table(&mut from.relation)?;
        from.joins.iter_mut().try_for_each(|join| self.join(join, left_start))
    }

    fn join(&mut self, join: &mut Join, left_start: usize) -> Result<(), SqlError> {
        let (relations, right_start) = (self.scope().relations.len(), self.scope().visible.len());
        self.table(&mut join.relation)?;
        let operator = &mut join.join_operator;
        let keeps_left_only = matches!(operator, JoinOperator::LeftSemi(_) | JoinOperator::LeftAnti(_));
        let sides = match operator {
            JoinOperator::Right(_) | JoinOperator::RightOuter(_) => Sides::Right,
            JoinOperator::FullOuter(_) => Sides::Both,
            _ => Sides::Left,
        };
        let Some(constraint) = walk::join_constraint(operator) else { return Ok(()) };
        let shared = match constraint {
            JoinConstraint::None => None,
            JoinConstraint::On(on) => self.expr(on, Clause { correlating: true, ..Clause::default() }).map(|_| None)?,
            JoinConstraint::Using(names) => Some(
                names.iter().flat_map(tree::name_parts).map(|name| self.name_of(&name)).collect::<Result<_, _>>()?,
            ),
            JoinConstraint::Natural => {
                let (left, right) = self.scope().visible[left_start..].split_at(right_start - left_start);
                let shared =
                    left.iter().filter(|ours| right.iter().any(|theirs| loosely_equal(&ours.name, &theirs.name)));
                Some(shared.map(|column| column.name.clone()).collect::<Vec<_>>())
            }
        };
        if let Some(names) = shared {
            *constraint = JoinConstraint::On(self.using(&names, left_start, right_start, sides)?);
        }
        if keeps_left_only {
            self.scope().relations.truncate(relations);
            self.scope().visible.truncate(right_start);
        }
        Ok(())
    }

    /// The condition that `USING (names)` stands for. Each pair of columns becomes one, ahead of the others.
    fn using(
        &mut self,
        names: &[String],
        left_start: usize,
        right_start: usize,
        sides: Sides,
    ) -> Result<Expr, SqlError> {
        let level = self.level();
        let mut right = self.scope().visible.split_off(right_start);
        let mut left = self.scope().visible.split_off(left_start);
        let mut equalities = Vec::new();
        for name in names {
            let take = |side: &mut Vec<Visible>, which: &str| match self.pick(level, side, name)? {
                Some(place) => Ok(side.remove(place)),
                None => Err(missing(name, side.iter().map(|column| column.name.as_str()), which)),
            };
            let (ours, theirs) = (take(&mut left, "the join's left side")?, take(&mut right, "the join's right side")?);
            let (a, b) = (self.refer(level, &ours.places), self.refer(level, &theirs.places));
            equalities.push(tree::binary(a.expr, BinaryOperator::Eq, b.expr));
            let places = match sides {
                Sides::Left => ours.places,
                Sides::Right => theirs.places,
                Sides::Both => [ours.places, theirs.places].concat(),
            };
            self.scope().visible.push(Visible { name: ours.name, places });
        }
        self.scope().visible.extend(left.into_iter().chain(right));
        Ok(tree::balanced(equalities, &BinaryOperator::And))
    }

    fn table(&mut self, table: &mut TableFactor) -> Result<(), SqlError> {
        let (alias, mut relation) = match table {
            TableFactor::Table { name, alias, .. } => {
                let relation = self.named_table(name, alias.is_some())?;
                (alias, relation)
            }
            TableFactor::Derived { lateral, subquery, alias, .. } => {
                let siblings = if *lateral { None } else { self.scopes.pop() };
                let columns = self.query(subquery)?;
                self.scopes.extend(siblings);
                (alias, derived(columns))
            }
            TableFactor::NestedJoin { table_with_joins, .. } => return self.joined_tables(table_with_joins),
            _ => return Err(SqlError::unsupported("this kind of table")),
        };
        self.budget.spend(relation.columns.len() / COLUMNS_PER_TERM)?;
        let is_judged_row = self.shape == Shape::Predicate && self.aliases.taken.is_empty();
        let mut renamed = Vec::new();
        if let Some(alias) = alias {
            relation.names = vec![alias.name.value.clone()];
            if relation.read_as.is_some() && !alias.columns.is_empty() {
                return Err(SqlError::unsupported("renaming a table's columns in its alias").at(alias.name.span));
            }
            self.rename(alias, &mut relation.columns)?;
            renamed = std::mem::take(&mut alias.columns);
        }
        relation.alias = match relation.names.first() {
            _ if is_judged_row => self.aliases.distinct(ROW_ALIAS),
            Some(name) if name != ROW_ALIAS => self.aliases.distinct(name),
            _ => self.aliases.distinct("subquery"),
        };
        *alias = Some(TableAlias { columns: renamed, ..tree::alias(tree::quoted(&relation.alias)) });
        self.scope().add(relation);
        Ok(())
    }

    fn named_table(&mut self, name: &mut ObjectName, has_alias: bool) -> Result<Relation, SqlError> {
        let parts = tree::name_parts(name);
        if let [only] = &parts[..]
            && only.quote_style.is_none()
            && let Some(columns) = self.ctes.get(&only.value)
        {
            *name = tree::quoted(&only.value).into();
            return Ok(derived(columns.clone()));
        }
        let monitored = self.tables.monitored.as_str();
        let (table, read_as, kinship) = match references::resolve(&parts, self.tables, self.shape == Shape::Violations)?
        {
            Target::InputView => (monitored, INPUT_VIEW, if has_alias { Kinship::AliasedView } else { Kinship::View }),
            Target::Project(table) => (table, table, Kinship::Reference),
        };
        let is_monitored = table == monitored;
        let names = if is_monitored { self.monitored.clone() } else { table_columns(self.columns, table)? };
        let columns = names.into_iter().enumerate().map(|(place, name)| Column {
            field: name.clone(),
            name,
            origin: is_monitored.then_some(place),
            named_by_slot: false,
        });
        self.reads.entry(read_as.to_owned()).or_default();
        *name = tree::quoted(read_as).into();
        let written = tree::dotted(&parts);
        Ok(Relation {
            alias: String::new(),
            names: if kinship == Kinship::Reference { vec![written] } else { vec![table.to_owned(), written] },
            table_name: Some(table.to_owned()),
            read_as: Some(read_as.to_owned()),
            kinship,
            columns: columns.collect(),
        })
    }

    /// Applies the column list of `name (a, b)`, which may be shorter than the columns, and completes it.
    pub(super) fn rename(&self, alias: &mut TableAlias, columns: &mut [Column]) -> Result<(), SqlError> {
        if alias.columns.is_empty() {
            return Ok(());
        }
        if let Some(extra) = alias.columns.get(columns.len()) {
            let message = format!("{} column names are given to a query of {}", alias.columns.len(), columns.len());
            return Err(SqlError::new("column-count", message).at(extra.name.span));
        }
        for (column, new) in columns.iter_mut().zip(&alias.columns) {
            column.name = self.name_of(&new.name)?;
            column.named_by_slot = tree::slot_name(&new.name).is_some();
        }
        let mut fields = Names::default();
        alias.columns.clear();
        for column in columns {
            column.field = fields.distinct(&column.name);
            alias.columns.push(TableAliasColumnDef { name: tree::quoted(&column.field), data_type: None });
        }
        Ok(())
    }
}

/// A column that is only in sight costs much less than a term.
const COLUMNS_PER_TERM: usize = 8;

/// Whose value a `USING` column has.
#[derive(Clone, Copy)]
enum Sides {
    Left,
    Right,
    Both,
}

fn derived(columns: Vec<Column>) -> Relation {
    Relation {
        alias: String::new(),
        names: Vec::new(),
        table_name: None,
        read_as: None,
        kinship: Kinship::Derived,
        columns,
    }
}
