//! Foreign keys. A name is evidence, and so are values that could not have met by chance. Small integers always could.

use std::cmp::Reverse;

use serde_json::json;

use super::survey::Column;
use super::{Candidate, SuggestionKind, Survey};
use crate::names::Name;

/// The most tables that one table's links are looked for in.
const MOST_REFERENCES: usize = 50;
/// The most tables that one column is tried against.
const MOST_GUESSES: usize = 3;
/// Fewer of a column's values than this, in a sample of a large key, tell nothing.
const TELLING_VALUES: usize = 10;

/// Why a column may point at a key, the strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    NamesTable,
    SharesName,
    Alludes,
    Values,
}

/// Of `tables`, those that the links of a table with these `columns` are looked for in: first the ones that its
/// columns name. A note says if any is left out.
pub fn likeliest_references<'a>(
    table: &str,
    columns: &[String],
    tables: impl Iterator<Item = &'a str>,
) -> (Vec<&'a str>, Option<String>) {
    let (mut tables, columns) = (Vec::from_iter(tables.filter(|name| *name != table)), Name::of_columns(columns));
    tables.sort_by_cached_key(|name| {
        let noun = Name::of_table(name);
        Reverse(columns.iter().any(|column| column.names(&noun) || column.alludes_to(&noun)))
    });
    let note = (tables.len() > MOST_REFERENCES)
        .then(|| format!("links were looked for in the {MOST_REFERENCES} likeliest tables"));
    tables.truncate(MOST_REFERENCES);
    (tables, note)
}

pub(super) fn candidates(table: &Survey, references: &[&Survey]) -> Vec<Candidate> {
    let all: Vec<_> = references.iter().copied().chain([table]).collect();
    let mut found = Vec::new();
    for column in table.columns.iter().filter(|column| column.values.is_some() && column.present > 0) {
        let is_spoken_for = all.iter().any(|other| column.name.names(&other.noun));
        let keys = all.iter().flat_map(|parent| parent.keys().map(move |key| (*parent, key)));
        let mut links: Vec<_> = keys
            .filter_map(|(parent, key)| Some((evidence(table, column, parent, key)?, parent, key)))
            .filter(|((evidence, _), ..)| *evidence < Evidence::Alludes || !is_spoken_for)
            .collect();
        links.sort_by(|((one, found), ..), ((other, more), ..)| one.cmp(other).then(more.total_cmp(found)));
        for ((evidence, _), parent, key) in links.into_iter().take(MOST_GUESSES) {
            let (least, lead) = match evidence {
                Evidence::NamesTable => (0.5, "It is named after"),
                Evidence::SharesName => (0.5, "It has the name of the key of"),
                Evidence::Alludes => (0.8, "Its name suggests"),
                Evidence::Values => (0.8, "It looks like the key of"),
            };
            let reason = format!("{lead} {}, and its values are found in {}.", parent.table, key.title);
            found.push(link(&[column], parent, &[key], least, reason));
        }
    }
    found.extend(references.iter().filter_map(|parent| composite(table, parent)));
    found
}

fn link(columns: &[&Column], parent: &Survey, keys: &[&Column], least: f64, reason: String) -> Candidate {
    let [columns, keys] = [columns, keys].map(|side| Vec::from_iter(side.iter().map(|column| &column.title)));
    let with = json!({"columns": columns, "table": parent.table, "references": keys});
    Candidate::new(SuggestionKind::Link, "foreign_key", with, least, reason).on_values_of(&columns)
}

/// With the share of the column's rows that seem to find the key.
fn evidence(table: &Survey, column: &Column, parent: &Survey, key: &Column) -> Option<(Evidence, f64)> {
    let (is_same_table, is_own_key) = (table.table == parent.table, table.is_key(column));
    if column.kind.is_time() != key.kind.is_time() || (is_same_table && is_own_key) {
        return None;
    }
    let overlap = column.values.as_ref()?.overlap(key.values.as_ref()?);
    let is_known = overlap.compared >= TELLING_VALUES || overlap.compared as u64 == column.distinct;
    if is_known && overlap.rows < 0.4 {
        return None;
    }
    // Of two tables with one key, the smaller points at the larger, unless the key is named after one of them.
    let owns_key = is_own_key && (column.name.names(&table.noun) || table.rows >= parent.rows);
    let evidence = if column.name.names(&parent.noun) && !(is_own_key && column.name.names(&table.noun)) {
        Evidence::NamesTable
    } else if owns_key {
        return None;
    } else if column.name.identifies_as(&key.name) && (key.name.is_id() || key.whole_range.is_none()) {
        Evidence::SharesName
    } else if is_own_key || !is_known {
        return None;
    } else if column.name.alludes_to(&parent.noun) || (is_same_table && column.name.has(&["parent"])) {
        Evidence::Alludes
    } else {
        let is_close = overlap.rows >= 0.8 && overlap.values >= 0.7;
        (!is_same_table && is_close && is_beyond_chance(column, key, overlap.values)).then_some(Evidence::Values)?
    };
    Some((evidence, overlap.rows))
}

fn is_beyond_chance(column: &Column, key: &Column, found: f64) -> bool {
    match key.whole_range {
        _ if column.kind.is_time() => false,
        None => column.distinct >= if key.shortest_text >= Some(3) { 3 } else { 10 } && key.shortest_text >= Some(2),
        Some(_) if column.name.is_calendar() || column.distinct < TELLING_VALUES as u64 => false,
        Some((least, most)) => {
            let is_sparse = most.abs_diff(least) / 10 >= key.distinct && least > 100;
            // An identifier that takes nearly every value of a long key, and no other, is no accident.
            let covers = key.distinct >= 100 && column.distinct * 20 >= key.distinct * 19 && found >= 0.99;
            is_sparse || (covers && column.name.is_id())
        }
    }
}

fn composite(table: &Survey, parent: &Survey) -> Option<Candidate> {
    let keys: Vec<_> = parent.composite_keys.first()?.iter().map(|&at| &parent.columns[at]).collect();
    let partner =
        |key: &&Column| table.columns.iter().find(|it| it.values.is_some() && it.name.identifies_as(&key.name));
    let columns = keys.iter().map(partner).collect::<Option<Vec<_>>>()?;
    // Tables of much the same grain are siblings, and neither need hold all of the other.
    let is_parent = parent.rows * 2 <= table.rows || keys.iter().any(|key| key.name.names(&parent.noun));
    let reason = format!("These columns have the names and values of the key of {}.", parent.table);
    is_parent.then(|| link(&columns, parent, &keys, 0.9, reason))
}
