//! DQDL, the rule language of AWS Glue Data Quality.
//!
//! [`parse`] turns a ruleset's text into a tree that holds only valid rules. Whatever needs no data lives here too:
//! number conditions over a metric and its history, Spark's casts, and Java's patterns.

mod cast;
mod comparison;
mod error;
mod measure;
mod number;
mod pattern;
mod rule;
mod value;

pub use cast::{CastType, DateFormat};
pub use comparison::{Comparison, Operator};
pub use error::{DqdlError, Span};
pub use measure::{
    Aggregate, ColumnPair, Extreme, KeyMeasure, Marks, MatchMeasure, Measure, Quantity, Reference, RowTest, Sql,
    Statistic, Structure, ValueMeasure,
};
pub use number::{Arithmetic, Expression, NumberCondition, Summary};
pub use pattern::Pattern;
pub use rule::{Analyzer, Assertion, Metric, Rule, Ruleset, Test};
pub use value::{DateCondition, TextSet, ValueCondition, ValueTest};

/// Reads a ruleset, or gives every mistake found in it.
pub fn parse(text: &str) -> Result<Ruleset, Vec<DqdlError>> {
    Err(vec![DqdlError::new("dqdl-syntax", &(0..text.len()), "DQDL cannot be read yet")])
}
