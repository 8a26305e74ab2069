use assay_sql::{Condition, Dialect, Join, QueryLevel};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::arguments;
use crate::{Gate, Literal, Percent, RuleTest, Severity};

/// A rule, as an entry of a project's `rules`. It has one of `builtin`, `sql`, `violations` and `condition`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleDefinition {
    /// What it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Who answers for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// How much a failure matters to people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// The percentage of rows that must not fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<Percent>,
    /// What a failure does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    /// The slots that are values and not columns, each with its default.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub params: IndexMap<String, Literal>,
    /// A slot, then a tag: the rule applies itself to every column with that tag.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub tags: IndexMap<String, String>,
    /// The built-in rule that it configures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub builtin: Option<String>,
    /// The built-in's arguments. A value written `{{slot}}` is bound by each check.
    #[serde(skip_serializing_if = "IndexMap::is_empty", deserialize_with = "arguments")]
    pub with: IndexMap<String, Value>,
    /// Whose SQL it is written in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<Dialect>,
    /// What a full query gives its verdict on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<QueryLevel>,
    /// The slots or columns by which a query's rows find the table's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub merge_on: Vec<String>,
    /// Tables that the predicate joins.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub joins: Vec<Join>,
    /// A predicate with any joins, where TRUE means valid; or a query with a `condition`, where TRUE means fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sql: Option<String>,
    /// A query that returns the merge columns of the rows that fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violations: Option<String>,
    /// The visual builder's tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<Condition>,
    /// Rows whose verdicts are known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<RuleTest>,
}
