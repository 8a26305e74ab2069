use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::Level;

/// Fails rows whose count of characters is below `min` or above `max`.
///
/// ## Why it matters
/// A short code has often lost its leading zeros, and a long one will be cut by the next system.
///
/// ## NULLs
/// A NULL is unknown. Set `nulls: fail` to fail it.
///
/// ## Example
/// ```yaml
/// - {rule: length, with: {column: country, min: 2, max: 2}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Length {
    /// The column to check.
    pub column: String,
    /// The fewest characters that pass.
    pub min: Option<u64>,
    /// The most characters that pass. One of the two bounds may be left out.
    pub max: Option<u64>,
}

impl Declaration for Length {
    const NAME: &str = "length";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.counts(self.min, self.max);
    }
}
