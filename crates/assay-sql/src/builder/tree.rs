//! The form of the builder's tree, as it is written in YAML and exchanged with an editor.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Join, Literal};

/// A rule as a tree of comparisons that says when a row is valid. It holds one of `all`, `any` and `not`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    /// Valid when every one of these holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all: Option<Vec<Test>>,
    /// Valid when at least one of these holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub any: Option<Vec<Test>>,
    /// Valid when this does not hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not: Option<Box<Test>>,
    /// Other tables whose columns the comparisons use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub joins: Vec<Join>,
    /// Only the rows for which this holds are checked. It sees the monitored table's columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<Box<Test>>,
    /// Columns of the monitored table. Each group is judged once, and its verdict goes to all of its rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub group_by: Vec<Operand>,
}

/// A node of the tree: one of `all`, `any` and `not`, or a comparison, which has an `op`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Test {
    /// Holds when every one of these does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all: Option<Vec<Test>>,
    /// Holds when at least one of these does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub any: Option<Vec<Test>>,
    /// Holds when this does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not: Option<Box<Test>>,
    /// The column to compare, by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// The slot to compare, which each check binds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<String>,
    /// The join that has the column. By default, the column is the monitored table's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// Compares this figure of the column over each group. `count` with no column counts rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aggregate: Option<Aggregate>,
    /// How to compare.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<Comparison>,
    /// The value to compare with: a list for `in`, and the two bounds for `between`.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    #[schemars(with = "Literal")]
    pub value: Option<Literal>,
    /// What to compare with in place of a value: a column, a slot or an aggregate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<Operand>,
}

/// Keeps a written `null` apart from a missing key.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Literal>, D::Error> {
    Literal::deserialize(deserializer).map(Some)
}

/// A column, a slot, or an aggregate of either.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Operand {
    /// A column, by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// A slot, which each check binds to a column, or to a value if it is one of the rule's `params`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<String>,
    /// The join that has the column. By default, the column is the monitored table's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// This figure of the column over each group. `count` with no column counts rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aggregate: Option<Aggregate>,
}

/// A figure over the values of a group that are not NULL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Aggregate {
    /// How many there are.
    Count,
    /// How many different ones there are.
    CountDistinct,
    /// Their total.
    Sum,
    /// Their mean.
    Avg,
    /// The least.
    Min,
    /// The greatest.
    Max,
    /// The sample's standard deviation.
    Stddev,
    /// The middle one, or the mean of the middle two.
    Median,
}

/// How a comparison compares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    /// Equal.
    #[serde(rename = "=")]
    Eq,
    /// Not equal.
    #[serde(rename = "<>")]
    NotEq,
    /// Less.
    #[serde(rename = "<")]
    Lt,
    /// Less or equal.
    #[serde(rename = "<=")]
    LtEq,
    /// Greater.
    #[serde(rename = ">")]
    Gt,
    /// Greater or equal.
    #[serde(rename = ">=")]
    GtEq,
    /// One of a list.
    In,
    /// None of a list.
    NotIn,
    /// Within two bounds, both included.
    Between,
    /// Outside two bounds.
    NotBetween,
    /// No value.
    IsNull,
    /// Any value.
    IsNotNull,
    /// Text that holds the other text.
    Contains,
    /// Text that begins with the other text.
    StartsWith,
    /// Text that ends with the other text.
    EndsWith,
    /// Text in which a regular expression is found.
    Matches,
}
