use assay_core::TestResult;
use assay_model::{RowCounts, Status};
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What has versions: a rule, or a table's set of checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SubjectKind {
    Rule,
    Table,
}

/// Where a version is on its way. Only the newest can be a draft, submitted or sent back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VersionStatus {
    Draft,
    Submitted,
    SentBack,
    Approved,
    Retired,
}

/// A version's history.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct VersionInfo {
    pub version: u32,
    pub status: VersionStatus,
    /// Goes with every change to it, so that a stale one is refused.
    pub revision: i64,
    /// Everybody who edited or submitted it.
    pub authors: Vec<String>,
    pub updated_at: DateTime<Utc>,
    pub submitted_by: Option<String>,
    pub submitted_at: Option<DateTime<Utc>>,
    pub reviewed_by: Option<String>,
    pub reviewed_at: Option<DateTime<Utc>>,
    /// The reviewer's.
    pub comment: Option<String>,
}

/// A version as YAML, beside the one before it.
#[derive(Serialize, JsonSchema)]
pub(crate) struct VersionDiff {
    /// Empty for the first version.
    pub before: String,
    pub after: String,
    /// In the unified format.
    pub patch: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Revision {
    /// The `draft_revision` that was seen.
    pub revision: i64,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ReviewsQuery {
    /// By default `submitted`.
    pub status: Option<VersionStatus>,
    pub kind: Option<SubjectKind>,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct ReviewSummary {
    pub kind: SubjectKind,
    pub name: String,
    pub info: VersionInfo,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ReviewPath {
    pub kind: SubjectKind,
    pub name: String,
    pub version: u32,
}

/// What a reviewer needs to know of a version. A version that is approved already has no changes or blockers.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Review {
    pub kind: SubjectKind,
    pub name: String,
    pub info: VersionInfo,
    pub diff: VersionDiff,
    /// The checks that approval would add, change or remove, up to 1,000, by table.
    pub changes: Vec<CheckChange>,
    /// How many more there are, also on tables that the person may not read.
    pub more_changes: u64,
    /// The checks that are pinned to another version of the rule, and so stay as they are.
    pub pinned_checks: u64,
    /// Why this person can't approve it now, failing tests apart.
    pub blockers: Vec<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub(crate) struct CheckChange {
    pub table: String,
    pub check: String,
    pub change: ChangeKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ChangeKind {
    Added,
    Changed,
    Removed,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ImpactRequest {
    /// How many of the tables to pass over. Ten are judged at a time.
    #[serde(default)]
    pub offset: u32,
}

/// How results would change, on today's data. Nothing is recorded.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Impact {
    /// A rule's own tests. It can't be approved unless they all pass.
    pub tests: Vec<TestResult>,
    pub tables: Vec<TableImpact>,
    /// How many of the tables that the person may read would change.
    pub total: u64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct TableImpact {
    pub table: String,
    /// Why it could not be judged.
    pub error: Option<String>,
    /// Null if it has no checks now.
    pub before: Option<TableOutcome>,
    /// Null if it would have none.
    pub after: Option<TableOutcome>,
    pub checks: Vec<CheckImpact>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct TableOutcome {
    pub gate: assay_model::GateState,
    pub score: Option<f64>,
    pub rows: Option<RowCounts>,
    /// The rows in the table, if only a million of them were judged.
    pub sampled_from: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct CheckImpact {
    pub check: String,
    /// Null for a check that is added.
    pub before: Option<CheckOutcome>,
    /// Null for a check that is removed.
    pub after: Option<CheckOutcome>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct CheckOutcome {
    pub status: Status,
    pub evaluated: u64,
    pub failed: u64,
    pub unknown: u64,
    /// From 0 to 1.
    pub pass_rate: Option<f64>,
    pub message: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReviewDecision {
    /// The revision that was reviewed.
    pub revision: i64,
    /// Sending a version back needs one.
    #[schemars(length(max = 4000))]
    pub comment: Option<String>,
}
