use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::Level;

/// Fails rows in which `pattern` is found nowhere. Anchor it with `^` and `$` to cover the whole value.
///
/// ## Why it matters
/// An identifier of the wrong shape finds no partner later, far from where it came in.
///
/// ## NULLs
/// A NULL is unknown. Set `nulls: fail` to fail it.
///
/// ## Example
/// ```yaml
/// - {rule: matches, with: {column: sku, pattern: '^[A-Z]{2}-\d{4}$'}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Matches {
    /// The column to check.
    pub column: String,
    /// A regular expression, without look-around or back-references.
    pub pattern: String,
}

impl Declaration for Matches {
    const NAME: &str = "matches";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.pattern(&self.pattern);
    }
}
