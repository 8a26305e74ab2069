use assay_model::definition::{CheckDefinition, RuleDefinition};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What is proposed for one table. None of it has been applied.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Suggestions {
    /// The table.
    pub table: String,
    /// Checks that it doesn't have yet.
    pub checks: Vec<Suggestion>,
    /// Columns that are likely sensitive, and are not marked so.
    pub sensitive: Vec<SensitiveColumn>,
    /// What was left out, and why: a table that could not be read, or a model that gave no answer.
    pub notes: Vec<String>,
}

/// A check to keep, drop or adjust.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Suggestion {
    /// What it is about.
    pub kind: SuggestionKind,
    /// What a report would call the check.
    pub name: String,
    /// Why it is proposed.
    pub reason: String,
    /// Ready for the table's `checks`, with a threshold just under the pass rate.
    pub check: CheckDefinition,
    /// Of the kind `ai` alone: a new rule, which must be saved under the name in `check.rule` first.
    pub rule: Option<RuleDefinition>,
    /// The rows that it was tried on.
    pub evaluated: u64,
    /// Those that fail it today.
    pub failed: u64,
    /// Those on which it gives no verdict.
    pub unknown: u64,
    /// The share of evaluated rows that don't fail, from 0 to 1.
    pub pass_rate: f64,
}

/// What a suggestion is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SuggestionKind {
    /// Columns that name a row.
    Key,
    /// A foreign key.
    Link,
    /// A column that has a value in every row, or nearly.
    Required,
    /// A short list of values.
    List,
    /// Bounds on a number, such as an amount that is never negative.
    Range,
    /// The form of a text.
    Format,
    /// Dates that come in order, or lie in the past.
    Dates,
    /// An existing rule that fits.
    Rule,
    /// A rule that a language model wrote.
    Ai,
}

/// A column that seems to hold personal or secret values.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SensitiveColumn {
    /// The column. To keep the suggestion, give it `sensitive: true` under the table's `columns`.
    pub column: String,
    /// Why it seems so.
    pub reason: String,
}
