use assay_model::definition::WrittenProject;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use super::versions::{SubjectKind, VersionStatus};

/// Rules and tables from files. Whatever differs from the registry becomes a new version; all are saved, or none.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Push {
    pub project: WrittenProject,
    #[serde(default)]
    pub to: PushTarget,
    /// Let the service read the project's tables. It takes an admin.
    #[serde(default)]
    pub grant_service: bool,
    /// Replace drafts that other people have edited.
    #[serde(default)]
    pub force: bool,
    /// Only say what would change.
    #[serde(default)]
    pub dry_run: bool,
}

/// How far pushed versions go.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PushTarget {
    Draft,
    #[default]
    Submitted,
    /// It takes an approver, and self-approval.
    Approved,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Pushed {
    pub versions: Vec<PushedVersion>,
    /// The tables that were registered, or whose connection or schedule changed.
    pub connections: Vec<String>,
    /// The tags that were defined.
    pub tags: Vec<String>,
    /// The rules and tables that the registry had already.
    pub unchanged: u64,
    /// Where the project will be judged differently here than from its files.
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PushedVersion {
    pub kind: SubjectKind,
    pub name: String,
    pub version: u32,
    pub status: VersionStatus,
}

/// What is in force, as a project.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Export {
    pub project: WrittenProject,
    /// The rules and tables that are left out, as they read tables that the person may not.
    pub withheld: u64,
}
