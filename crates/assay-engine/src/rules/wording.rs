//! Pieces of messages.

use std::fmt::Display;

use assay_model::{Literal, Percent};

use crate::MASK;
use crate::values::figures::Reading;

/// "between 1 and 5", "at least 1" or "at most 5".
pub(crate) fn range(min: Option<impl Display>, max: Option<impl Display>) -> String {
    match (min, max) {
        (Some(min), Some(max)) if min.to_string() == max.to_string() => format!("exactly {min}"),
        (Some(min), Some(max)) => format!("between {min} and {max}"),
        (Some(min), None) => format!("at least {min}"),
        (None, Some(max)) => format!("at most {max}"),
        (None, None) => "anything".to_owned(),
    }
}

/// A value from the project file, without quotes.
pub(crate) fn bare(literal: &Literal) -> String {
    match literal {
        Literal::Text(text) | Literal::Number(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The first few, with a count of the rest.
pub(crate) fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

/// A figure for a message, unless it would show a sensitive column's values.
pub(crate) fn figure(reading: &Reading, is_sensitive: bool) -> String {
    if is_sensitive { MASK.to_owned() } else { reading.text() }
}

/// To follow two figures that should agree.
pub(super) fn tolerance(tolerance: &Percent) -> String {
    if *tolerance == Percent::default() { String::new() } else { format!("; they may differ by {tolerance}%") }
}

/// One value of a column: "a total", "an order_id".
pub(crate) fn one(column: &str) -> String {
    let lower = column.to_lowercase();
    let starts_with_vowel = lower.starts_with(['a', 'e', 'i', 'o']) || lower.starts_with("up");
    format!("{} {column}", if starts_with_vowel { "an" } else { "a" })
}
