//! Finding the column that a name or a slot means.

use sqlparser::ast::{Expr, Ident};

use super::scope::{Column, Kinship, Place, Relation, Visible};
use super::{Binder, column_error};
use crate::names::matching;
use crate::{ColumnError, SqlError, did_you_mean, tree};

/// A resolved column, and how the bound query refers to it.
#[derive(Debug, Clone)]
pub(super) struct Found {
    pub(super) expr: Expr,
    pub(super) column: Column,
}

impl Binder<'_> {
    /// Refers to a column of the scope at `level`, and notes that it is read.
    pub(super) fn refer(&mut self, level: usize, places: &[Place]) -> Found {
        let relations = &self.scopes[level].relations;
        let mut references = Vec::new();
        for &(relation, place) in places {
            let Relation { alias, read_as, columns, .. } = &relations[relation];
            if let Some(table) = read_as {
                self.reads[table].insert(place);
            }
            references.push(Expr::CompoundIdentifier(vec![tree::quoted(alias), tree::quoted(&columns[place].field)]));
        }
        let expr = if references.len() == 1 { references.remove(0) } else { tree::call("coalesce", references) };
        Found { expr, column: relations[places[0].0].columns[places[0].1].clone() }
    }

    /// The place among `columns`, which belong to the scope at `level`, of the only one called `name`.
    pub(super) fn pick(&self, level: usize, columns: &[Visible], name: &str) -> Result<Option<usize>, SqlError> {
        match matching(columns.iter().map(|column| column.name.as_str()), name)[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            ref several => {
                let spell =
                    |&place: &usize| match self.scopes[level].relations[columns[place].places[0].0].names.first() {
                        Some(table) => format!("{table}.{}", columns[place].name),
                        None => columns[place].name.clone(),
                    };
                let error =
                    ColumnError::Ambiguous { name: name.to_owned(), candidates: several.iter().map(spell).collect() };
                Err(column_error(error, "").with_help("qualify it with its table, or write a `{{slot}}`"))
            }
        }
    }

    pub(super) fn unqualified(&mut self, name: &str) -> Result<Found, SqlError> {
        for level in (0..self.scopes.len()).rev() {
            if let Some(place) = self.pick(level, &self.scopes[level].visible, name)? {
                let places = self.scopes[level].visible[place].places.clone();
                return Ok(self.refer(level, &places));
            }
        }
        let scopes = || self.scopes.iter().rev();
        let known = scopes().flat_map(|scope| &scope.visible).map(|column| column.name.as_str());
        let tables: Vec<_> = scopes().flat_map(|scope| scope.describe()).collect();
        Err(missing(name, known, &if tables.is_empty() { "the query".to_owned() } else { tables.join(" or ") }))
    }

    /// The monitored table's column `name`, wherever it can be seen. In a `WHERE` or an `ON`, a second reading of the
    /// table that has a name of its own gives way to an outer one that has none, so that the two can be correlated.
    pub(super) fn slot(&mut self, name: &str, correlating: bool) -> Result<Found, SqlError> {
        let column = self.monitored_column(name)?;
        let name = &self.monitored[column];
        let scopes = self.scopes.iter().enumerate().rev();
        let mut candidates = scopes.filter_map(|(level, scope)| Some((level, scope.slot_candidates(column, name)?)));
        let Some(mut chosen) = candidates.next() else {
            let message =
                format!("a slot means the monitored table's column, but its `{name}` can't be seen from here");
            let help =
                "select it from `{{input_view}}`, or qualify the slot to mean another table's column: `t.{{slot}}`";
            return Err(SqlError::new("slot-out-of-scope", message).with_help(help));
        };
        let inner = chosen.1.0;
        if correlating && matches!(inner, Kinship::AliasedView | Kinship::Reference) {
            chosen = candidates.find(|(_, (outer, _))| *outer < inner).unwrap_or(chosen);
        }
        let (level, (kinship, places)) = chosen;
        if places.len() > 1 && kinship != Kinship::Derived {
            // `USING` makes one column of the two.
            let visible = &self.scopes[level].visible;
            if places.iter().filter(|&&place| visible.iter().any(|column| column.places[0] == place)).count() > 1 {
                let message = format!("the monitored table is read twice here, so the slot for `{name}` is ambiguous");
                return Err(SqlError::new("ambiguous-column", message).with_help("qualify it: `a.{{slot}}`"));
            }
        }
        Ok(self.refer(level, &places[..1]))
    }

    /// The scope and the place in it of the relation that `qualifier` names.
    pub(super) fn relation(&self, qualifier: &[Ident]) -> Result<(usize, usize), SqlError> {
        let written = tree::dotted(qualifier);
        let ways: [fn(&Relation) -> &[String]; 2] = [|it| &it.names, |it| it.table_name.as_slice()];
        for names in ways {
            for (level, scope) in self.scopes.iter().enumerate().rev() {
                match scope.named(&written, names)[..] {
                    [] => {}
                    [only] => return Ok((level, only)),
                    _ => {
                        let error =
                            SqlError::new("ambiguous-table", format!("`{written}` names more than one table here"));
                        return Err(error.with_help("give each its own alias").at(tree::span_of(qualifier)));
                    }
                }
            }
        }
        let known = self.scopes.iter().flat_map(|scope| &scope.relations).flat_map(|relation| &relation.names);
        let error = SqlError::new("unknown-alias", format!("no table that is joined here is called `{written}`"));
        Err(error.suggesting(did_you_mean(&written, known.map(String::as_str))).at(tree::span_of(qualifier)))
    }

    /// `table.column`, else the fields of a column of structs.
    pub(super) fn qualified(&mut self, parts: &[Ident], correlating: bool) -> Result<Found, SqlError> {
        let Some((last, qualifier)) = parts.split_last() else { return self.unqualified("") };
        let name = self.name_of(last)?;
        if qualifier.is_empty() {
            return if tree::slot_name(last).is_some() {
                self.slot(&name, correlating)
            } else {
                self.unqualified(&name)
            };
        }
        let (level, relation) = match self.relation(qualifier) {
            Ok(found) => found,
            Err(error) if error.code != "unknown-alias" || qualifier.len() > MAX_NAME_PARTS => return Err(error),
            Err(error) => {
                if let Some(found) = self.flattened(parts, correlating) {
                    return Ok(found);
                }
                let Found { expr, .. } = self.qualified(qualifier, correlating).map_err(|_| error)?;
                let column = Column { field: name.clone(), name, origin: None, named_by_slot: false };
                return Ok(Found { expr: tree::call("get_field", [expr, tree::text(&column.name)]), column });
            }
        };
        let columns = self.scopes[level].columns_of(relation);
        match self.pick(level, &columns, &name)? {
            Some(place) => Ok(self.refer(level, &columns[place].places)),
            None => {
                let table = self.scopes[level].relations[relation].label().cloned().unwrap_or_default();
                Err(missing(&name, columns.iter().map(|column| column.name.as_str()), &format!("`{table}`")))
            }
        }
    }

    /// A file's nested fields are columns with dots in their names, which may be written without quotes.
    fn flattened(&mut self, parts: &[Ident], correlating: bool) -> Option<Found> {
        let names: Vec<_> = parts.iter().map(|part| self.name_of(part).ok()).collect::<Option<_>>()?;
        let whole = names.join(".");
        let alone = if tree::slot_name(&parts[0]).is_some() {
            self.slot(&whole, correlating)
        } else {
            self.unqualified(&whole)
        };
        alone.ok().or_else(|| {
            (1..parts.len() - 1).find_map(|start| {
                let (level, relation) = self.relation(&parts[..start]).ok()?;
                let columns = self.scopes[level].columns_of(relation);
                let place = self.pick(level, &columns, &names[start..].join(".")).ok()??;
                Some(self.refer(level, &columns[place].places))
            })
        })
    }
}

/// Three parts of a table's name, a column, and the fields inside it.
const MAX_NAME_PARTS: usize = 16;

pub(super) fn missing<'a>(name: &str, known: impl Iterator<Item = &'a str>, place: &str) -> SqlError {
    let suggestion = did_you_mean(name, known).map(str::to_owned);
    column_error(ColumnError::Missing { name: name.to_owned(), suggestion }, place)
}
