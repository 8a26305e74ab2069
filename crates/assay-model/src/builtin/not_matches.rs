use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::Level;

/// Fails rows in which `pattern` is found somewhere.
///
/// ## Why it matters
/// Free text collects what doesn't belong there: card numbers, markup, broken encodings.
///
/// ## NULLs
/// A NULL is unknown. Set `nulls: fail` to fail it.
///
/// ## Example
/// ```yaml
/// - {rule: not_matches, with: {column: note, pattern: '\d{16}'}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NotMatches {
    /// The column to check.
    pub column: String,
    /// A regular expression, without look-around or back-references.
    pub pattern: String,
}

impl Declaration for NotMatches {
    const NAME: &str = "not_matches";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.pattern(&self.pattern);
    }
}
