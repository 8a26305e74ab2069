//! Dates that lie in the past, or come in order.

use chrono::{DateTime, Utc};
use serde_json::json;

use super::survey::Column;
use super::{Candidate, SuggestionKind, Survey};
use crate::names::Name;
use crate::profile::Summary;

/// What a date that may well lie ahead is called.
const AHEAD: &[&str] = &[
    "due", "expir", "end", "until", "deadline", "sched", "plan", "expect", "estimat", "eta", "next", "renew", "requir",
    "commit", "promis", "valid", "start", "forecast",
];
/// Each pair of a table's first dates is compared.
const MOST_COLUMNS: usize = 16;
/// With fewer rows, an order may be an accident.
const TELLING_ROWS: usize = 10;

pub(super) fn in_the_past(name: &Name, summary: &Summary, now: DateTime<Utc>) -> Option<Candidate> {
    let earliest = summary.kind.number(&summary.range.as_ref()?.0).filter(|_| summary.kind.is_time())?;
    let (with, reason) = (json!({"column": summary.name}), "It tells of what has happened.");
    (earliest <= now.timestamp_micros() as f64 && !name.has_beginning(AHEAD))
        .then(|| Candidate::new(SuggestionKind::Dates, "not_in_future", with, 0.99, reason))
}

pub(super) fn in_order(table: &Survey) -> Vec<Candidate> {
    let dates: Vec<_> = table.columns.iter().filter(|column| !column.times.is_empty()).take(MOST_COLUMNS).collect();
    let order: Vec<Vec<_>> = dates.iter().map(|one| dates.iter().map(|other| precedes(one, other)).collect()).collect();
    let pairs = (0..dates.len()).flat_map(|one| (0..dates.len()).map(move |other| (one, other)));
    let follows_from_others = |one: usize, other: usize| {
        (0..dates.len()).any(|via| order[one][via] && order[via][other] && dates[via].present == table.rows)
    };
    let candidate = |(one, other): (usize, usize)| {
        let (one, other) = (&dates[one].title, &dates[other].title);
        let with = json!({"column": one, "op": "<=", "other": other});
        Candidate::new(SuggestionKind::Dates, "compare", with, 0.97, format!("{one} comes no later than {other}."))
    };
    pairs.filter(|&(one, other)| order[one][other] && !follows_from_others(one, other)).map(candidate).collect()
}

fn precedes(one: &Column, other: &Column) -> bool {
    let pairs = || one.times.iter().zip(&other.times).filter_map(|(one, other)| one.zip(*other));
    let (earlier, later) = (pairs().filter(|(a, b)| a < b).count(), pairs().filter(|(a, b)| a > b).count());
    earlier >= TELLING_ROWS && later * 50 <= earlier
}
