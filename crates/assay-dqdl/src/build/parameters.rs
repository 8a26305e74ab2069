//! The small languages inside parameters: column names, lists of them, and `R.x`.

use crate::error::Result;
use crate::parse::abridge;
use crate::quoted::Quoted;
use crate::{Aggregate, ColumnPair, DqdlError, Reference, Statistic};

pub(super) fn column(written: &Quoted) -> Result<String> {
    name(&written.value(), written)
}

pub(super) fn reference(written: &Quoted) -> Reference {
    Reference { name: written.value(), span: written.span.clone() }
}

/// `a,b->their_b`.
pub(super) fn pairs(written: &Quoted) -> Result<Vec<ColumnPair>> {
    let pair = |text| {
        let (ours, theirs) = match split(text, "->")[..] {
            [both] => (both, both),
            [ours, theirs] => (ours, theirs),
            _ => return Err(malformed(written, "`a,b->their_b`")),
        };
        Ok(ColumnPair { ours: name(ours, written)?, theirs: name(theirs, written)? })
    };
    split(&written.value(), ",").into_iter().map(pair).collect()
}

/// `"a" "R.x"` or `"a,b" "R.{x,y}"`.
pub(super) fn foreign_key(ours: &Quoted, theirs: &Quoted) -> Result<(Reference, Vec<ColumnPair>)> {
    let target = theirs.value();
    let target = target.trim();
    let in_braces = target.strip_suffix('}').and_then(|rest| rest.split_once(".{"));
    let Some((table, columns)) = in_braces.or_else(|| qualified(target)) else {
        return Err(malformed(theirs, "`ALIAS.column` or `ALIAS.{a,b}`"));
    };
    let names =
        |list: &str, written| split(list, ",").into_iter().map(|text| name(text, written)).collect::<Result<Vec<_>>>();
    let (our_names, their_names) = (names(&ours.value(), ours)?, names(columns, theirs)?);
    if our_names.len() != their_names.len() {
        let message = format!(
            "the two lists of columns must be equally long, but `{}` has {} and `{}` has {}",
            abridge(&ours.value()),
            our_names.len(),
            abridge(target),
            their_names.len()
        );
        return Err(DqdlError::invalid(&theirs.span, message));
    }
    let pairs = our_names.into_iter().zip(their_names).map(|(ours, theirs)| ColumnPair { ours, theirs }).collect();
    Ok((Reference { name: table.to_owned(), span: theirs.span.clone() }, pairs))
}

/// `sum(a)` or `avg(R.b)`.
pub(super) fn aggregate(written: &Quoted) -> Result<Aggregate> {
    let text = written.value();
    let call = text.trim().strip_suffix(')').and_then(|rest| rest.split_once('('));
    let (statistic, argument) = match call.map(|(function, argument)| (function.trim().to_lowercase(), argument.trim()))
    {
        Some((function, argument)) if function == "sum" => (Statistic::Sum, argument),
        Some((function, argument)) if function == "avg" => (Statistic::Mean, argument),
        _ => return Err(malformed(written, "`sum(column)` or `avg(column)`")),
    };
    let (reference, column) = match qualified(argument) {
        None => (None, argument),
        Some(("primary", column)) => (None, column),
        Some((table, column)) => (Some(Reference { name: table.to_owned(), span: written.span.clone() }), column),
    };
    Ok(Aggregate { statistic, reference, column: name(column, written)? })
}

/// Splits `R.x` at the last dot outside backticks.
fn qualified(text: &str) -> Option<(&str, &str)> {
    let dot = separators(text, ".").last()?;
    Some((&text[..dot], &text[dot + 1..]))
}

/// Splits at each separator outside backticks, and trims the parts.
fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let mut start = 0;
    let ends = separators(text, separator).chain([text.len()]);
    ends.map(|end| text[std::mem::replace(&mut start, end + separator.len())..end].trim()).collect()
}

fn separators(text: &str, separator: &str) -> impl Iterator<Item = usize> {
    let mut quoted = false;
    text.char_indices().filter_map(move |(place, character)| {
        quoted ^= character == '`';
        (!quoted && text[place..].starts_with(separator)).then_some(place)
    })
}

fn name(text: &str, written: &Quoted) -> Result<String> {
    match text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(text) {
        "" => Err(DqdlError::invalid(&written.span, "a column's name is empty")),
        name => Ok(name.to_owned()),
    }
}

fn malformed(written: &Quoted, expected: &str) -> DqdlError {
    DqdlError::invalid(&written.span, format!("expected {expected}, found `{}`", abridge(&written.value())))
}
