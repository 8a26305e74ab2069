//! The shape of a text: `INV-0042` is `AAA-9999`.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::Value;

/// A longer run of capitals or digits is no fixed width.
const LONGEST_RUN: usize = 20;
const MOST_PIECES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Class {
    Capital,
    Letter,
    Digit,
    Mark(char),
}

/// Runs of one class, each with its length if that is fixed.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    pieces: Vec<(Class, Option<usize>)>,
    is_cut: bool,
}

impl Class {
    fn of(c: char) -> Self {
        match c {
            'A'..='Z' => Self::Capital,
            '0'..='9' => Self::Digit,
            _ if c.is_alphanumeric() => Self::Letter,
            _ => Self::Mark(c),
        }
    }
}

impl Pattern {
    pub fn of(text: &str) -> Self {
        let classes: Vec<_> = text.chars().map(Class::of).collect();
        let mut runs = classes.chunk_by(|one, other| one == other);
        let piece =
            |run: &[Class]| (run[0], (run[0] != Class::Letter && run.len() <= LONGEST_RUN).then_some(run.len()));
        let pieces = runs.by_ref().take(MOST_PIECES).map(piece).collect();
        Self { pieces, is_cut: runs.next().is_some() }
    }

    /// Each pattern with its rows, commonest first.
    pub fn count(values: &[(&Value, u64)]) -> Vec<(Self, u64)> {
        let mut counts = IndexMap::<Self, u64>::new();
        for (text, rows) in values.iter().filter_map(|(value, rows)| Some((value.text()?, rows))) {
            *counts.entry(Self::of(text)).or_default() += rows;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, rows)| Reverse(rows));
        counts
    }

    /// Whether it is the shape of a code, and not of words.
    pub fn is_code(&self) -> bool {
        let has = |wanted| self.pieces.iter().any(|(class, _)| *class == wanted);
        !self.is_cut && (has(Class::Digit) || matches!(self.pieces[..], [(Class::Capital, Some(2..=4))]))
    }

    /// A regular expression for the whole of such a text.
    pub fn regex(&self) -> String {
        let piece = |&(class, length): &(Class, Option<usize>)| {
            let class = match class {
                Class::Capital => "[A-Z]".to_owned(),
                Class::Letter => r"\p{L}".to_owned(),
                Class::Digit => "[0-9]".to_owned(),
                Class::Mark(mark @ ('-' | '#')) => mark.to_string(),
                Class::Mark(mark) => regex::escape(&mark.to_string()),
            };
            match length {
                None => format!("{class}+"),
                Some(1) => class,
                Some(length) => format!("{class}{{{length}}}"),
            }
        };
        format!("^{}$", self.pieces.iter().map(piece).collect::<String>())
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for &(class, length) in &self.pieces {
            let sign = match class {
                Class::Capital => 'A',
                Class::Letter => 'a',
                Class::Digit => '9',
                Class::Mark(mark) => mark,
            };
            f.write_str(&length.map_or_else(|| format!("{sign}+"), |length| sign.to_string().repeat(length)))?;
        }
        f.write_str(if self.is_cut { "…" } else { "" })
    }
}
