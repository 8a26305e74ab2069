//! What is wrong with a ruleset, and where.

use std::ops::Range;

/// Byte offsets into the ruleset's text.
pub type Span = Range<usize>;

pub(crate) type Result<T> = std::result::Result<T, DqdlError>;

pub(crate) const TOO_LARGE: &str = "dqdl-too-large";

/// A mistake in a ruleset, or a warning about one.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct DqdlError {
    /// A stable name for this kind of mistake, such as `dqdl-syntax`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// What to try.
    pub help: Option<String>,
    /// The word at fault.
    pub span: Span,
}

impl DqdlError {
    /// A breach of the grammar.
    pub(crate) fn syntax(span: &Span, message: impl Into<String>) -> Self {
        Self::new("dqdl-syntax", span, message)
    }

    /// Something that the grammar allows, but that means nothing.
    pub(crate) fn invalid(span: &Span, message: impl Into<String>) -> Self {
        Self::new("dqdl-invalid", span, message)
    }

    pub(crate) fn too_large(span: &Span, message: impl Into<String>) -> Self {
        Self::new(TOO_LARGE, span, message)
    }

    pub(crate) fn new(code: &'static str, span: &Span, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), help: None, span: span.clone() }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Replaces the help with a "did you mean", if one of `known` is close to `written`.
    pub(crate) fn suggest<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match assay_sql::did_you_mean(written, known) {
            Some(close) => self.help(format!("did you mean `{close}`?")),
            None => self,
        }
    }
}
