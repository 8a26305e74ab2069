//! Java's regular expressions, rewritten into the syntax of `fancy-regex`.

mod class;
mod escape;
mod translate;

use std::sync::Arc;

use fancy_regex::{CompileError, Error, Regex, RegexBuilder};

use crate::DqdlError;
use crate::error::Result;
use crate::limits::{MAX_BACKTRACKING, MAX_PATTERN_BYTES};
use crate::parse::abridge;
use crate::quoted::Quoted;

/// A pattern that compiles. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Pattern {
    source: Arc<str>,
    regex: Arc<Regex>,
}

/// Matching was given up, so it is not known whether the value matches.
#[derive(Debug, Clone, thiserror::Error)]
#[error("the pattern `{0}` backtracks more than {MAX_BACKTRACKING} times on one value")]
pub struct TooCostly(String);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Whole,
    Anywhere,
}

impl Pattern {
    /// A pattern that must cover the whole text.
    pub(crate) fn whole(written: &Quoted) -> Result<Self> {
        Self::new(written, Extent::Whole)
    }

    /// A pattern that may be found anywhere in the text.
    pub(crate) fn anywhere(written: &Quoted) -> Result<Self> {
        Self::new(written, Extent::Anywhere)
    }

    fn new(written: &Quoted, extent: Extent) -> Result<Self> {
        let source = written.code();
        if source.len() > MAX_PATTERN_BYTES {
            return Err(DqdlError::too_large(
                &written.span,
                format!("a pattern has at most {MAX_PATTERN_BYTES} bytes"),
            ));
        }
        let regex = translate::translate(&source, extent).and_then(|rewritten| {
            RegexBuilder::new(&rewritten).backtrack_limit(MAX_BACKTRACKING).build().map_err(explain)
        });
        match regex {
            Ok(regex) => Ok(Self { source: source.into(), regex: Arc::new(regex) }),
            Err(reason) => {
                let message = format!("the pattern `{}` is invalid: {reason}", abridge(&source));
                Err(DqdlError::new("dqdl-pattern", &written.span, message))
            }
        }
    }

    /// The pattern as written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether `text` matches: as a whole for `matches`, and anywhere for `ColumnNamesMatchPattern`.
    pub fn is_match(&self, text: &str) -> std::result::Result<bool, TooCostly> {
        self.regex.is_match(text).map_err(|_| TooCostly(abridge(&self.source)))
    }
}

/// The library's own messages point into the rewritten pattern, which the user never saw.
fn explain(error: Error) -> String {
    match error {
        Error::ParseError(_, cause) => cause.to_string().to_lowercase(),
        Error::CompileError(cause) => match *cause {
            CompileError::InnerError(inner) if inner.size_limit().is_some() => {
                "its repetitions are too large".to_owned()
            }
            CompileError::InnerError(_) => "it has an unknown property or a malformed class".to_owned(),
            other => other.to_string().to_lowercase(),
        },
        other => other.to_string(),
    }
}
