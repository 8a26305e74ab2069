use schemars::JsonSchema;
use serde::Deserialize;

use super::Declaration;
use crate::{Age, Level};

/// Fails the whole table if its newest value is older than `age` at the run's time.
///
/// ## Why it matters
/// When a feed stops, yesterday's file still passes every other check.
///
/// ## NULLs
/// NULLs are skipped. A table with no value at all fails.
///
/// ## Example
/// ```yaml
/// - {rule: freshness, with: {column: loaded_at, age: 36h}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Freshness {
    /// The column to check.
    pub column: String,
    /// A whole number and `s`, `m`, `h`, `d` or `w`: `36h`, `7d`.
    pub age: Age,
}

impl Declaration for Freshness {
    const NAME: &str = "freshness";
    const LEVEL: Level = Level::Dataset;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }
}
