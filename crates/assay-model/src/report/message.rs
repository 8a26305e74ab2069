//! A check's result in words.

use crate::{Measurement, Percent};

/// A count with its thousands set apart: `7,602`.
pub fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A count and a noun whose plural ends in s: `1 row`, `7,602 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `table_fails` is whether the check fails whatever its rows do, which only its notes can explain.
pub(super) fn describe(found: &Measurement, table_fails: bool, unknown_limit: Option<&Percent>) -> String {
    let Measurement { evaluated, failed, unknown, .. } = *found;
    let rows = |count: u64, phrase: &str| {
        let phrase = if count == 1 { singular(phrase) } else { phrase.to_owned() };
        format!("{} of {} {phrase}", grouped(count), counted(evaluated, "row"))
    };
    let opening = if failed > 0 && !found.whole_table_failed {
        Some(rows(failed, if found.failure.is_empty() { "fail" } else { &found.failure }))
    } else if table_fails {
        found.notes.is_empty().then(|| match found.missing {
            Some(missing @ 1..) => format!("the table lacks {} of the reference", counted(missing, "row")),
            _ => "the table fails as a whole".to_owned(),
        })
    } else if evaluated == 0 {
        Some("no row was judged".to_owned())
    } else if unknown == evaluated {
        Some(format!("no row was judged: {}", rows(unknown, "are unknown")))
    } else {
        found.notes.is_empty().then(|| rows(evaluated.saturating_sub(unknown), "pass"))
    };
    let unknowns = unknown_limit.map(|most| format!("{}, over the limit of {most}%", rows(unknown, "are unknown")));
    opening.into_iter().chain(found.notes.iter().cloned()).chain(unknowns).collect::<Vec<_>>().join("; ")
}

/// A phrase that starts with a plural verb, for one row: "have no match" becomes "has no match".
fn singular(phrase: &str) -> String {
    let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
    let verb = match verb {
        "are" => "is".to_owned(),
        "aren't" => "isn't".to_owned(),
        "have" => "has".to_owned(),
        "don't" => "doesn't".to_owned(),
        "cannot" | "can't" => verb.to_owned(),
        _ if ["s", "ch", "sh", "o"].iter().any(|ending| verb.ends_with(ending)) => format!("{verb}es"),
        _ => format!("{verb}s"),
    };
    match rest.strip_prefix(" their ") {
        Some(rest) => format!("{verb} its {rest}"),
        None => verb + rest,
    }
}
