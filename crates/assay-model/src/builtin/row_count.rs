use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::Level;

/// Fails the whole table if its count of rows is below `min` or above `max`.
///
/// ## Why it matters
/// A load that is empty or cut short passes every row-level check.
///
/// ## NULLs
/// Every evaluated row counts, whatever it holds.
///
/// ## Example
/// ```yaml
/// - {rule: row_count, with: {min: 1000}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RowCount {
    /// The fewest rows that pass.
    pub min: Option<u64>,
    /// The most rows that pass. One of the two bounds may be left out.
    pub max: Option<u64>,
}

impl Declaration for RowCount {
    const NAME: &str = "row_count";
    const LEVEL: Level = Level::Dataset;
    const EACH: Option<&str> = None;

    fn columns(&self) -> Vec<&String> {
        Vec::new()
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.counts(self.min, self.max);
    }
}
