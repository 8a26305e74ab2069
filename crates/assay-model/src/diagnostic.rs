//! What is wrong with a project, where, and what to try.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};
use assay_dqdl::DqdlError;
use assay_sql::{SqlError, did_you_mean};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::secrets::mask_secrets;
use crate::value::words;

/// Bytes of a line that are kept on each side of the place, so that a file on one line doesn't fill the screen.
const EXCERPT_REACH: usize = 160;
/// Up to this many choices are listed when none is near enough to suggest.
const LISTED_CHOICES: usize = 16;

/// One mistake in a project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the project from running.
    pub level: DiagnosticLevel,
    /// A stable name for the kind of mistake, such as `unknown-key`.
    pub code: String,
    /// What is wrong.
    pub message: String,
    /// What to try.
    pub help: Option<String>,
    /// Where it is, unless it concerns the whole project.
    pub location: Option<Box<Location>>,
}

words! {
    /// Whether a mistake stops a project from running.
    pub enum DiagnosticLevel {
        /// It does.
        Error = "error",
        /// It doesn't.
        Warning = "warning",
    }
}

/// A place in a project file or ruleset.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Location {
    /// The file.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The character in the line, from 1.
    pub column: usize,
    /// The line's text, with passwords in URLs masked. A very long line is cut.
    pub excerpt: String,
    /// The bytes of `excerpt` that are at fault.
    pub highlight: Range<usize>,
}

impl Location {
    /// The first line of the bytes `span` of `text`.
    pub(crate) fn new(file: &str, text: &str, span: Range<usize>) -> Self {
        // A mistake at the very end is shown on the last line that has any text.
        let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let line_end = text[start..].find(['\n', '\r']).map_or(text.len(), |at| start + at);
        let line = mask_secrets(&text[line_start..line_end]);
        let at = line.floor_char_boundary(start - line_start);
        let from = line.floor_char_boundary(at.saturating_sub(EXCERPT_REACH));
        let to = line.floor_char_boundary(at + EXCERPT_REACH);
        let end = line.floor_char_boundary(span.end.saturating_sub(line_start).clamp(at, to));
        let before = &text[..line_start];
        Self {
            file: file.to_owned(),
            line: before.matches(['\n', '\r']).count() - before.matches("\r\n").count() + 1,
            column: text[line_start..start].chars().count() + 1,
            excerpt: line[from..to].to_owned(),
            highlight: at - from..end - from,
        }
    }
}

impl Diagnostic {
    /// A mistake that stops the project from running.
    #[doc(hidden)]
    pub fn error(code: &str, message: impl Into<String>) -> Self {
        let message = mask_secrets(&message.into());
        Self { level: DiagnosticLevel::Error, code: code.to_owned(), message, help: None, location: None }
    }

    /// Something that is allowed but probably not meant.
    #[doc(hidden)]
    pub fn warning(code: &str, message: impl Into<String>) -> Self {
        Self { level: DiagnosticLevel::Warning, ..Self::error(code, message) }
    }

    /// Says what to try.
    #[doc(hidden)]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(mask_secrets(&help.into())), ..self }
    }

    /// Helps with the name that `wanted` is probably a slip for, or else with the choices if they are few.
    #[doc(hidden)]
    pub fn suggest<'a>(self, wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        match did_you_mean(wanted, known.iter().copied()) {
            Some(near) => self.with_help(format!("did you mean `{near}`?")),
            None if (1..=LISTED_CHOICES).contains(&known.len()) => {
                self.with_help(format!("choose from `{}`", known.join("`, `")))
            }
            None => self,
        }
    }

    /// The mistake with its excerpt, for a terminal. With `colour`, it holds ANSI styles.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.level {
            DiagnosticLevel::Error => annotate_snippets::Level::ERROR,
            DiagnosticLevel::Warning => annotate_snippets::Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message).id(&self.code));
        if let Some(at) = &self.location {
            let snippet = Snippet::source(&at.excerpt).path(&at.file).line_start(at.line);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(at.highlight.clone())));
        }
        if let Some(help) = &self.help {
            // Unlike titles and excerpts, the library prints these as they are.
            group = group.element(annotate_snippets::Level::HELP.message(help.replace(char::is_control, " ")));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

#[doc(hidden)]
impl From<SqlError> for Diagnostic {
    fn from(error: SqlError) -> Self {
        Self { help: error.help, ..Self::error(error.code, error.message) }
    }
}

#[doc(hidden)]
impl From<DqdlError> for Diagnostic {
    fn from(error: DqdlError) -> Self {
        Self { help: error.help, ..Self::error(error.code, error.message) }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// Everything that is wrong with a project: at least one error, and any warnings.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostics(pub(crate) Vec<Diagnostic>);

impl Diagnostics {
    /// The mistakes, by file and line.
    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.0
    }

    /// Drops the excerpts of a file that no person wrote.
    #[doc(hidden)]
    pub fn without_excerpts_of(mut self, file: &str) -> Self {
        for diagnostic in &mut self.0 {
            diagnostic.location.take_if(|location| location.file == file);
        }
        self
    }

    /// The mistakes with their excerpts, for a terminal. With `colour`, it holds ANSI styles.
    pub fn render(&self, colour: bool) -> String {
        self.0.iter().map(|diagnostic| diagnostic.render(colour)).collect::<Vec<_>>().join("\n\n")
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        Self(Vec::from_iter(diagnostics))
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}
