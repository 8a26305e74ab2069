//! Columns that name a row, alone or together.

use std::hash::BuildHasher;

use assay_io::Table;
use foldhash::HashSet;
use foldhash::quality::FixedState;
use serde_json::json;

use super::survey::Column;
use super::{Candidate, SuggestionKind, Survey};
use crate::names::Name;
use crate::profile::each_value;
use crate::{ReadError, Stop};

/// Keys come first, or else their names give them away.
const LEADING_COLUMNS: usize = 4;
const MOST_PARTS: u32 = 5;
const MOST_COLUMNS: usize = 8;
const MOST_GUESSES: usize = 3;
/// Rows are looked at in stretches, since a key's copies tend to lie together.
const STRETCHES: u64 = 100;
const STRETCH_ROWS: u64 = 2000;
/// With fewer rows, any column may happen to have no repeats.
const TELLING_ROWS: u64 = 100;
/// Columns are a key only if chance would have given them this many repeats.
const TELLING_REPEATS: f64 = 5.0;

pub(super) fn may_be_part(place: usize, name: &Name) -> bool {
    place < LEADING_COLUMNS || name.is_id() || name.is_calendar()
}

impl Survey {
    /// Whether a column names a row by itself.
    pub(super) fn is_key(&self, column: &Column) -> bool {
        let Some(values) = &column.values else { return false };
        let is_own_id = column.name.is_generic_id() || (column.name.is_id() && column.name.names(&self.noun));
        let is_leading = column.place == 0 || self.columns.iter().all(|it| it.place >= column.place || it.name.is_id());
        match values.repeats() {
            _ if column.present == 0 || column.present * 10 < self.rows * 9 => false,
            repeats if is_own_id && is_leading => repeats <= 0.1,
            repeats if column.name.is_id() && column.place == 0 => repeats <= 0.01,
            repeats if repeats > 0.0 => false,
            _ => {
                (column.place == 0 && self.rows > 1) || is_own_id || (column.name.is_id() && self.rows >= TELLING_ROWS)
            }
        }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| self.is_key(column))
    }
}

pub(super) fn candidates(table: &Survey) -> Vec<Candidate> {
    let unique = |columns: Vec<&String>, least, reason: &str| {
        Candidate::new(SuggestionKind::Key, "unique", json!({"columns": columns}), least, reason)
    };
    let single = table.keys().map(|key| unique(vec![&key.title], 0.8, "Its values name the rows."));
    let composite = table.composite_keys.iter().map(|parts| {
        let titles = parts.iter().map(|&part| &table.columns[part].title).collect();
        Candidate { question: Some("key".into()), ..unique(titles, 0.995, "Together these columns name the rows.") }
    });
    single.chain(composite).collect()
}

/// The smallest sets of columns with no repeats, or else with hardly any, in a table that has no simpler key.
pub(super) fn composite(survey: &Survey, table: &Table, stop: Stop) -> Result<Vec<Vec<usize>>, ReadError> {
    let is_part = |column: &Column| {
        column.values.is_some() && column.present == survey.rows && may_be_part(column.place, &column.name)
    };
    let parts = (0..survey.columns.len()).filter(|&at| is_part(&survey.columns[at]) && survey.columns[at].distinct > 1);
    let parts: Vec<_> = parts.take(MOST_COLUMNS).collect();
    if survey.keys().next().is_some() || parts.len() < 2 {
        return Ok(Vec::new());
    }
    let hashes = parts.iter().map(|&at| hashes(table, &survey.columns[at], stop)).collect::<Result<Vec<_>, _>>()?;
    let members = |set: u32| (0..parts.len()).filter(move |bit| set >> bit & 1 == 1);
    let mut sets: Vec<u32> =
        (0..1 << parts.len()).filter(|set: &u32| (2..=MOST_PARTS).contains(&set.count_ones())).collect();
    sets.sort_by_key(|set| set.count_ones());

    let mut found = Vec::<(usize, u32)>::new();
    for set in sets {
        let combinations: f64 = members(set).map(|bit| survey.columns[parts[bit]].distinct as f64).product();
        let by_chance = (survey.rows as f64).powi(2) / 2.0 / combinations;
        if by_chance < TELLING_REPEATS || found.iter().any(|&(_, smaller)| set & smaller == smaller) {
            continue;
        }
        // A few faults are allowed for, but far fewer than chance would bring.
        let share = (by_chance / 20.0 / survey.rows as f64).min(0.001);
        let columns: Vec<_> = members(set).map(|bit| hashes[bit].as_slice()).collect();
        found.extend(repeats(&columns, (share * hashes[0].len() as f64) as usize).map(|repeats| (repeats, set)));
    }
    found.sort_by_key(|&(repeats, _)| repeats > 0);
    Ok(found.into_iter().take(MOST_GUESSES).map(|(_, set)| members(set).map(|bit| parts[bit]).collect()).collect())
}

/// How many rows repeat an earlier one, unless it is more than `most`.
fn repeats(columns: &[&[u64]], most: usize) -> Option<usize> {
    let mut seen = HashSet::default();
    (0..columns[0].len()).try_fold(0, |repeats, row| {
        let hash = columns.iter().fold(0, |hash, column| FixedState::default().hash_one((hash, column[row])));
        Some(repeats + usize::from(!seen.insert(hash))).filter(|repeats| *repeats <= most)
    })
}

fn hashes(table: &Table, column: &Column, stop: Stop) -> Result<Vec<u64>, ReadError> {
    let (mut hashes, mut row, step) = (Vec::new(), 0, table.rows().div_ceil(STRETCHES).max(1));
    for part in 0..table.parts().len() {
        for batch in table.read(part, &[column.place])? {
            if stop() {
                return Err(ReadError::Stopped);
            }
            each_value(&batch?[0], column.kind, |value| {
                if row % step < STRETCH_ROWS {
                    hashes.push(value.map_or(0, |value| column.kind.hash(&value)));
                }
                row += 1;
            });
        }
    }
    Ok(hashes)
}
