//! Binding: slots are filled, and every name is resolved against the tables' columns.

mod columns;
mod expr;
mod from;
mod scope;
mod select;
mod values;

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use sqlparser::ast::{Ident, Query, Visit};

use self::scope::{Column, Scope};
use crate::error::outcome;
use crate::limits::{CopyBudget, Depth, MAX_DEPTH};
use crate::names::{loosely_equal, matching};
use crate::shape::{CONDITION, merge_column_not_selected, no_condition};
use crate::{
    Binding, Bound, ColumnError, INPUT_VIEW, Shape, SqlError, TableNames, Template, dialect, find_column, tree,
};

type ColumnSource<'a> = &'a dyn Fn(&str) -> Result<Vec<String>, String>;

pub(crate) fn bind(
    template: &Template,
    slots: &IndexMap<String, Binding>,
    tables: &TableNames,
    columns: ColumnSource,
) -> Result<Bound, SqlError> {
    let mut query = Box::new(Query::clone(&template.query));
    values::fill(&mut query, slots)?;
    dialect::rewrite(&mut query, template.dialect, dialect::Slots::Filled)?;

    let mut binder = Binder {
        shape: template.shape,
        slots,
        tables,
        columns,
        monitored: table_columns(columns, &tables.monitored)?,
        scopes: Vec::new(),
        ctes: HashMap::new(),
        aliases: Names::default(),
        reads: IndexMap::new(),
        budget: CopyBudget::new(),
    };
    let outputs = binder.query(&mut query)?;
    // Rewrites and spelled-out aliases deepen the tree that was checked.
    outcome(query.visit(&mut Depth::up_to(2 * MAX_DEPTH)))?;

    let condition = template.shape.has_condition().then(|| condition_place(&outputs)).transpose()?;
    let merge_on = match template.shape {
        Shape::GoodRows => binder.returned_columns(&outputs)?,
        Shape::Cell if outputs.len() != 1 => {
            let message = format!("the query must return one cell, but it has {} columns", outputs.len());
            return Err(SqlError::new("not-one-cell", message));
        }
        _ => {
            template.merge_on.iter().map(|key| binder.merge_pair(key, &outputs, condition)).collect::<Result<_, _>>()?
        }
    };
    let reads = binder.reads.into_iter().map(|(table, columns)| (table, Vec::from_iter(columns))).collect();
    Ok(Bound { query, reads, merge_on, condition })
}

struct Binder<'a> {
    shape: Shape,
    slots: &'a IndexMap<String, Binding>,
    tables: &'a TableNames,
    columns: ColumnSource<'a>,
    /// The monitored table's column names.
    monitored: Vec<String>,
    /// The `FROM` clauses that can be seen, the innermost last.
    scopes: Vec<Scope>,
    ctes: HashMap<String, Vec<Column>>,
    aliases: Names,
    reads: IndexMap<String, IndexSet<usize>>,
    budget: CopyBudget,
}

impl Binder<'_> {
    /// The column name that an identifier or a slot stands for.
    fn name_of(&self, ident: &Ident) -> Result<String, SqlError> {
        match tree::slot_name(ident) {
            _ if tree::is_input_view(ident) => {
                let message = format!("`{INPUT_VIEW}` is a table, but it stands where a column should");
                Err(SqlError::new("misplaced-slot", message).at(ident.span))
            }
            Some(slot) => self.slot_column(slot).map_err(|error| error.at(ident.span)),
            None => Ok(ident.value.clone()),
        }
    }

    fn slot_column(&self, slot: &str) -> Result<String, SqlError> {
        match self.slots.get(slot) {
            None => Ok(slot.to_owned()),
            Some(Binding::Column(column)) => Ok(column.clone()),
            Some(Binding::Value(_)) => Err(SqlError::new(
                "misplaced-slot",
                format!("`{{{{{slot}}}}}` is a value, but it stands where a column should"),
            )),
        }
    }

    fn monitored_column(&self, name: &str) -> Result<usize, SqlError> {
        find_column(&self.monitored, name).map_err(|error| column_error(error, &format!("`{}`", self.tables.monitored)))
    }

    fn merge_pair(&self, key: &str, outputs: &[Column], condition: Option<usize>) -> Result<(usize, usize), SqlError> {
        let column = self.monitored_column(&self.slot_column(key)?)?;
        let name = &self.monitored[column];
        let candidates = || outputs.iter().enumerate().filter(|(place, _)| Some(*place) != condition);
        let is_named = |output: &Column| loosely_equal(&output.name, name);
        let is_copy = |output: &Column| output.origin == Some(column);
        let found = (candidates().find(|(_, output)| is_named(output) && is_copy(output)))
            .or_else(|| candidates().find(|(_, output)| output.name == *name))
            .or_else(|| candidates().find(|(_, output)| is_copy(output)))
            .or_else(|| candidates().find(|(_, output)| is_named(output) || loosely_equal(&output.name, key)));
        found.map(|(place, _)| (column, place)).ok_or_else(|| merge_column_not_selected(name))
    }

    fn returned_columns(&self, outputs: &[Column]) -> Result<Vec<(usize, usize)>, SqlError> {
        outputs.iter().enumerate().map(|(place, output)| Ok((self.monitored_column(&output.name)?, place))).collect()
    }
}

/// `SELECT *, … AS condition` may bring a column of that name too, so the last one that is computed wins.
fn condition_place(outputs: &[Column]) -> Result<usize, SqlError> {
    let places = matching(outputs.iter().map(|output| output.name.as_str()), CONDITION);
    let computed = places.iter().rfind(|&&place| outputs[place].origin.is_none());
    computed.or(places.last()).copied().ok_or_else(no_condition)
}

fn table_columns(columns: ColumnSource, table: &str) -> Result<Vec<String>, SqlError> {
    columns(table).map_err(|reason| SqlError::new("unreadable-table", reason))
}

/// `place` says where the column was looked for.
fn column_error(error: ColumnError, place: &str) -> SqlError {
    match error {
        ColumnError::Missing { name, suggestion } => {
            let hint = suggestion.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            let error = SqlError::new("unknown-column", format!("there is no column `{name}` in {place}{hint}"));
            SqlError { missing_column: Some(name), ..error }
        }
        ambiguous => SqlError::new("ambiguous-column", ambiguous.to_string()),
    }
}

/// Hands out names that differ from each other.
#[derive(Default)]
struct Names {
    taken: HashSet<String>,
    repeats: usize,
}

impl Names {
    fn distinct(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            self.repeats += 1;
            name = format!("{wanted}#{}", self.repeats + 1);
        }
        name
    }
}
