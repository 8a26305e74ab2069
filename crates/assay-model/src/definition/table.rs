use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{CheckDefaults, Schedule, arguments, is_default};
use crate::{ColumnSettings, FileFormat, Gate, Nulls, Percent, Severity};

/// An entry of a project's `tables`, in the three parts that different people answer for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrittenTable {
    /// Where it is read from and written to.
    pub connection: Connection,
    /// When a server runs it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Schedule>,
    /// How it is checked.
    #[serde(default)]
    pub definition: TableDefinition,
}

impl WrittenTable {
    pub(super) fn to_entry(&self) -> Map<String, Value> {
        let schedule = self.schedule.as_ref().map(|schedule| json!({"schedule": schedule})).unwrap_or_default();
        let entries = |part| if let Value::Object(entries) = part { entries } else { Map::new() };
        [json!(self.connection), schedule, json!(self.definition)].into_iter().flat_map(entries).collect()
    }
}

/// Where a table is read from and written to. `${NAME}` reads the environment.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    /// A file, glob, folder or URL; or a mapping with a `url` and, for a database, a `table` or a `query`.
    pub source: Value,
    /// How to read it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub read: ReadSettings,
    /// Where accepted rows go: `to`, `mode` and the other keys of a project file's `publish`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publish: Option<IndexMap<String, Value>>,
    /// Where rejected rows go: `to` and the other keys of a project file's `quarantine`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quarantine: Option<IndexMap<String, Value>>,
}

/// How to read a source.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReadSettings {
    /// The format, where the file's name doesn't tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<FileFormat>,
    /// The character between cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delimiter: Option<String>,
    /// The decimal mark: "." or ",".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<String>,
    /// The text encoding, such as windows-1252.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// Cell texts that mean NULL, besides the empty one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nulls: Option<Vec<String>>,
    /// How many lines stand above the header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip: Option<usize>,
    /// A workbook's sheet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
}

impl ReadSettings {
    /// These settings over `defaults`, key by key.
    pub(crate) fn or(self, defaults: Self) -> Self {
        Self {
            format: self.format.or(defaults.format),
            delimiter: self.delimiter.or(defaults.delimiter),
            decimal: self.decimal.or(defaults.decimal),
            encoding: self.encoding.or(defaults.encoding),
            nulls: self.nulls.or(defaults.nulls),
            skip: self.skip.or(defaults.skip),
            sheet: self.sheet.or(defaults.sheet),
        }
    }
}

/// How a table is checked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TableDefinition {
    /// What it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Who answers for the checks that have no owner of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// The columns that name a row in evidence. This asserts nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub key: Vec<String>,
    /// A SQL predicate. Other rows are neither checked nor published.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    /// Settings for its checks, in place of the project's defaults.
    #[serde(skip_serializing_if = "is_default")]
    pub defaults: CheckDefaults,
    /// Types, tags and sensitivity, by column.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub columns: IndexMap<String, ColumnSettings>,
    /// The rules that apply to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<CheckDefinition>,
    /// The gate is blocked when more than this percentage of checked rows is rejected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_rejected: Option<Percent>,
    /// The text of a DQDL ruleset with more checks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dqdl: Option<String>,
    /// The ruleset's names for reference tables: the alias, then the table.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub aliases: IndexMap<String, String>,
}

/// A rule applied to a table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckDefinition {
    /// A built-in rule; `NAME` for a rule's latest approved version; or `NAME@2` to pin one.
    pub rule: String,
    /// Unique within the table. By default, the rule's name and the columns that it binds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The rule's arguments: the columns of its slots, and the values of its params.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty", deserialize_with = "arguments")]
    pub with: IndexMap<String, Value>,
    /// Makes one check for each of these columns, or lists of columns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub each: Option<Vec<Value>>,
    /// What it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Who answers for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// How much a failure matters to people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// What a failure does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    /// A SQL predicate. Other rows are left out of this check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    /// What becomes of a row without a verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nulls: Option<Nulls>,
    /// The percentage of rows that must not fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<Percent>,
    /// The count of rows that may fail, in place of a threshold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_failed: Option<u64>,
    /// The percentage of rows that may be unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_unknown: Option<Percent>,
}
