//! Sudden changes in a table's history.

mod series;
mod shapes;

use std::collections::HashMap;

use assay_model::{Status, counted, grouped};
use assay_store::{PastCheck, PastRun, SourceColumn};
use indexmap::IndexMap;

use series::Point;
pub use shapes::{Drift, DriftKind};

use crate::threshold::percent;

/// How many earlier runs a run is held to: three weeks of hourly ones.
pub const EARLIER_RUNS: u32 = 504;
/// A count of rows must move by this factor to be worth a word.
const ROW_FACTOR: f64 = 1.1;
/// Likewise the share of rows that fail, or the share that don't.
const RATE_FACTOR: f64 = 1.5;
const FEWEST_ROWS: f64 = 3.0;
const NAMED_COLUMNS: usize = 10;

/// What changed suddenly in the last `newest` of a table's `runs`, which come oldest first. The newest change is first.
pub fn drift(table: &str, runs: &[PastRun], newest: usize) -> Vec<Drift> {
    let first = runs.len().saturating_sub(newest);
    let mut found = Vec::new();
    let mut note = |place: usize, kind, check: Option<&str>, figures: Option<(f64, f64)>, message| {
        let PastRun { run_id, at, .. } = &runs[place];
        let (observed, expected) = figures.unzip();
        let (table, check, run_id) = (table.to_owned(), check.map(str::to_owned), run_id.clone());
        found.push((place, Drift { kind, table, check, run_id, at: *at, observed, expected, message }));
    };

    for (place, message) in schema_changes(runs).into_iter().filter(|(place, _)| *place >= first) {
        note(place, DriftKind::Schema, None, None, message);
    }

    // On this scale a weekly rhythm and steady growth are the same size at any volume.
    let count = |run: &PastRun| (run.rows as f64).ln_1p();
    let points: Vec<_> = runs.iter().map(|run| Point { at: run.at, value: count(run) }).collect();
    let chance = |_, expected: f64| (-expected / 2.0).exp();
    for (place, expected) in series::surprises(&points, first, chance) {
        if (points[place].value - expected).abs() >= ROW_FACTOR.ln() {
            let (rows, expected) = (runs[place].rows, expected.exp_m1().max(0.0).round());
            let message = format!("{}, where about {} were expected", counted(rows, "row"), grouped(expected as u64));
            note(place, DriftKind::RowCount, None, Some((rows as f64, expected)), message);
        }
    }

    for ((name, _), results) in by_check(runs) {
        let rate = |check: &PastCheck| check.failed as f64 / check.evaluated as f64;
        // On this scale chance depends on the count of rows alone.
        let point = |&(place, check): &(usize, _)| Point { at: runs[place].at, value: f64::sqrt(rate(check)).asin() };
        let points: Vec<_> = results.iter().map(point).collect();
        let chance = |at: usize, _| 0.5 / (results[at].1.evaluated.min(results[at - 1].1.evaluated) as f64).sqrt();
        for (at, expected) in series::surprises(&points, results.partition_point(|(place, _)| *place < first), chance) {
            let (place, check) = results[at];
            let (observed, expected) = (rate(check), expected.clamp(0.0, std::f64::consts::FRAC_PI_2).sin().powi(2));
            let differ = |one: f64, other: f64| one.max(other) >= one.min(other) * RATE_FACTOR;
            if (differ(observed, expected) || differ(1.0 - observed, 1.0 - expected))
                && (observed - expected).abs() * check.evaluated as f64 >= FEWEST_ROWS
            {
                let passes = if check.status == Status::Pass && observed > expected { "; it still passes" } else { "" };
                let (now, usual) = (percent(observed), percent(expected));
                let message = format!("{now} of rows fail {name}, where about {usual} was expected{passes}");
                note(place, DriftKind::FailureRate, Some(name), Some((observed, expected)), message);
            }
        }
    }
    found.sort_by_key(|(place, _)| std::cmp::Reverse(*place));
    found.into_iter().map(|(_, drift)| drift).collect()
}

/// Each check's results with their runs' places. An edited check is another check.
fn by_check(runs: &[PastRun]) -> IndexMap<(&str, &str), Vec<(usize, &PastCheck)>> {
    let mut results = IndexMap::<_, Vec<_>>::new();
    for (place, run) in runs.iter().enumerate() {
        for check in run.checks.iter().filter(|check| check.status != Status::Error && check.evaluated > 0) {
            results.entry((check.name.as_str(), check.digest.as_str())).or_default().push((place, check));
        }
    }
    results
}

fn schema_changes(runs: &[PastRun]) -> Vec<(usize, String)> {
    let (mut changes, mut types) = (Vec::new(), HashMap::new());
    let mut previous: Option<&[SourceColumn]> = None;
    for (place, columns) in runs.iter().enumerate().filter_map(|(place, run)| Some((place, run.columns.as_deref()?))) {
        let mut words = Vec::new();
        if let Some(previous) = previous.replace(columns) {
            words.extend(lacking(previous, columns).map(|name| format!("`{name}` is gone")));
            words.extend(lacking(columns, previous).map(|name| format!("`{name}` is new")));
        }
        // A type is remembered over the runs that didn't learn it.
        for (name, now) in columns.iter().filter_map(|column| Some((&column.name, column.column_type.as_ref()?))) {
            let before = types.insert(name, now).filter(|before| *before != now);
            words.extend(before.map(|before| format!("`{name}` went from {before} to {now}")));
        }
        if words.len() > NAMED_COLUMNS {
            let more = words.split_off(NAMED_COLUMNS).len();
            words.push(format!("and {more} more"));
        }
        changes.extend((!words.is_empty()).then(|| (place, format!("the columns changed: {}", words.join(", ")))));
    }
    changes
}

/// The names in `columns` that `others` lacks.
fn lacking<'a>(columns: &'a [SourceColumn], others: &'a [SourceColumn]) -> impl Iterator<Item = &'a String> {
    let others: foldhash::HashSet<_> = others.iter().map(|column| &column.name).collect();
    columns.iter().map(|column| &column.name).filter(move |name| !others.contains(name))
}
