use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::Level;

/// Fails rows that have no equal partner in the reference.
///
/// Without `key`, rows compare as a multiset: every copy of a row that the reference has fewer of fails. Reference
/// rows that are left over are counted in `missing`, and any of them fails the check.
///
/// ## Why it matters
/// After a migration, equal counts and totals can still hide changed rows.
///
/// ## NULLs
/// NULL equals NULL.
///
/// ## Example
/// ```yaml
/// - {rule: dataset_match, with: {table: certified, key: [id]}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DatasetMatch {
    /// The reference table.
    pub table: String,
    /// The columns that pair rows up.
    #[serde(default)]
    pub key: Vec<String>,
    /// The columns to compare. By default all, and then both tables must have the same names.
    pub columns: Option<Vec<String>>,
}

impl Declaration for DatasetMatch {
    const NAME: &str = "dataset_match";
    const LEVEL: Level = Level::Dataset;
    const EACH: Option<&str> = Some("columns");

    fn columns(&self) -> Vec<&String> {
        self.key.iter().chain(self.columns.iter().flatten()).collect()
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.table(&mut self.table);
        if let Some(columns) = &self.columns {
            with.not_empty("columns", columns);
        }
    }
}
