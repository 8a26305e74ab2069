use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::{Level, Percent};

/// Fails the whole table if its count of rows differs from the reference's by more than `tolerance`.
///
/// ## Why it matters
/// It is the cheapest proof that a copy lost nothing and doubled nothing.
///
/// ## NULLs
/// Every row counts, whatever it holds.
///
/// ## Example
/// ```yaml
/// - {rule: row_count_match, with: {table: certified, tolerance: 1}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RowCountMatch {
    /// The reference table.
    pub table: String,
    /// The difference that passes, as a percentage of the reference's count. By default 0.
    #[serde(default)]
    pub tolerance: Percent,
}

impl Declaration for RowCountMatch {
    const NAME: &str = "row_count_match";
    const LEVEL: Level = Level::Dataset;
    const EACH: Option<&str> = None;

    fn columns(&self) -> Vec<&String> {
        Vec::new()
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.table(&mut self.table);
    }
}
