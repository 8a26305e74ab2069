//! Errors of reading.

use std::fmt::{self, Display};

/// Why a file could not be read. It names the file, the line and the cause, and never a cell's value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IoError {
    file: String,
    line: Option<u64>,
    cause: String,
}

impl IoError {
    /// An error about `file` as a whole.
    pub fn new(file: impl Display, cause: impl Display) -> Self {
        Self { file: file.to_string(), line: None, cause: cause.to_string() }
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// The line of a text file on which the fault lies, from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

impl Display for IoError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

impl std::error::Error for IoError {}

/// The first few of `names`, each in backticks.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    const SHOWN: usize = 8;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| quoted(name)).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A name from a file in backticks, cut short and with its control characters spelled out.
pub(crate) fn quoted(name: &str) -> String {
    const SHOWN: usize = 80;
    let spell = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    let shown: String = name.chars().take(SHOWN).map(spell).collect();
    format!("`{shown}{}`", if name.chars().nth(SHOWN).is_some() { "…" } else { "" })
}
