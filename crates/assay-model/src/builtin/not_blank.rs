use schemars::JsonSchema;
use serde::Deserialize;

use super::Declaration;
use crate::Level;

/// Fails rows with no value, or with only white space.
///
/// ## Why it matters
/// Forms and spreadsheets let a space stand in for a required field. White space is Unicode's, so a no-break space
/// counts.
///
/// ## NULLs
/// A NULL fails.
///
/// ## Example
/// ```yaml
/// - {rule: not_blank, with: {column: surname}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NotBlank {
    /// The column to check.
    pub column: String,
}

impl Declaration for NotBlank {
    const NAME: &str = "not_blank";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }
}
