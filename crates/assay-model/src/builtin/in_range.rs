use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::{Level, Literal};

/// Fails rows whose value is below `min` or above `max`.
///
/// NaN is outside every range. Text is converted, and fails if it doesn't convert.
///
/// ## Why it matters
/// One negative price or misplaced decimal point bends every total built on it.
///
/// ## NULLs
/// A NULL is unknown. Set `nulls: fail` to fail it.
///
/// ## Example
/// ```yaml
/// - {rule: in_range, with: {column: discount, min: 0, max: 0.5}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InRange {
    /// The column to check.
    pub column: String,
    /// The smallest value that passes: a number, or an ISO date or timestamp.
    pub min: Option<Literal>,
    /// The largest value that passes. One of the two bounds may be left out.
    pub max: Option<Literal>,
}

impl Declaration for InRange {
    const NAME: &str = "in_range";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.bounds(&mut self.min, &mut self.max);
    }
}
