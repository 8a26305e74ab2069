//! What the routes for writing and trying drafts take and give. None of them records anything.

use assay_core::{DataColumn, TestResult, Verdict};
use assay_model::definition::{RuleDefinition, TableDefinition};
use assay_model::{CheckReport, DiagnosticLevel, Level, TestRow};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AnalyzeRule {
    pub definition: RuleDefinition,
    /// A monitored table, whose columns the rule's names are then held to.
    pub table: Option<String>,
    /// The columns of its slots on that table. A slot that is left out is not held to any.
    #[serde(default)]
    pub with: IndexMap<String, Value>,
}

/// What can be told of a rule without reading rows.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Analysis {
    /// Whether no problem is an error.
    pub valid: bool,
    pub problems: Vec<RuleProblem>,
    /// Whether its `sql` is a full query, which takes `level` and `merge_on`, and where TRUE means fail.
    pub is_query: bool,
    /// Null until it parses, as are the fields below.
    pub level: Option<Level>,
    /// Its slots, apart from its `params`.
    pub column_slots: Vec<String>,
    /// Its SQL, as typed or as the builder spells it. Null for a built-in.
    pub sql: Option<String>,
    /// The builder's filter, as SQL.
    pub filter_sql: Option<String>,
    /// The reference tables that it reads.
    pub reads: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct RuleProblem {
    pub level: DiagnosticLevel,
    pub code: String,
    pub message: String,
    pub help: Option<String>,
    /// Where it starts in `sql` or `violations`, in UTF-16 units, as editors count.
    pub from: Option<usize>,
    /// Where it ends.
    pub to: Option<usize>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TryRule {
    pub definition: RuleDefinition,
    pub table: String,
    /// The columns of its slots, and the values of its params. A slot that is left out is the column of its name.
    #[serde(default)]
    pub with: IndexMap<String, Value>,
    /// How many rows to judge, spread over the table. By default 1,000.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub rows: Option<u64>,
}

/// What a rule made of a sample.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Trial {
    /// Its status is `error` if it could not be evaluated, and its message says why.
    pub result: CheckReport,
    /// The rows in the table.
    pub table_rows: u64,
    /// The table's key, and the columns that were read.
    pub columns: Vec<DataColumn>,
    /// Up to 50 rows of each verdict: failed ones first, then unknown ones.
    pub rows: Vec<TrialRow>,
    #[serde(skip)]
    pub error_without_values: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct TrialRow {
    /// Its place in the table, from 1.
    pub row: u64,
    pub verdict: Verdict,
    /// One for each of `columns`, as it arrived. `***` stands for a sensitive value.
    pub cells: Vec<Option<String>>,
    /// The row as one of the rule's tests would hold it: by slot, and without sensitive columns.
    pub test_row: TestRow,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TestRule {
    /// With typed rows in its `tests`. Each row's verdict comes back, whichever list it is in.
    pub definition: RuleDefinition,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct RuleTestResults {
    /// One for each of the definition's tests.
    pub tests: Vec<TestResult>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TryTable {
    pub definition: TableDefinition,
    /// How many rows to judge, spread over the table. By default 1,000.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub rows: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ColumnsQuery {
    pub table: String,
    /// Read the source again. Otherwise the columns are as they were last read.
    #[serde(default)]
    pub refresh: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct TableColumns {
    pub columns: Vec<TableColumn>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct TableColumn {
    pub name: String,
    /// Such as `integer` or `decimal(9,2)`.
    #[serde(rename = "type")]
    pub column_type: String,
    /// Those of the version in force.
    pub tags: Vec<String>,
    pub sensitive: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct SampleQuery {
    pub table: String,
    /// How many of the first rows. By default 20.
    #[schemars(range(min = 1, max = 200))]
    pub rows: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct SqlQuery {
    pub dialect: Option<assay_sql::Dialect>,
}

/// The SQL that rules may use.
#[derive(Serialize, JsonSchema)]
pub(crate) struct SqlWords {
    pub functions: Vec<String>,
}
