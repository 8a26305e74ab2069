use schemars::JsonSchema;
use serde::Deserialize;

use super::Declaration;
use crate::Level;

/// Fails rows where a value is there.
///
/// ## Why it matters
/// With a `filter`, it catches fields that contradict a row's state, such as a delivery date on an open order.
///
/// ## NULLs
/// A NULL passes.
///
/// ## Example
/// ```yaml
/// - {rule: is_null, with: {column: delivered_on}, filter: "status = 'open'"}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IsNull {
    /// The column to check.
    pub column: String,
}

impl Declaration for IsNull {
    const NAME: &str = "is_null";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }
}
