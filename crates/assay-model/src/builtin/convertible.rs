use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::{ColumnType, Level};

/// Fails rows whose text is not a value of `type`.
///
/// Unlike a declared type, it leaves the column as it is for other checks and for publishing.
///
/// ## Why it matters
/// A cast further down either stops the whole load or turns the value into NULL.
///
/// ## NULLs
/// A NULL is unknown. Set `nulls: fail` to fail it.
///
/// ## Example
/// ```yaml
/// - {rule: convertible, with: {column: born, type: date, format: "%d/%m/%Y"}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Convertible {
    /// The column to check.
    pub column: String,
    /// The type to convert to.
    #[serde(rename = "type")]
    pub column_type: ColumnType,
    /// How a date or timestamp is spelt, in strftime's notation.
    pub format: Option<String>,
}

impl Declaration for Convertible {
    const NAME: &str = "convertible";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.time_format(Some(self.column_type), self.format.as_deref());
    }
}
