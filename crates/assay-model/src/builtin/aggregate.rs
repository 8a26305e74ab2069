use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::value::words;
use crate::{Level, Literal};

/// Fails every row of a group whose figure is below `min` or above `max`. Without `group_by`, the table is the group.
///
/// ## Why it matters
/// A change of unit or a lost supplier leaves each row plausible, and only shows in the totals.
///
/// ## NULLs
/// NULL values stay out of the figure, and a NULL figure is unknown. NULL is a group like any other.
///
/// ## Example
/// ```yaml
/// - {rule: aggregate, with: {column: total, function: avg, min: 20, max: 200, group_by: [channel]}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Aggregate {
    /// The column to measure.
    pub column: String,
    /// One of `count`, `count_distinct`, `sum`, `avg`, `min`, `max`, `stddev` and `median`.
    pub function: Function,
    /// The smallest figure that passes: a number, or an ISO date or timestamp.
    pub min: Option<Literal>,
    /// The largest figure that passes. One of the two bounds may be left out.
    pub max: Option<Literal>,
    /// The columns that make a group.
    #[serde(default)]
    pub group_by: Vec<String>,
}

words! {
    /// A figure over a column's values.
    pub enum Function {
        /// How many values there are.
        Count = "count",
        /// How many different values there are.
        CountDistinct = "count_distinct",
        /// Their sum.
        Sum = "sum",
        /// Their mean.
        Avg = "avg",
        /// The least.
        Min = "min",
        /// The greatest.
        Max = "max",
        /// Their sample standard deviation.
        Stddev = "stddev",
        /// The middle one, or the mean of the middle two.
        Median = "median",
    }
}

impl Declaration for Aggregate {
    const NAME: &str = "aggregate";
    const LEVEL: Level = Level::Dataset;

    fn columns(&self) -> Vec<&String> {
        [&self.column].into_iter().chain(&self.group_by).collect()
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.bounds(&mut self.min, &mut self.max);
    }
}
