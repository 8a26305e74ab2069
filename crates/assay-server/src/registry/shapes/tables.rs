use assay_model::definition::{Connection, Schedule, TableDefinition};
use assay_model::{Diagnostic, Gate, Level, Percent, Severity};
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{VersionDiff, VersionInfo, VersionStatus};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct TablesQuery {
    /// Only tables with this in their name or description.
    pub search: Option<String>,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct TableSummary {
    pub name: String,
    pub description: Option<String>,
    pub owner: Option<String>,
    /// The checks in force.
    pub checks: u64,
    pub approved_version: Option<u32>,
    /// The status of the version that is not approved yet, if there is one.
    pub draft_status: Option<VersionStatus>,
    pub schedule: Option<Schedule>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct TablePath {
    pub table: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct TableDetails {
    pub summary: TableSummary,
    pub connection: Connection,
    /// Goes with the next edit of the connection or the schedule.
    pub revision: i64,
    /// Goes with the next edit or submission of its checks. 0 before the first.
    pub draft_revision: i64,
    /// Newest first.
    pub versions: Vec<VersionInfo>,
    /// The version in force.
    pub approved: Option<TableVersion>,
    /// The version that is a draft, submitted or sent back.
    pub draft: Option<TableVersion>,
    /// Whether the service, which runs it, has a grant on it.
    pub service_may_read: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct TableVersion {
    pub info: VersionInfo,
    pub definition: TableDefinition,
    pub diff: VersionDiff,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct TableVersionPath {
    pub table: String,
    pub version: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewTable {
    /// One to three parts: `catalog.schema.table`.
    #[schemars(length(min = 1, max = 200))]
    pub name: String,
    pub connection: Connection,
    /// Also let the service read it.
    #[serde(default)]
    pub grant_service: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct EditConnection {
    pub revision: i64,
    pub connection: Connection,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct EditSchedule {
    pub revision: i64,
    /// Null for none. One that publishes takes an approver, to set or to change.
    pub schedule: Option<Schedule>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct EditTable {
    /// The `draft_revision` that was edited.
    pub revision: i64,
    pub definition: TableDefinition,
    /// Also submit it. If that is refused, nothing is saved.
    #[serde(default)]
    pub submit: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct DiscardTableDraft {
    pub table: String,
    /// The `draft_revision` that was seen.
    pub revision: i64,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct TableListQuery {
    pub table: String,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

/// A rule as it applies to a table, with every setting decided.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct AppliedCheck {
    pub name: String,
    pub rule: String,
    /// Null unless the rule is the registry's.
    pub version: Option<u32>,
    /// Whether it stays on that version.
    pub pinned: bool,
    pub origin: CheckOrigin,
    /// Its place in the definition's `checks`, if that is its origin. With `each`, several share one.
    pub entry: Option<u32>,
    /// The tags that applied it.
    pub tags: Vec<String>,
    /// The table's columns that it binds.
    pub columns: Vec<String>,
    /// The tables that it reads.
    pub references: Vec<String>,
    pub description: Option<String>,
    pub owner: Option<String>,
    pub level: Level,
    pub severity: Severity,
    pub gate: Gate,
    pub bar: CheckBar,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CheckOrigin {
    Entry,
    Tag,
    Dqdl,
    /// A column's declared type.
    Type,
}

/// What a check must reach. A DQDL rule has its own condition, and none of these.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct CheckBar {
    pub threshold: Option<Percent>,
    pub max_failed: Option<u64>,
    pub max_unknown: Option<Percent>,
}

/// A bar, and when it held.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ThresholdPeriod {
    pub check: String,
    pub bar: CheckBar,
    pub set_by: String,
    pub effective_from: DateTime<Utc>,
    /// Null while it holds.
    pub effective_to: Option<DateTime<Utc>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PreviewTable {
    pub definition: TableDefinition,
}

/// The checks that a definition would make. No data is read.
#[derive(Serialize, JsonSchema)]
pub(crate) struct TablePreview {
    pub valid: bool,
    /// Those in the DQDL have a location.
    pub diagnostics: Vec<Diagnostic>,
    /// Empty unless it is valid.
    pub checks: Vec<AppliedCheck>,
    /// The tables that it reads and the service may not. They keep it from being submitted.
    pub service_lacks: Vec<String>,
}
