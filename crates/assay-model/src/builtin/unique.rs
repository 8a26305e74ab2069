use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::Level;

/// Fails every row whose key another evaluated row has too.
///
/// ## Why it matters
/// A repeated key doubles rows in every join on it. Every copy fails, because nothing tells which is the right one.
///
/// ## NULLs
/// A NULL anywhere in the key is unknown.
///
/// ## Example
/// ```yaml
/// - {rule: unique, with: {columns: [order_id, line_no]}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unique {
    /// The columns of the key.
    pub columns: Vec<String>,
}

impl Declaration for Unique {
    const NAME: &str = "unique";
    const LEVEL: Level = Level::Dataset;
    const EACH: Option<&str> = Some("columns");

    fn columns(&self) -> Vec<&String> {
        self.columns.iter().collect()
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.not_empty("columns", &self.columns);
    }
}
