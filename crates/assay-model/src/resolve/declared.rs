//! The project file as it is written. These doc comments are the JSON Schema's descriptions.

use assay_sql::{Condition, Dialect, Join, Literal, QueryLevel};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::definition::Schedule;
use crate::yaml::{At, Later};
use crate::{ColumnSettings, FileFormat, Gate, Nulls, Percent, PublishMode, RuleTest, Severity, TableFormat};

/// A mapping whose keys are the user's own names.
pub(crate) type Named<T> = IndexMap<At<String>, T>;

/// An Assay project, or a file that one includes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Project")]
pub(crate) struct ProjectFile {
    /// The version of this format: 1. An included file may leave it out.
    #[schemars(range(min = 1, max = 1))]
    pub version: Option<At<u64>>,
    /// Files or globs whose tables and rules are added.
    #[serde(default)]
    pub include: Vec<At<String>>,
    /// Settings for whatever doesn't have its own.
    pub defaults: Option<At<Defaults>>,
    /// The tables, by names of one to three parts.
    #[serde(default)]
    pub tables: Named<Later<Table>>,
    /// The project's own rules, by name. `NAME@2` is a copy of a registry version.
    #[serde(default)]
    pub rules: Named<Later<Rule>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Defaults {
    /// The percentage of rows that must not fail. By default 100.
    pub threshold: Option<At<Percent>>,
    /// What a failure does. By default `block`.
    pub gate: Option<Gate>,
    /// How much a failure matters to people. By default `medium`.
    pub severity: Option<Severity>,
    /// How sources are read.
    pub read: Option<Read>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TableDefaults {
    /// The percentage of rows that must not fail.
    pub threshold: Option<At<Percent>>,
    /// What a failure does.
    pub gate: Option<Gate>,
    /// How much a failure matters to people.
    pub severity: Option<Severity>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Read {
    /// The format, where the file's name doesn't tell.
    pub format: Option<FileFormat>,
    /// The character between cells.
    pub delimiter: Option<At<String>>,
    /// The decimal mark: "." or ",".
    pub decimal: Option<At<String>>,
    /// The text encoding, such as windows-1252. By default UTF-8, or what a byte-order mark says.
    pub encoding: Option<At<String>>,
    /// Cell texts that mean NULL, besides the empty one.
    #[schemars(with = "Option<Vec<Literal>>")]
    pub nulls: Option<Vec<String>>,
    /// How many lines stand above the header.
    pub skip: Option<usize>,
    /// A workbook's sheet.
    pub sheet: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = ["source"]))]
pub(crate) struct Table {
    /// Where its rows come from. `${NAME}` reads the environment.
    // Optional here, so that the rest of a table without one is still looked at.
    pub source: Option<Later<Source>>,
    /// How to read it.
    pub read: Option<Read>,
    /// What it holds.
    #[expect(dead_code, reason = "only the registry shows it")]
    pub description: Option<String>,
    /// Who answers for the checks that have no owner of their own.
    pub owner: Option<String>,
    /// When `assay serve` runs it.
    pub schedule: Option<At<Schedule>>,
    /// Settings for its checks, in place of the project's defaults.
    pub defaults: Option<TableDefaults>,
    /// The columns that name a row in evidence. This asserts nothing.
    #[serde(default)]
    pub key: Vec<String>,
    /// A SQL predicate. Other rows are neither checked nor published.
    pub filter: Option<At<String>>,
    /// Types, tags and sensitivity, by column.
    #[serde(default)]
    pub columns: IndexMap<String, At<ColumnSettings>>,
    /// The rules that apply to it.
    #[serde(default)]
    pub checks: Vec<Later<Check>>,
    /// The gate is blocked when more than this percentage of checked rows is rejected.
    pub max_rejected: Option<At<Percent>>,
    /// Where `assay run` writes accepted rows.
    pub publish: Option<Publish>,
    /// Where `assay run` writes rejected rows.
    pub quarantine: Option<Quarantine>,
    /// A DQDL ruleset with more checks.
    pub dqdl: Option<At<String>>,
    /// The ruleset's names for reference tables: the alias, then the table.
    #[serde(default)]
    pub aliases: IndexMap<String, At<String>>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "each form is read on its own, for better messages")]
