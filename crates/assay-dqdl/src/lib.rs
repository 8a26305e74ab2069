//! DQDL, the rule language of AWS Glue Data Quality.
//!
//! [`parse`] turns a ruleset's text into a tree that holds only valid rules. Whatever needs no data lives here too:
//! number conditions over a metric and its history, Spark's casts, and Java's patterns.

mod build;
mod cast;
mod comparison;
mod error;
pub mod limits;
mod measure;
mod number;
mod parse;
mod pattern;
mod quoted;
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
pub use parse::parse;
pub use pattern::{Pattern, TooCostly};
pub use rule::{Analyzer, Assertion, Metric, Rule, Ruleset, Test};
pub use value::{DateCondition, TextSet, ValueCondition, ValueTest};
