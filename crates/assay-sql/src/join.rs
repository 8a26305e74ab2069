//! Joins that a rule declares instead of writing them in SQL.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlparser::ast::{self, BinaryOperator, Expr, Ident, JoinConstraint, JoinOperator, TableFactor};

use crate::limits::{MAX_RELATIONS, too_large};
use crate::names::loosely_equal;
use crate::{INPUT_VIEW, SqlError, tree};

/// A join from the monitored table to another table of the project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Join {
    /// The table to join.
    pub table: String,
    /// The name that the rule uses for it. By default, the table's own.
    #[serde(rename = "as", default, skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// What becomes of a row that has no partner.
    #[serde(rename = "type", default)]
    pub join_type: JoinType,
    /// Columns that must be equal. Each key is a `{{slot}}`, a column of the monitored table, or `alias.column` of an
    /// earlier join. Each value is a column of the joined table.
    pub on: IndexMap<String, String>,
}

/// What becomes of a row that has no partner.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum JoinType {
    /// It is judged with NULL in the joined table's columns.
    #[default]
    Left,
    /// It is unknown.
    Inner,
}

impl Join {
    /// The name that qualifies the joined table's columns.
    pub(crate) fn qualifier(&self) -> &str {
        self.alias.as_deref().unwrap_or(&self.table)
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = &str> {
        self.on.iter().flat_map(|(ours, theirs)| [ours, theirs]).filter_map(|name| tree::braced_name(name))
    }

    fn same_as(&self, typed: &ast::Join) -> bool {
        let TableFactor::Table { name, alias, .. } = &typed.relation else { return false };
        let table = tree::dotted(&tree::name_parts(name));
        let qualifier = alias.as_ref().map_or(&table, |alias| &alias.name.value);
        if loosely_equal(qualifier, self.qualifier()) {
            return true;
        }
        // One table may be joined twice, on different columns.
        let bare = |name: &str| tree::braced_name(name).unwrap_or(name).to_lowercase();
        let mut typed_columns = BTreeSet::new();
        let _ = ast::visit_expressions(&typed.join_operator, |expr| {
            match expr {
                Expr::Identifier(name) => typed_columns.extend([bare(&name.value)]),
                Expr::CompoundIdentifier(parts) => typed_columns.extend(parts.last().map(|name| bare(&name.value))),
                _ => {}
            }
            ControlFlow::<()>::Continue(())
        });
        let columns: BTreeSet<_> = self.on.iter().flat_map(|(ours, theirs)| [bare(ours), bare(theirs)]).collect();
        loosely_equal(&table, &self.table) && columns == typed_columns
    }

    fn to_syntax(&self, earlier: &[Join]) -> Result<ast::Join, SqlError> {
        if self.on.is_empty() {
            let message = format!("the join to `{}` has no columns in `on`", self.table);
            return Err(SqlError::new("join-without-columns", message).with_help("write `on: {\"{{slot}}\": column}`"));
        }
        if earlier.iter().any(|join| loosely_equal(join.qualifier(), self.qualifier())) {
            let message = format!("two joins are both called `{}`", self.qualifier());
            return Err(SqlError::new("repeated-join", message).with_help("give each its own name with `as`"));
        }
        let equalities = self.on.iter().map(|(ours, theirs)| {
            let through = earlier
                .iter()
                .find_map(|join| Some((join.qualifier(), ours.strip_prefix(join.qualifier())?.strip_prefix('.')?)));
            let ours = match through {
                Some((qualifier, column)) => vec![tree::quoted(qualifier), tree::quoted(column)],
                None => vec![Ident::new(INPUT_VIEW), column_or_slot(ours)],
            };
            let theirs = vec![tree::quoted(self.qualifier()), column_or_slot(theirs)];
            let ours = match ours.as_slice() {
                [_, slot] if tree::slot_name(slot).is_some() => Expr::Identifier(slot.clone()),
                _ => Expr::CompoundIdentifier(ours),
            };
            tree::binary(ours, BinaryOperator::Eq, Expr::CompoundIdentifier(theirs))
        });
        let on = JoinConstraint::On(tree::balanced(equalities.collect(), &BinaryOperator::And));
        Ok(ast::Join {
            relation: tree::table(
                vec![column_or_slot(&self.table)],
                self.alias.as_ref().map(|name| tree::alias(tree::quoted(name))),
            ),
            global: false,
            join_operator: match self.join_type {
                JoinType::Left => JoinOperator::Left(on),
                JoinType::Inner => JoinOperator::Join(on),
            },
        })
    }
}

fn column_or_slot(name: &str) -> Ident {
    tree::braced_name(name).map_or_else(|| tree::quoted(name), tree::slot)
}

/// The declared joins followed by the typed ones.
pub(crate) fn combine(declared: &[Join], typed: Vec<ast::Join>) -> Result<Vec<ast::Join>, SqlError> {
    if declared.len() + typed.len() > MAX_RELATIONS {
        return Err(too_large(format_args!("it has over {MAX_RELATIONS} joins")));
    }
    for join in &typed {
        if let TableFactor::Table { name, .. } = &join.relation
            && let Some(twin) = declared.iter().find(|declared| declared.same_as(join))
        {
            let message = format!("the join to `{}` is both declared in `joins` and written in the SQL", twin.table);
            let error = SqlError::new("join-declared-and-typed", message).with_help("keep one of the two");
            return Err(error.at(tree::span_of(&tree::name_parts(name))));
        }
    }
    let declared = declared.iter().enumerate().map(|(place, join)| join.to_syntax(&declared[..place]));
    declared.chain(typed.into_iter().map(Ok)).collect()
}