pub(crate) enum Source {
    /// A file, glob, folder or URL.
    Location(String),
    /// A database's table or query, a version of a Delta table, or files that need options.
    Place(Box<Place>),
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Place {
    /// A database's URL, or a file, glob, folder or object store's URL.
    pub url: Option<At<String>>,
    /// The database's table, named as in SQL.
    pub table: Option<At<String>>,
    /// In place of `table`: a query in the database's own dialect.
    pub query: Option<At<String>>,
    /// A Delta table's version. A negative one counts back from the latest.
    #[schemars(with = "Option<Literal>")]
    pub version: Option<At<String>>,
    /// The name or the library of an ADBC driver.
    pub driver: Option<At<String>>,
    /// The settings of that driver, or of an object store.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, Literal>")]
    pub options: Named<At<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Publish {
    /// The destination. `${NAME}` reads the environment.
    pub to: At<String>,
    /// The table, if `to` is a PostgreSQL database.
    pub table: Option<At<String>>,
    /// `delta` if `to` is a Delta table.
    pub format: Option<TableFormat>,
    /// An object store's settings, over those in the environment.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, Literal>")]
    pub options: Named<At<String>>,
    /// What becomes of the rows that are there already. By default `replace`.
    pub mode: Option<PublishMode>,
    /// Whether a load with no rows may replace them.
    #[serde(default)]
    pub allow_empty: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Quarantine {
    /// The destination. `${NAME}` reads the environment.
    pub to: At<String>,
    /// The table, if `to` is a PostgreSQL database.
    pub table: Option<At<String>>,
    /// `delta` if `to` is a Delta table.
    pub format: Option<TableFormat>,
    /// An object store's settings, over those in the environment.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, Literal>")]
    pub options: Named<At<String>>,
    /// Whether sensitive columns are masked there. By default they are.
    pub mask_sensitive: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Check {
    /// A built-in rule, one of the project's, or the registry's latest; `NAME@2` pins a registry version.
    pub rule: At<String>,
    /// The rule's arguments: the columns of its slots, and the values of its params.
    pub with: Option<Later<IndexMap<String, serde_json::Value>>>,
    /// Makes one check for each of these columns.
    pub each: Option<At<Vec<Later<Vec<String>>>>>,
    /// Unique within the table. By default, the rule's name and the columns that it binds.
    pub name: Option<At<String>>,
    /// What it is for.
    pub description: Option<String>,
    /// Who answers for it.
    pub owner: Option<String>,
    /// How much a failure matters to people.
    pub severity: Option<Severity>,
    /// What a failure does.
    pub gate: Option<Gate>,
    /// A SQL predicate. Other rows are left out of this check.
    pub filter: Option<At<String>>,
    /// What becomes of a row without a verdict. By default `skip`.
    pub nulls: Option<Nulls>,
    /// The percentage of rows that must not fail.
    pub threshold: Option<At<Percent>>,
    /// The count of rows that may fail, in place of a threshold.
    pub max_failed: Option<At<u64>>,
    /// The percentage of rows that may be unknown.
    pub max_unknown: Option<At<Percent>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    /// What it is for.
    pub description: Option<String>,
    /// Who answers for it.
    pub owner: Option<String>,
    /// How much a failure matters to people.
    pub severity: Option<Severity>,
    /// The percentage of rows that must not fail.
    pub threshold: Option<At<Percent>>,
    /// What a failure does.
    pub gate: Option<Gate>,
    /// The slots that are values and not columns, each with its default.
    #[serde(default)]
    pub params: Named<Literal>,
    /// A slot, then a tag: the rule applies itself to every column with that tag.
    #[serde(default)]
    pub tags: Named<String>,
    /// A built-in rule that this one configures.
    pub builtin: Option<At<String>>,
    /// The built-in's arguments. A value written `{{slot}}` is bound by each check.
    pub with: Option<Later<IndexMap<String, serde_json::Value>>>,
    /// A predicate with any joins, where TRUE means valid; or a query with a `condition`, where TRUE means fail.
    pub sql: Option<At<String>>,
    /// A query that returns the merge columns of the rows that fail.
    pub violations: Option<At<String>>,
    /// The visual builder's tree.
    pub condition: Option<Later<Condition>>,
    /// Whose SQL it is written in.
    pub dialect: Option<Dialect>,
    /// Tables that the predicate joins.
    pub joins: Option<Later<Vec<Join>>>,
    /// What a full query gives its verdict on.
    pub level: Option<QueryLevel>,
    /// The slots or columns by which a query's rows find the table's.
    #[serde(default)]
    pub merge_on: Vec<String>,
    /// Rows whose verdicts are known, for `assay test`.
    #[serde(default)]
    pub tests: Vec<Later<RuleTest>>,
}
