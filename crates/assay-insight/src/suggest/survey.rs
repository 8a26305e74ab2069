//! What suggestions need to know of a table.

use chrono::{DateTime, Utc};

use super::{Candidate, SensitiveColumn, dates, keys, values, why_sensitive};
use crate::names::Name;
use crate::profile::{Distinct, Kind, MEMORY, Summary, each_summary, load};
use crate::{ReadError, Stop};

/// A longer text is prose, and names nothing.
const LONGEST_KEY: u64 = 100;

/// One table's columns and keys.
pub struct Survey {
    pub(super) table: String,
    /// What one of its rows is called.
    pub(super) noun: Name,
    pub(super) rows: u64,
    pub(super) columns: Vec<Column>,
    hints: Vec<String>,
    /// Sets of columns that may name a row together, the likeliest first.
    pub(super) composite_keys: Vec<Vec<usize>>,
}

pub(super) struct Column {
    /// In the source.
    pub place: usize,
    pub title: String,
    pub name: Name,
    pub kind: Kind,
    pub present: u64,
    pub distinct: u64,
    /// Of a column whose values could name something.
    pub values: Option<Distinct<()>>,
    /// The smallest and the largest, if every value is a whole number.
    pub whole_range: Option<(i64, i64)>,
    pub shortest_text: Option<u64>,
    /// Of a date or a time: the table's sampled rows, in microseconds.
    pub times: Vec<Option<f64>>,
    pub why_sensitive: Option<String>,
    /// The checks that need no other column.
    pub candidates: Vec<Candidate>,
}

impl Survey {
    /// Reads every column.
    pub fn of(table: &assay_model::Table, now: DateTime<Utc>, stop: Stop) -> Result<Self, ReadError> {
        Self::read(table, now, stop, |_, _| true)
    }

    /// Reads just what a link could point at.
    pub fn of_keys(table: &assay_model::Table, now: DateTime<Utc>, stop: Stop) -> Result<Self, ReadError> {
        Self::read(table, now, stop, |place, title| keys::may_be_part(place, &Name::of(title)))
    }

    fn read(
        table: &assay_model::Table,
        now: DateTime<Utc>,
        stop: Stop,
        is_wanted: fn(usize, &str) -> bool,
    ) -> Result<Self, ReadError> {
        let loaded = load(table, MEMORY, is_wanted)?;
        let names = Name::of_columns(loaded.names());
        let columns = each_summary(&loaded, stop, |summary| Column::of(names[summary.place].clone(), &summary, now))?;
        let (noun, rows) = (Name::of_table(&table.name), loaded.rows());
        let mut survey = Self {
            table: table.name.clone(),
            noun,
            rows,
            columns,
            hints: loaded.hints().into(),
            composite_keys: Vec::new(),
        };
        survey.composite_keys = keys::composite(&survey, &loaded, stop)?;
        Ok(survey)
    }

    /// The rows of its source.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The names of the columns that were read.
    pub fn columns(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.title.clone()).collect()
    }

    /// Settings that the data seems to call for.
    pub fn hints(&self) -> &[String] {
        &self.hints
    }

    /// The columns that seem sensitive, and are not marked so.
    pub fn sensitive(&self) -> Vec<SensitiveColumn> {
        let found = |it: &Column| Some(SensitiveColumn { column: it.title.clone(), reason: it.why_sensitive.clone()? });
        self.columns.iter().filter_map(found).collect()
    }
}

impl Column {
    fn of(name: Name, summary: &Summary, now: DateTime<Utc>) -> Self {
        let kind = summary.kind;
        let why_sensitive = why_sensitive(summary);
        let mut wholes = summary.distinct.sample.values().map(|(_, value)| kind.whole(value));
        let whole_range =
            wholes.try_fold((i64::MAX, i64::MIN), |(least, most), it| Some((least.min(it?), most.max(it?))));
        let whole_range = whole_range.filter(|_| summary.present > 0);
        let is_short_text = summary.lengths.is_some_and(|(_, most)| most <= LONGEST_KEY);
        let could_name = (whole_range.is_some() || is_short_text || kind.is_time()) && !name.is_measure();
        let times = summary.sample.iter().filter(|_| kind.is_time()).map(|value| kind.number(value.as_ref()?));
        let mut candidates = values::candidates(&name, summary, summary.sensitive || why_sensitive.is_some());
        candidates.extend(dates::in_the_past(&name, summary, now));
        Self {
            place: summary.place,
            title: summary.name.clone(),
            name,
            kind,
            present: summary.present,
            distinct: summary.distinct_count(),
            values: could_name.then(|| summary.distinct.hashes()),
            whole_range,
            shortest_text: summary.lengths.map(|(least, _)| least),
            times: times.collect(),
            why_sensitive: why_sensitive.filter(|_| !summary.sensitive),
            candidates,
        }
    }
}
