use schemars::JsonSchema;
use serde::Deserialize;

use super::Declaration;
use crate::Level;
use crate::value::words;

/// Fails rows where `column op other` is false.
///
/// ## Why it matters
/// Two values can each be plausible and still impossible together, such as a delivery before its order.
///
/// ## NULLs
/// A NULL on either side is unknown.
///
/// ## Example
/// ```yaml
/// - {rule: compare, with: {column: ordered_on, op: "<=", other: delivered_on}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compare {
    /// The column on the left.
    pub column: String,
    /// One of `=`, `<>`, `<`, `<=`, `>` and `>=`, in quotes.
    pub op: Operator,
    /// The column on the right.
    pub other: String,
}

words! {
    /// A comparison.
    pub enum Operator {
        /// Equal.
        Eq = "=",
        /// Not equal.
        NotEq = "<>",
        /// Less.
        Lt = "<",
        /// Less or equal.
        LtEq = "<=",
        /// Greater.
        Gt = ">",
        /// Greater or equal.
        GtEq = ">=",
    }
}

impl Declaration for Compare {
    const NAME: &str = "compare";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column, &self.other]
    }
}
