use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration, Function};
use crate::{Level, Percent};

/// Fails the whole table if a figure differs from the reference's by more than `tolerance`.
///
/// ## Why it matters
/// Control totals catch changed amounts where the two sides have different rows, such as orders and a ledger.
///
/// ## NULLs
/// NULL values stay out of both figures.
///
/// ## Example
/// ```yaml
/// - {rule: aggregate_match, with: {column: total, function: sum, table: ledger, reference: amount}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AggregateMatch {
    /// The column to measure.
    pub column: String,
    /// One of `count`, `count_distinct`, `sum`, `avg`, `min`, `max`, `stddev` and `median`.
    pub function: Function,
    /// The reference table.
    pub table: String,
    /// The reference's column. By default, the one of the same name.
    #[serde(default)]
    pub reference: String,
    /// The difference that passes, as a percentage of the reference's figure. By default 0.
    #[serde(default)]
    pub tolerance: Percent,
}

impl Declaration for AggregateMatch {
    const NAME: &str = "aggregate_match";
    const LEVEL: Level = Level::Dataset;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.table(&mut self.table);
        if self.reference.is_empty() {
            self.reference.clone_from(&self.column);
        }
    }
}
