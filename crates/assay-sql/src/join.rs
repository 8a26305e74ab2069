//! Joins that a rule declares instead of writing them in SQL.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A join from the monitored table to another table of the project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Join {
    /// The table to join.
    pub table: String,
    /// The name that the rule uses for it. By default, the table's own.
    #[serde(rename = "as", default, skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// What becomes of a row that has no partner.
    #[serde(rename = "type", default)]
    pub join_type: JoinType,
    /// Columns that must be equal. Each key is a `{{slot}}`, a column of the monitored table, or `alias.column` of an
    /// earlier join. Each value is a column of the joined table.
    pub on: IndexMap<String, String>,
}

/// What becomes of a row that has no partner.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum JoinType {
    /// It is judged with NULL in the joined table's columns.
    #[default]
    Left,
    /// It is unknown.
    Inner,
}
