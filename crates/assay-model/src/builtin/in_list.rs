use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::{Level, Literal};

/// Fails rows whose value is not one of `values`.
///
/// ## Why it matters
/// A new or misspelt code falls through every `CASE` that was written for the known ones.
///
/// ## NULLs
/// A NULL is unknown. Set `nulls: fail` to fail it.
///
/// ## Example
/// ```yaml
/// - {rule: in_list, with: {column: status, values: [open, paid, shipped]}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InList {
    /// The column to check.
    pub column: String,
    /// The values that pass. Numbers compare by value.
    pub values: Vec<Literal>,
    /// Whether letter case is ignored. By default it counts.
    #[serde(default)]
    pub ignore_case: bool,
}

impl Declaration for InList {
    const NAME: &str = "in_list";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.values(&mut self.values);
    }
}
