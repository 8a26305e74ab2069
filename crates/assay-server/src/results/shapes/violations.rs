use assay_store::Disposition;
use chrono::{DateTime, Utc};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ViolationsQuery {
    pub run: String,
    /// Needed only if the run has several tables that the person may read.
    pub table: Option<String>,
    /// A check's or a rule's name.
    pub check: Option<String>,
    pub disposition: Option<Disposition>,
    /// `COLUMN=VALUE`, for a column of the table's key.
    pub key: Option<String>,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

/// One row's failure of one check.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Violation {
    /// Counts within its run.
    pub id: u64,
    pub check: String,
    pub rule: String,
    pub rule_version: String,
    /// Null for a verdict on the whole table.
    pub file: Option<String>,
    /// The row's place in its file, from 1. Null for a verdict on the whole table.
    pub row: Option<u64>,
    /// The cells of the table's key, which name the row. `***` stands for a sensitive value.
    pub key: IndexMap<String, Option<String>>,
    /// The bad cells: those that the check read, as they arrived. `***` stands for a sensitive value.
    pub values: IndexMap<String, Option<String>>,
    /// The row's figure, or what differs.
    pub detail: Option<String>,
    pub disposition: Disposition,
    pub decided_by: Option<String>,
    pub decided_at: Option<DateTime<Utc>>,
    pub reason: Option<String>,
}

/// Which of a run's violations are meant. Each field narrows the choice.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ViolationFilter {
    /// Needed only if the run has several tables that the person may read.
    pub table: Option<String>,
    /// A check's or a rule's name.
    pub check: Option<String>,
    /// The disposition that they have now.
    pub disposition: Option<Disposition>,
    /// `COLUMN=VALUE`, for a column of the table's key.
    pub key: Option<String>,
    /// A selection of 1 to 10,000.
    #[schemars(length(min = 1, max = 10000))]
    pub ids: Option<Vec<u64>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetDisposition {
    /// `{}` means all of them.
    pub filter: ViolationFilter,
    pub disposition: Disposition,
    #[schemars(length(min = 1, max = 2000))]
    pub reason: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct DispositionsSet {
    /// How many violations have it now.
    pub violations: u64,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ExportQuery {
    pub run: String,
    /// Needed only if the run has several tables that the person may read.
    pub table: Option<String>,
    /// A check's or a rule's name.
    pub check: Option<String>,
    pub disposition: Option<Disposition>,
    /// `COLUMN=VALUE`, for a column of the table's key.
    pub key: Option<String>,
    #[serde(default)]
    pub format: ExportFormat,
}

/// In CSV, a cell that a spreadsheet would run as a formula starts with an apostrophe.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ExportFormat {
    #[default]
    Csv,
    Jsonl,
    Parquet,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReplayRequest {
    /// Corrected rows of the quarantine as CSV, with its `_assay_load` and `_assay_row`. Without them the table's own
    /// quarantine is read, which is enough when it was a reference that was wrong.
    pub corrections: Option<String>,
}

/// What became of replayed rows. `rows` is the sum of the five counts that follow it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ReplayResult {
    pub rows: u64,
    /// Those that passed, and were appended to the table's `publish`.
    pub published: u64,
    pub already_published: u64,
    /// Those that stand for the same source row as an earlier one.
    pub repeated: u64,
    /// Those that the table's filter leaves out.
    pub filtered: u64,
    /// Those that still fail.
    pub rejected: u64,
    /// The first thousand of those.
    pub still_failing: Vec<StillFailing>,
    /// Recorded violations that are now marked as fixed.
    pub closed_violations: u64,
    /// Checks on the table as a whole, which were settled when the load was published.
    pub skipped_checks: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct StillFailing {
    /// Its `_assay_row`.
    pub row: u64,
    /// Its `_assay_load`.
    pub load: String,
    /// The checks that it breaks.
    pub checks: Vec<String>,
}
