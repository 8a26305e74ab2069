use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration, Function};
use crate::{Level, Literal};

/// Fails rows where the figure over the row and the `rows` − 1 before it is below `min` or above `max`.
///
/// The first rows are judged on their partial windows. Ties keep the file's order.
///
/// ## Why it matters
/// A burst or a stuck sensor hides in the average of a whole load.
///
/// ## NULLs
/// NULL values stay out of the figure, and a NULL figure is unknown.
///
/// ## Example
/// ```yaml
/// - {rule: rolling, with: {column: refund, function: sum, order_by: day, rows: 7, max: 5000, group_by: [till]}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rolling {
    /// The column to measure.
    pub column: String,
    /// One of `count`, `count_distinct`, `sum`, `avg`, `min`, `max`, `stddev` and `median`.
    pub function: Function,
    /// The columns that put the rows in order.
    pub order_by: Vec<String>,
    /// How many rows make a window.
    pub rows: u64,
    /// The smallest figure that passes: a number, or an ISO date or timestamp.
    pub min: Option<Literal>,
    /// The largest figure that passes. One of the two bounds may be left out.
    pub max: Option<Literal>,
    /// The columns whose values each get windows of their own.
    #[serde(default)]
    pub group_by: Vec<String>,
}

impl Declaration for Rolling {
    const NAME: &str = "rolling";
    const LEVEL: Level = Level::Dataset;

    fn columns(&self) -> Vec<&String> {
        [&self.column].into_iter().chain(&self.order_by).chain(&self.group_by).collect()
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.not_empty("order_by", &self.order_by);
        with.bounds(&mut self.min, &mut self.max);
        if self.rows == 0 {
            with.invalid("rows", "a window has at least one row".to_owned());
        }
    }
}
