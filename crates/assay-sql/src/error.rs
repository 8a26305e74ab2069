//! The one error of this crate.

use std::ops::Range;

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
}
