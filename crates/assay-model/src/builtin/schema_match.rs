use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::Level;

/// Fails the whole table if its columns' names or types differ from the reference's.
///
/// ## Why it matters
/// A certified table is a schema that nobody has to write down and keep in step.
///
/// ## NULLs
/// A column of NULLs alone matches any type.
///
/// ## Example
/// ```yaml
/// - {rule: schema_match, with: {table: certified}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SchemaMatch {
    /// The reference table.
    pub table: String,
    /// Whether the order of the columns counts. By default it doesn't.
    #[serde(default)]
    pub ordered: bool,
}

impl Declaration for SchemaMatch {
    const NAME: &str = "schema_match";
    const LEVEL: Level = Level::Dataset;
    const EACH: Option<&str> = None;

    fn columns(&self) -> Vec<&String> {
        Vec::new()
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.table(&mut self.table);
    }
}
