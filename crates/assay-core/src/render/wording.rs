//! Figures and phrases that every form of the report shares.

use std::borrow::Cow;

use assay_model::{
    BadValue, CheckReport, GateState, Percent, Report, RowCounts, SampleRow, Status, TableReport, Why, counted, grouped,
};

/// Characters of a value that are shown.
const VALUE_WIDTH: usize = 60;

/// Text with the characters that could steer a terminal, or reorder what it shows, written as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// `part / whole` as a percentage. It is rounded down, and has enough places never to look like none or all.
fn share(part: u64, whole: u64, least_places: u32) -> String {
    const MOST_PLACES: u32 = 16;
    let (part, whole) = (u128::from(part.min(whole)), u128::from(whole.max(1)));
    let rarer = part.min(whole - part);
    let units = |count: u128, places: u32| count * 10u128.pow(places + 2) / whole;
    let places =
        (least_places..MOST_PLACES).find(|&places| rarer == 0 || units(rarer, places) > 0).unwrap_or(MOST_PLACES);
    let (units, one) = (units(part, places), 10u128.pow(places));
    let digits = format!("{}.{:0width$}", units / one, units % one, width = places as usize);
    format!("{}%", digits.trim_end_matches('0').trim_end_matches('.'))
}

/// A score from 0 to 1 as a percentage.
pub(super) fn score(score: Option<f64>) -> String {
    const WHOLE: u64 = 1_000_000_000_000;
    let Some(score) = score else { return "none".to_owned() };
    share(((score * WHOLE as f64).round() as u64).min(WHOLE - u64::from(score < 1.0)), WHOLE, 1)
}

/// The share of checked rows that is accepted, if any was checked.
pub(super) fn accepted_share(rows: &RowCounts) -> Option<String> {
    (rows.checked() > 0).then(|| share(rows.accepted, rows.checked(), 1))
}

/// With as many places as the limit has, a rate that is rounded down is still on the right side of a threshold.
fn places_for(limit: Option<&Percent>) -> u32 {
    limit.map_or(0, |limit| u32::try_from(limit.as_decimal().fractional_digit_count()).unwrap_or(0)).max(1)
}

pub(super) fn pass_rate(check: &CheckReport) -> Option<String> {
    let not_failed = check.evaluated.saturating_sub(check.failed);
    (check.evaluated > 0).then(|| share(not_failed, check.evaluated, places_for(check.threshold.as_ref())))
}

pub(super) fn unknown_rate(check: &CheckReport) -> Option<String> {
    (check.evaluated > 0).then(|| share(check.unknown, check.evaluated, places_for(check.max_unknown.as_ref())))
}

/// What the check had to reach. A DQDL rule says so in its name.
pub(super) fn bar(check: &CheckReport) -> Option<String> {
    let limit = match (&check.threshold, check.max_failed) {
        (Some(least), _) => format!("{least}%"),
        (None, Some(most)) => format!("at most {} failed", grouped(most)),
        (None, None) => return None,
    };
    Some(match &check.max_unknown {
        Some(most) => format!("{limit} and at most {most}% unknown"),
        None => limit,
    })
}

/// "pass rate 80%, unknown 10%, needs 99.5%". A verdict on the whole table has no rate worth giving.
pub(super) fn rates(check: &CheckReport) -> Option<String> {
    let (pass, unknown) = pass_rate(check).zip(unknown_rate(check)).filter(|_| !check.whole_table_failed)?;
    let needs = bar(check).map(|bar| format!(", needs {bar}")).unwrap_or_default();
    Some(format!("pass rate {pass}, unknown {unknown}{needs}"))
}

/// "high severity, gate reject, owner pricing".
pub(super) fn settings(check: &CheckReport) -> String {
    let owner = check.owner.iter().map(|owner| format!(", owner {owner}"));
    let labels = check.labels.iter().map(|(key, value)| format!(", {key}={value}"));
    format!("{} severity, gate {}{}", check.severity, check.gate, owner.chain(labels).collect::<String>())
}

