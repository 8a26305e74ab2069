//! The versions of one rule, or of one table's checks.

use std::sync::Arc;

use assay_model::Level;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use similar::TextDiff;

use super::shapes::{VersionDiff, VersionInfo, VersionStatus};

/// Who makes a change, when, and the registry's revision after it.
#[derive(Clone)]
pub(super) struct Stamp {
    pub by: String,
    pub at: DateTime<Utc>,
    pub revision: i64,
}

#[derive(Clone)]
pub(crate) struct Version<D> {
    pub info: VersionInfo,
    pub definition: Arc<D>,
    pub traits: Traits,
}

/// What a rule's definition comes to. For a table's checks that depends on their rules' versions, and this is unused.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Traits {
    /// The tables that it reads.
    pub reads: Vec<String>,
    pub level: Level,
}

impl Traits {
    pub(super) const NONE: Self = Self { reads: Vec::new(), level: Level::Row };
}

/// Oldest first. Only the newest can be open: a draft, submitted or sent back.
#[derive(Clone, Default)]
pub(crate) struct Versions<D>(pub(super) Vec<Version<D>>);

impl VersionInfo {
    pub(super) fn is_open(&self) -> bool {
        !matches!(self.status, VersionStatus::Approved | VersionStatus::Retired)
    }

    pub(super) fn set_status(&mut self, status: VersionStatus, stamp: &Stamp) {
        (self.status, self.revision, self.updated_at) = (status, stamp.revision, stamp.at);
    }

    pub(super) fn add_author(&mut self, stamp: &Stamp) {
        if !self.authors.contains(&stamp.by) {
            self.authors.push(stamp.by.clone());
        }
    }
}

impl<D: Serialize> Versions<D> {
    pub(crate) fn newest(&self) -> Option<&Version<D>> {
        self.0.last()
    }

    /// The version in force.
    pub(crate) fn approved(&self) -> Option<&Version<D>> {
        self.0.iter().rfind(|version| version.info.status == VersionStatus::Approved)
    }

    pub(crate) fn open(&self) -> Option<&Version<D>> {
        self.newest().filter(|version| version.info.is_open())
    }

    pub(crate) fn get(&self, number: u32) -> Option<&Version<D>> {
        self.0.iter().find(|version| version.info.version == number)
    }

    pub(super) fn before(&self, number: u32) -> Option<&Version<D>> {
        self.0.iter().rfind(|version| version.info.version < number)
    }

    /// What the next edit must quote.
    pub(super) fn revision(&self) -> i64 {
        self.newest().map_or(0, |version| version.info.revision)
    }

    /// Newest first.
    pub(super) fn infos(&self) -> Vec<VersionInfo> {
        self.0.iter().rev().map(|version| version.info.clone()).collect()
    }

    /// Makes `definition` the draft: in place of the open version, or as the next one.
    pub(super) fn edit(&mut self, definition: D, traits: Traits, stamp: &Stamp) {
        let open = self.0.pop_if(|version| version.info.is_open());
        let mut info = open.map(|version| version.info).unwrap_or_else(|| VersionInfo {
            version: self.newest().map_or(1, |version| version.info.version.saturating_add(1)),
            status: VersionStatus::Draft,
            revision: stamp.revision,
            authors: Vec::new(),
            updated_at: stamp.at,
            submitted_by: None,
            submitted_at: None,
            reviewed_by: None,
            reviewed_at: None,
            comment: None,
        });
        info.set_status(VersionStatus::Draft, stamp);
        info.add_author(stamp);
        (info.submitted_by, info.submitted_at) = (None, None);
        self.0.push(Version { info, definition: Arc::new(definition), traits });
    }
}

impl<D: Serialize> Version<D> {
    pub(super) fn diff(&self, earlier: Option<&Self>) -> VersionDiff {
        let yaml = |version: &Self| assay_model::to_yaml(&serde_json::json!(version.definition));
        let name = |version: &Self| format!("v{}", version.info.version);
        let (before, after) = (earlier.map(yaml).unwrap_or_default(), yaml(self));
        let lines = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&before, &after);
        let patch = lines.unified_diff().header(&earlier.map_or("nothing".into(), name), &name(self)).to_string();
        VersionDiff { before, after, patch }
    }
}
