//! From a column's summary to its profile.

use std::cmp::Reverse;

use super::pattern::Pattern;
use super::{ColumnProfile, HistogramBin, Quantile, Summary, Value, ValueCount};

const QUANTILE_PERCENTS: [u64; 7] = [1, 5, 25, 50, 75, 95, 99];
const BINS: usize = 20;
const COMMONEST: usize = 10;
const PATTERNS: usize = 5;
const SHOWN_CHARACTERS: usize = 100;
/// A value that a sample holds less often than this gives no usable estimate.
const FEWEST_SIGHTINGS: u64 = 10;

pub(super) fn column(summary: &Summary) -> ColumnProfile {
    let (kind, estimated, values) = (summary.kind, !summary.distinct.is_exact(), summary.distribution());
    let seen: u64 = values.iter().map(|(_, rows)| rows).sum();
    let scaled = |rows: u64| (u128::from(rows) * u128::from(summary.present) / u128::from(seen.max(1))) as u64;
    let numbers: Vec<_> = values.iter().copied().filter(|(value, _)| kind.number(value).is_some()).collect();

    let fewest = if estimated { FEWEST_SIGHTINGS } else { 2 };
    let mut commonest: Vec<_> = values.iter().filter(|(_, rows)| *rows >= fewest).collect();
    commonest.sort_by_key(|(_, rows)| Reverse(*rows));
    let commonest = commonest.into_iter().take(COMMONEST).map(|(value, rows)| (kind.spell(value), *rows));
    let patterns = Pattern::count(if kind.is_text() { &values } else { &[] });
    let patterns = patterns.into_iter().take(PATTERNS).map(|(pattern, rows)| (pattern.to_string(), rows));
    let counted = |(value, rows): (String, u64)| ValueCount { value: shortened(value), rows: scaled(rows) };

    let bins = summary.range.iter().flat_map(|(least, most)| histogram(&numbers, least, most));
    ColumnProfile {
        name: summary.name.clone(),
        column_type: kind.0,
        sensitive: false,
        missing: summary.missing,
        invalid: (summary.rows - summary.present).saturating_sub(summary.missing),
        completeness: (summary.rows > 0).then(|| (summary.rows - summary.missing) as f64 / summary.rows as f64),
        distinct: summary.distinct_count(),
        estimated,
        min: summary.range.as_ref().map(|(least, _)| kind.spell(least)),
        max: summary.range.as_ref().map(|(_, most)| kind.spell(most)),
        min_length: summary.lengths.map(|(least, _)| least),
        max_length: summary.lengths.map(|(_, most)| most),
        quantiles: quantiles(&numbers).map(|(share, value)| Quantile { share, value: kind.spell(value) }).collect(),
        histogram: bins.map(|(from, rows)| HistogramBin { from: kind.spell(&from), rows: scaled(rows) }).collect(),
        commonest: commonest.map(counted).collect(),
        patterns: patterns.map(counted).collect(),
    }
}

fn quantiles<'a>(values: &[(&'a Value<'static>, u64)]) -> impl Iterator<Item = (f64, &'a Value<'static>)> {
    let total: u64 = values.iter().map(|(_, rows)| rows).sum();
    QUANTILE_PERCENTS.into_iter().filter_map(move |percent| {
        let mut below = 0;
        let (value, _) = values.iter().find(|(_, rows)| {
            below += rows;
            below * 100 >= total * percent
        })?;
        Some((percent as f64 / 100.0, *value))
    })
}

fn histogram(values: &[(&Value<'static>, u64)], least: &Value, most: &Value) -> Vec<(Value<'static>, u64)> {
    let mut starts: Vec<_> = match (least, most) {
        (&Value::Exact(least), &Value::Exact(most)) => {
            let width = most.abs_diff(least) / BINS as u128 + 1;
            let starts = std::iter::successors(Some(least), |start| start.checked_add_unsigned(width));
            starts.take_while(|start| *start <= most).map(Value::Exact).collect()
        }
        (&Value::Float(least), &Value::Float(most)) => {
            let width = most / BINS as f64 - least / BINS as f64;
            (0..BINS).map(|bin| Value::Float(width.mul_add(bin as f64, least).min(most))).collect()
        }
        _ => return Vec::new(),
    };
    starts.dedup();
    let mut counts = vec![0; starts.len()];
    for (value, rows) in values {
        counts[starts.partition_point(|start| start.order(value).is_le()).saturating_sub(1)] += rows;
    }
    starts.into_iter().zip(counts).collect()
}

fn shortened(text: String) -> String {
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}
