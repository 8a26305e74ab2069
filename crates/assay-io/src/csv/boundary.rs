//! Finds where rows end by looking at quotes alone, without parsing the cells between them.

use std::ops::Range;

use memchr::{memchr, memchr2, memrchr, memrchr2};

use super::is_line_end;

/// Where the first row ends, if it does. `text` begins at a row.
pub(super) fn first_row_end(text: &[u8], delimiter: u8) -> Option<usize> {
    unquoted(text, 0, delimiter).find_map(|range| Some(range.start + memchr2(b'\n', b'\r', &text[range])?))
}

/// Where the last complete row ends, before its line end and any empty lines. `text` begins between rows.
///
/// It looks back only as far as the nearest quote that settles what is quoted, which is nearly always the last one.
pub(super) fn last_row_end(mut text: &[u8], delimiter: u8) -> Option<usize> {
    loop {
        let (settled, has_quotes) = last_settling_quotes(text, delimiter);
        let line_end = |range: Range<usize>| Some(range.start + memrchr2(b'\n', b'\r', &text[range])?);
        let found = match has_quotes {
            true => unquoted(text, settled.end, delimiter).filter_map(line_end).last(),
            false => line_end(0..text.len()),
        };
        match found {
            Some(end) => return text[..end].iter().rposition(|&byte| !is_line_end(byte)).map(|last| last + 1),
            None if settled.is_empty() => return None,
            None => text = &text[..settled.start],
        }
    }
}

/// The last run of quotes that is odd in length and doesn't follow a separator, or else the empty range at the start;
/// and whether there is any quote. Such a run either closes a cell or is ordinary text, so what follows is unquoted.
fn last_settling_quotes(text: &[u8], delimiter: u8) -> (Range<usize>, bool) {
    let mut before = text.len();
    while let Some(last) = memrchr(b'"', &text[..before]) {
        before = text[..last].iter().rposition(|&byte| byte != b'"').map_or(0, |other| other + 1);
        if (last - before).is_multiple_of(2) && !begins_cell(text, before, delimiter) {
            return (before..last + 1, true);
        }
    }
    (0..0, before < text.len())
}

fn begins_cell(text: &[u8], at: usize, delimiter: u8) -> bool {
    at == 0 || text[at - 1] == delimiter || is_line_end(text[at - 1])
}

/// The stretches outside quotes, from the unquoted place `from` on.
fn unquoted(text: &[u8], from: usize, delimiter: u8) -> impl Iterator<Item = Range<usize>> {
    let mut next = Some(from);
    std::iter::from_fn(move || {
        let start = next?;
        let quote = memchr(b'"', &text[start..]).map(|at| start + at);
        next = quote.and_then(|at| if begins_cell(text, at, delimiter) { closing_quote(text, at) } else { Some(at) });
        next = next.map(|at| at + 1);
        Some(start..quote.unwrap_or(text.len()))
    })
}

/// The quote that closes the one at `opening`.
pub(super) fn closing_quote(text: &[u8], opening: usize) -> Option<usize> {
    let mut from = opening + 1;
    loop {
        let at = from + memchr(b'"', &text[from..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        from = at + 2;
    }
}
