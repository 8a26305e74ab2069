use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::{Level, Literal};

/// Fails rows whose value is one of `values`.
///
/// ## Why it matters
/// Placeholders such as `test` or `-999` look like data and are counted as data.
///
/// ## NULLs
/// A NULL is unknown. Set `nulls: fail` to fail it.
///
/// ## Example
/// ```yaml
/// - {rule: not_in_list, with: {column: surname, values: [test, unknown], ignore_case: true}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NotInList {
    /// The column to check.
    pub column: String,
    /// The values that fail. Numbers compare by value.
    pub values: Vec<Literal>,
    /// Whether letter case is ignored. By default it counts.
    #[serde(default)]
    pub ignore_case: bool,
}

impl Declaration for NotInList {
    const NAME: &str = "not_in_list";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.values(&mut self.values);
    }
}
