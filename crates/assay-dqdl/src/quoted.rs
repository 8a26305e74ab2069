//! Strings as written, and the two ways of reading their backslashes.

use std::sync::Arc;

use assay_sql::SqlError;

use crate::{DqdlError, Span};

/// The inside of a string, or a bare word. Cheap to clone, since a variable may be used many times.
#[derive(Debug, Clone)]
pub(crate) struct Quoted {
    raw: Arc<str>,
    /// Where `raw` starts in the ruleset.
    start: usize,
    /// The whole token.
    pub span: Span,
}

impl Quoted {
    /// From a token's text, with or without its quotes.
    pub fn new(token: &str, span: &Span) -> Self {
        let inside = token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let start = span.start + usize::from(inside.is_some());
        Self { raw: inside.unwrap_or(token).into(), start, span: span.clone() }
    }

    /// As a value: `\"` is a quote and `\\` a backslash.
    pub fn value(&self) -> String {
        self.characters(true).map(|(_, character)| character).collect()
    }

    /// As a pattern or SQL: `\"` is a quote, and every other backslash stays.
    pub fn code(&self) -> String {
        self.characters(false).map(|(_, character)| character).collect()
    }

    /// An error in [`Self::code`], placed in the ruleset.
    pub fn sql_error(&self, error: SqlError) -> DqdlError {
        let span = error.span.filter(|inner| !inner.is_empty());
        let span = span.map_or_else(|| self.span.clone(), |inner| self.locate(inner.start)..self.locate(inner.end));
        DqdlError { code: error.code, message: error.message, help: error.help, span }
    }

    fn locate(&self, offset: usize) -> usize {
        let mut read = 0;
        let found = self.characters(false).find(|(_, character)| {
            read += character.len_utf8();
            read > offset
        });
        self.start + found.map_or(self.raw.len(), |(place, _)| place)
    }

    /// Each character that is meant, with the place in `raw` where its spelling starts.
    fn characters(&self, halve_backslashes: bool) -> impl Iterator<Item = (usize, char)> {
        let mut rest = self.raw.char_indices().peekable();
        let mut escaped = false;
        std::iter::from_fn(move || {
            let (place, character) = rest.next()?;
            if std::mem::take(&mut escaped) || character != '\\' {
                return Some((place, character));
            }
            let meant = rest.next_if(|(_, next)| *next == '"' || (halve_backslashes && *next == '\\'));
            escaped = meant.is_none();
            Some((place, meant.map_or('\\', |(_, meant)| meant)))
        })
    }
}
