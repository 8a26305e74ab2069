use schemars::JsonSchema;
use serde::Deserialize;

use super::Declaration;
use crate::Level;

/// Fails rows where no value arrived.
///
/// ## Why it matters
/// A missing key or amount drops out of joins and totals without a trace.
///
/// ## NULLs
/// A NULL fails. A value that arrived but is not of its declared type passes here, and fails `type(COLUMN)`.
///
/// ## Example
/// ```yaml
/// - {rule: not_null, each: [order_id, customer_id]}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NotNull {
    /// The column to check.
    pub column: String,
}

impl Declaration for NotNull {
    const NAME: &str = "not_null";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }
}