/// A value such that white space, emptiness and NULL can be told apart.
pub(super) fn value(value: &Option<String>) -> String {
    let Some(text) = value else { return "NULL".to_owned() };
    let shown = match text.char_indices().nth(VALUE_WIDTH) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.clone(),
    };
    let needs_quotes = text.is_empty() || text == "NULL" || text.trim() != text || text.contains(',');
    if needs_quotes { format!("\"{shown}\"") } else { shown }
}

/// "7,602 rows are 4 values of customer_id", if the commonest values say more than the sample rows do.
pub(super) fn why_heading(check: &CheckReport, why: &Why) -> Option<String> {
    let repeats = why.commonest.iter().any(|bad| bad.rows > 1);
    let is_null_alone = matches!(why.commonest.as_slice(), [only] if only.detail.is_none() && only.values == [None]);
    (repeats && !is_null_alone && !why.columns.is_empty()).then(|| {
        let at_least = if why.distinct_is_exact { "" } else { "at least " };
        let (rows, values) = (counted(check.failed, "row"), counted(why.distinct, "value"));
        let part = if why.distinct > why.commonest.len() as u64 { "; the commonest" } else { "" };
        format!("{rows} are {at_least}{values} of {}{part}", why.columns.join(", "))
    })
}

pub(super) fn bad_value(bad: &BadValue) -> String {
    with_detail(bad.values.iter().map(value).collect::<Vec<_>>().join(", "), &bad.detail)
}

/// "row 4", or "may.csv row 4" in a table of several files.
pub(super) fn sample_place(table: &TableReport, sample: &SampleRow) -> String {
    let file = if table.sources.len() > 1 { format!("{} ", sample.file) } else { String::new() };
    format!("{file}row {}", grouped(sample.row))
}

/// "order_id=7, total=-5": the key, then the values that the check read.
pub(super) fn sample_values(sample: &SampleRow) -> String {
    let others = sample.values.iter().filter(|(column, _)| !sample.key.contains_key(*column));
    let cells: Vec<_> =
        sample.key.iter().chain(others).map(|(column, cell)| format!("{column}={}", value(cell))).collect();
    with_detail(cells.join(", "), &sample.detail)
}

fn with_detail(text: String, detail: &Option<String>) -> String {
    match detail {
        Some(detail) => format!("{text} ({detail})"),
        None => text,
    }
}

pub(super) fn metric(value: Option<f64>) -> String {
    value.map_or_else(|| "none".to_owned(), |value| value.to_string())
}

/// The checks that didn't pass: by layer, then those that block, then the gravest.
pub(super) fn problems(table: &TableReport) -> Vec<&CheckReport> {
    let mut problems: Vec<_> = table.checks.iter().filter(|check| check.status != Status::Pass).collect();
    problems.sort_by_key(|check| (check.layer, check.gate, std::cmp::Reverse(check.severity)));
    problems
}

pub(super) fn verdict(report: &Report) -> &'static str {
    let is_sample = report.tables.iter().any(|table| table.sampled_from.is_some());
    match (report.gate, is_sample) {
        (GateState::Open, false) => "Gate open",
        (GateState::Open, true) => "Gate open on a sample",
        (GateState::Blocked, false) => "Gate blocked",
        (GateState::Blocked, true) => "Gate blocked on a sample",
    }
}

/// "20 checks on 2 tables: 16 passed, 3 failed, 1 could not run".
pub(super) fn tally(report: &Report) -> String {
    let checks = || report.tables.iter().flat_map(|table| &table.checks);
    let outcomes = [(Status::Pass, "passed"), (Status::Fail, "failed"), (Status::Error, "could not run")];
    let counts = outcomes.iter().filter_map(|(status, word)| {
        let count = checks().filter(|check| check.status == *status).count() as u64;
        (count > 0).then(|| format!("{} {word}", grouped(count)))
    });
    let scope =
        format!("{} on {}", counted(checks().count() as u64, "check"), counted(report.tables.len() as u64, "table"));
    match counts.collect::<Vec<_>>().join(", ") {
        counts if counts.is_empty() => scope,
        counts => format!("{scope}: {counts}"),
    }
}
