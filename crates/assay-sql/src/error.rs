//! The one error of this crate.

use std::ops::{ControlFlow, Range};

use sqlparser::tokenizer::Span;

/// A mistake in a rule's SQL.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SqlError {
    /// A stable name for the kind of mistake, such as `not-read-only`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// What to try.
    pub help: Option<String>,
    /// The bytes of the SQL text that are at fault.
    pub span: Option<Range<usize>>,
    /// The name that was looked for, when the mistake is a column that isn't there.
    pub missing_column: Option<String>,
}

impl SqlError {
    /// An error with no help and no place.
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), help: None, span: None, missing_column: None }
    }

    pub(crate) fn unsupported(what: impl std::fmt::Display) -> Self {
        Self::new("unsupported-sql", format!("{what} is not supported"))
    }

    pub(crate) fn not_read_only(what: impl std::fmt::Display) -> Self {
        Self::new("not-read-only", format!("{what} is not allowed: SQL must be one read-only query"))
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn suggesting(self, near: Option<&str>) -> Self {
        match near {
            Some(near) => self.with_help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// Places the error, unless it already has a place. The span must come from [`crate::parse`].
    pub(crate) fn at(self, span: Span) -> Self {
        Self { span: self.span.or_else(|| crate::parse::bytes_of(span)), ..self }
    }
}

/// Carries a result into a syntax-tree visitor.
pub(crate) fn flow(result: Result<(), SqlError>) -> ControlFlow<SqlError> {
    result.map_or_else(ControlFlow::Break, ControlFlow::Continue)
}

/// Carries a result out of a syntax-tree visitor.
pub(crate) fn outcome(flow: ControlFlow<SqlError>) -> Result<(), SqlError> {
    flow.break_value().map_or(Ok(()), Err)
}

/// The start of something that is quoted in a message.
pub(crate) fn excerpt(quoted: impl ToString) -> String {
    const LONGEST: usize = 60;
    let text = quoted.to_string();
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
