use schemars::JsonSchema;
use serde::Deserialize;

use super::Declaration;
use crate::Level;

/// Fails rows whose date or timestamp is later than the run's time. A date is its UTC midnight.
///
/// ## Why it matters
/// An event in the future points to a wrong clock, a wrong zone, or a swapped day and month.
///
/// ## NULLs
/// A NULL is unknown. Set `nulls: fail` to fail it.
///
/// ## Example
/// ```yaml
/// - {rule: not_in_future, with: {column: ordered_on}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NotInFuture {
    /// The column to check.
    pub column: String,
}

impl Declaration for NotInFuture {
    const NAME: &str = "not_in_future";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }
}
