use schemars::JsonSchema;
use serde::Deserialize;

use super::Declaration;
use crate::{Age, Level};

/// Fails rows whose date or timestamp is older than `age` at the run's time.
///
/// ## Why it matters
/// Old rows in a new load mean that something upstream was sent again or got stuck.
///
/// ## NULLs
/// A NULL is unknown. Set `nulls: fail` to fail it.
///
/// ## Example
/// ```yaml
/// - {rule: max_age, with: {column: updated_at, age: 7d}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MaxAge {
    /// The column to check.
    pub column: String,
    /// A whole number and `s`, `m`, `h`, `d` or `w`: `36h`, `7d`.
    pub age: Age,
}

impl Declaration for MaxAge {
    const NAME: &str = "max_age";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }
}
