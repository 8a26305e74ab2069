//! Checks of one column's values.

use assay_io::convert::{parse_date, parse_number};
use assay_model::{Literal, counted};
use serde_json::json;

use super::secrets::text_format;
use super::{Candidate, SuggestionKind};
use crate::names::Name;
use crate::profile::pattern::Pattern;
use crate::profile::{Summary, Value};

const LONGEST_LIST: usize = 25;
const LONGEST_ITEM: u64 = 40;
/// With fewer rows, a pattern or a bound may be an accident.
const TELLING_ROWS: u64 = 20;
/// Words, and what a number of that name can be.
const KNOWN_RANGES: &[(&[&str], i32, i32)] = &[
    (&["lat", "latitude"], -90, 90),
    (&["lon", "lng", "longitude"], -180, 180),
    (&["percent", "percentage", "pct"], 0, 100),
    (&["month"], 1, 12),
    (&["day"], 1, 31),
    (&["hour"], 0, 23),
    (&["minute"], 0, 59),
    (&["age"], 0, 125),
];

/// Of a secret column, only checks that tell nothing of its values.
pub(super) fn candidates(name: &Name, summary: &Summary, is_secret: bool) -> Vec<Candidate> {
    if summary.present == 0 {
        return Vec::new();
    }
    let values = summary.distribution();
    let mut found = Vec::from_iter(required(summary));
    if summary.kind.is_number() && !name.is_id() {
        let observed = (!is_secret).then(|| observed_range(name, summary, &values)).flatten();
        let ranges = known_range(name, summary).into_iter().chain(observed).chain(never_negative(name, summary));
        found.extend(ranges.map(|range| Candidate { question: Some(format!("range of {}", summary.name)), ..range }));
    }
    if summary.kind.is_text() {
        let told =
            [list(name, summary, &values), pattern(summary, &values)].into_iter().flatten().filter(|_| !is_secret);
        let forms = format(summary).into_iter().chain(convertible(summary)).chain(told);
        found.extend(forms.map(|form| form.on_values_of(&[&summary.name])));
    }
    found
}

fn required(summary: &Summary) -> Option<Candidate> {
    let reason = if summary.missing == 0 { "Every row has a value." } else { "Nearly every row has a value." };
    let candidate = Candidate::new(SuggestionKind::Required, "not_null", json!({"column": summary.name}), 0.97, reason);
    (summary.missing * 50 <= summary.rows).then_some(candidate)
}

fn known_range(name: &Name, summary: &Summary) -> Option<Candidate> {
    let (words, min, max) = KNOWN_RANGES.iter().find(|(words, ..)| name.ends_with(words) && !name.has(&["per"]))?;
    let with = json!({"column": summary.name, "min": min, "max": max});
    let reason = format!("Its name ({}) puts it from {min} to {max}.", words[words.len() - 1]);
    Some(Candidate::new(SuggestionKind::Range, "in_range", with, 0.99, reason))
}

/// Bounds that many rows sit on are limits. Any other extreme is only the record so far.
fn observed_range(name: &Name, summary: &Summary, values: &[(&Value, u64)]) -> Option<Candidate> {
    let (least, most) = summary.range.as_ref()?;
    let seen: u64 = values.iter().map(|(_, rows)| rows).sum();
    let is_crowded = |bound: &Value| values.iter().any(|(value, rows)| *value == bound && *rows >= 10.max(seen / 200));
    if values.len() < 3 || name.is_calendar() || !is_crowded(least) || !is_crowded(most) {
        return None;
    }
    let [min, max] = [least, most].map(|bound| summary.kind.spell(bound));
    let reason = format!("Many rows are at {min} and at {max}, and none is beyond.");
    let with = json!({"column": summary.name, "min": Literal::Number(min), "max": Literal::Number(max)});
    Some(Candidate::new(SuggestionKind::Range, "in_range", with, 0.99, reason))
}

fn never_negative(name: &Name, summary: &Summary) -> Option<Candidate> {
    let (with, reason) = (json!({"column": summary.name, "min": 0}), "It is an amount, which is never negative.");
    name.is_amount().then(|| Candidate::new(SuggestionKind::Range, "in_range", with, 0.97, reason))
}

fn list(name: &Name, summary: &Summary, values: &[(&Value, u64)]) -> Option<Candidate> {
    let is_short = summary.distinct.is_exact() && values.len() <= LONGEST_LIST && summary.lengths?.1 <= LONGEST_ITEM;
    if !is_short || name.is_calendar() || summary.present < TELLING_ROWS.max(values.len() as u64 * 8) {
        return None;
    }
    let texts: Vec<_> = values.iter().filter_map(|(value, rows)| Some((value.text()?, *rows))).collect();
    let is_slip = |&(text, rows): &(&str, u64)| {
        texts.iter().any(|(other, more)| *more > rows * 10 && assay_sql::loosely_equal(text, other))
    };
    let kept: Vec<_> = texts.iter().filter(|text| !is_slip(text)).collect();
    // The share of values that were seen once estimates how often a new one will come (Good and Turing).
    let singles = kept.iter().filter(|(_, rows)| *rows == 1).count() as u64;
    let with = json!({"column": summary.name, "values": Vec::from_iter(kept.iter().map(|(text, _)| text))});
    let reason = format!("It keeps to {} in {}.", counted(kept.len() as u64, "value"), counted(summary.present, "row"));
    (singles * 1000 <= summary.present).then(|| Candidate::new(SuggestionKind::List, "in_list", with, 0.9, reason))
}

fn format(summary: &Summary) -> Option<Candidate> {
    let (format, plural) = text_format(summary)?;
    let with = json!({"column": summary.name, "format": format});
    Some(Candidate::new(SuggestionKind::Format, "has_format", with, 0.8, format!("It holds {plural}.")))
}

/// A column that is text only because of a few stray values.
fn convertible(summary: &Summary) -> Option<Candidate> {
    let is_number = |text: &str| !text.starts_with(['0', '+']) || text.len() == 1 || text.starts_with("0.");
    let numbers = summary.share_of_texts(|text| is_number(text) && parse_number(text, false).is_some());
    let dates = summary.share_of_texts(|text| parse_date(text, None).is_some());
    let (share, to, plural) = if numbers > dates { (numbers, "float", "numbers") } else { (dates, "date", "dates") };
    let (with, reason) = (json!({"column": summary.name, "type": to}), format!("All but a few values are {plural}."));
    (0.95..1.0).contains(&share).then(|| Candidate::new(SuggestionKind::Format, "convertible", with, 0.95, reason))
}

fn pattern(summary: &Summary, values: &[(&Value, u64)]) -> Option<Candidate> {
    let patterns = Pattern::count(values);
    let (commonest, rows) = patterns.first()?;
    let seen: u64 = patterns.iter().map(|(_, rows)| rows).sum();
    (commonest.is_code() && values.len() as u64 >= TELLING_ROWS && rows * 100 >= seen * 97).then(|| {
        let with = json!({"column": summary.name, "pattern": commonest.regex()});
        Candidate::new(SuggestionKind::Format, "matches", with, 0.97, format!("Its values have the form {commonest}."))
    })
}
