use assay_model::builtin::RuleDoc;
use assay_model::definition::RuleDefinition;
use assay_model::{Level, Severity};
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AppliedCheck, VersionDiff, VersionInfo, VersionStatus};

/// A built-in rule.
#[derive(Serialize, JsonSchema)]
pub(crate) struct BuiltinRule {
    pub doc: RuleDoc,
    /// The JSON Schema of its `with`.
    pub schema: serde_json::Value,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct RulesQuery {
    /// Only rules with this in their name or description.
    pub search: Option<String>,
    /// That of the newest version. `approved` also finds a rule in force that has a newer draft.
    pub status: Option<VersionStatus>,
    pub owner: Option<String>,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

/// A rule, as its version in force describes it, or else its newest.
#[derive(Serialize, JsonSchema)]
pub(crate) struct RuleSummary {
    pub name: String,
    pub description: Option<String>,
    pub owner: Option<String>,
    pub severity: Option<Severity>,
    pub body: RuleBodyKind,
    pub level: Level,
    /// The tags by which it applies itself.
    pub tags: Vec<String>,
    pub tests: u64,
    /// Its newest version, and that one's status.
    pub version: u32,
    pub status: VersionStatus,
    /// The version that checks follow.
    pub approved_version: Option<u32>,
    pub updated_at: DateTime<Utc>,
    /// The checks that use it, and their tables, of those that the person may read.
    pub checks: u64,
    pub tables: u64,
    /// False if it reads a table that the person may not. Its definition is then withheld.
    pub readable: bool,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RuleBodyKind {
    Builtin,
    Builder,
    Sql,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct RulePath {
    pub rule: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct RuleDetails {
    pub summary: RuleSummary,
    /// Goes with the next edit, submission or retirement.
    pub draft_revision: i64,
    /// Newest first.
    pub versions: Vec<VersionInfo>,
    /// The version in force.
    pub approved: Option<RuleVersion>,
    /// The version that is a draft, submitted or sent back.
    pub draft: Option<RuleVersion>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct RuleVersion {
    pub info: VersionInfo,
    pub definition: RuleDefinition,
    /// The slots that a check maps to columns. The others are the definition's `params`.
    pub column_slots: Vec<String>,
    /// Its SQL, as typed or as the builder spells it. Null for a built-in.
    pub sql: Option<String>,
    /// The reference tables that it reads.
    pub reads: Vec<String>,
    pub diff: VersionDiff,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct RuleVersionQuery {
    pub rule: String,
    pub version: u32,
    /// The version that the diff starts from. By default, the one before.
    pub against: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewRule {
    #[schemars(length(min = 1, max = 200))]
    pub name: String,
    pub definition: RuleDefinition,
    /// Also submit it. If that is refused, nothing is saved.
    #[serde(default)]
    pub submit: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct EditRule {
    /// The `draft_revision` that was edited.
    pub revision: i64,
    pub definition: RuleDefinition,
    /// Also submit it. If that is refused, nothing is saved.
    #[serde(default)]
    pub submit: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct DiscardRuleDraft {
    pub rule: String,
    /// The `draft_revision` that was seen.
    pub revision: i64,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct UsesQuery {
    pub rule: String,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct RuleUse {
    pub table: String,
    pub check: AppliedCheck,
}
