//! Draft, submit, approve, send back, retire.

use std::collections::BTreeSet;

use assay_model::Diagnostic;
use assay_model::builtin::arguments_schema;
use assay_model::definition::{RuleDefinition, TableDefinition};
use serde_json::json;

use super::shapes::{CheckOrigin, VersionInfo};
use super::snapshot::RegisteredTable;
use super::versions::Traits;
use super::{Change, Draft, Snapshot, SubjectKind, VersionStatus};
use crate::http::{Error, Result};
use crate::people::Role;

/// A rule or a table.
pub(super) type Subject<'a> = (SubjectKind, &'a str);

impl SubjectKind {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Table => "table",
        }
    }
}

impl Snapshot {
    pub(super) fn newest(&self, (kind, name): Subject) -> Option<&VersionInfo> {
        match kind {
            SubjectKind::Rule => Some(&self.rules.get(name)?.newest()?.info),
            SubjectKind::Table => Some(&self.tables.get(name)?.versions.newest()?.info),
        }
    }

    pub(super) fn require_tags<'a>(&self, tags: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let Some(tag) = tags.into_iter().find(|tag| !self.tags.contains_key(*tag)) else { return Ok(()) };
        let mistake = Diagnostic::error("unknown-tag", format!("there is no tag `{tag}`; an admin can define it"));
        Err(mistake.suggest(tag, self.tags.keys().map(String::as_str)).into())
    }
}

impl Change {
    /// Refuses a subject whose newest version is not the person's to see, or is not the one that they saw.
    pub(super) fn require_fresh(&self, (kind, name): Subject, seen: i64) -> Result<()> {
        match kind {
            SubjectKind::Rule => {
                self.me.require_grants(self.registry.rule(name)?.newest().iter().flat_map(|it| &it.traits.reads))?
            }
            SubjectKind::Table => self.registry.table(&self.me, name).map(drop)?,
        }
        let current = self.registry.newest((kind, name)).map_or(0, |info| info.revision);
        Error::unless_fresh(&format!("`{name}`"), seen, current)
    }

    pub(super) fn edit_rule(&mut self, name: &str, definition: RuleDefinition) -> Result<()> {
        let is_allowed = |c: char| c.is_alphanumeric() || "_-. ".contains(c);
        if name.chars().count() > 200
            || name.trim() != name
            || !name.contains(char::is_alphanumeric)
            || !name.chars().all(is_allowed)
        {
            return Err(Error::invalid("a rule's name has up to 200 letters, digits, inner spaces and `_ - .`"));
        }
        if arguments_schema(name).is_some() && !self.registry.rules.contains_key(name) {
            return Err(Error::conflict(format!("`{name}` is a built-in rule; choose another name")));
        }
        self.registry.require_tags(definition.tags.values())?;
        let ((rule, reading), stamp) = (self.registry.vet_rule(&self.me, name, &definition)?, self.stamp.clone());
        self.rule_mut(name).edit(definition, Traits { reads: reading.reads, level: rule.level() }, &stamp);
        self.note_version("edit", (SubjectKind::Rule, name));
        Ok(())
    }

    pub(super) fn edit_table(&mut self, name: &str, definition: TableDefinition) -> Result<()> {
        self.registry.compose(&self.me, Draft::table(name).definition(&definition))?;
        self.put_table_draft(name, definition)
    }

    /// The caller sees that it is valid.
    pub(super) fn put_table_draft(&mut self, name: &str, definition: TableDefinition) -> Result<()> {
        self.registry.require_tags(definition.columns.values().flat_map(|column| &column.tags))?;
        let stamp = self.stamp.clone();
        self.table_mut(name).versions.edit(definition, Traits::NONE, &stamp);
        self.note_version("edit", (SubjectKind::Table, name));
        Ok(())
    }

    pub(super) fn discard(&mut self, subject @ (kind, name): Subject) -> Result<()> {
        self.open_version(subject)?;
        self.note_version("discard", subject);
        match kind {
            SubjectKind::Rule => drop(self.rule_mut(name).0.pop()),
            SubjectKind::Table => drop(self.table_mut(name).versions.0.pop()),
        }
        self.registry.rules.retain(|_, rule| rule.newest().is_some());
        Ok(())
    }

    /// Submits versions that could be approved together as things stand.
    pub(super) fn submit(&mut self, subjects: &[Subject]) -> Result<()> {
        self.clone().put_in_force(subjects, true)?;
        let stamp = self.stamp.clone();
        for &subject in subjects {
            let info = self.open_version(subject)?;
            info.set_status(VersionStatus::Submitted, &stamp);
            info.add_author(&stamp);
            (info.submitted_by, info.submitted_at) = (Some(stamp.by.clone()), Some(stamp.at));
            (info.reviewed_by, info.reviewed_at, info.comment) = (None, None, None);
            self.note_version("submit", subject);
        }
        Ok(())
    }

    /// Why this person can't decide on a version, whatever it says.
    pub(super) fn require_reviewer(&self, info: &VersionInfo, is_approval: bool) -> Result<()> {
        self.me.require(Role::Approver)?;
        if info.status != VersionStatus::Submitted {
            return Err(Error::conflict("this version is not waiting for review"));
        }
        if is_approval && info.authors.contains(&self.me.name) && !self.registry.policy.self_approval {
            return Err(Error::forbidden("you wrote this version, so somebody else must approve it"));
        }
        Ok(())
    }

    pub(super) fn decide(&mut self, subject: Subject, status: VersionStatus, comment: Option<String>) -> Result<()> {
        let stamp = self.stamp.clone();
        let info = self.open_version(subject)?;
        info.set_status(status, &stamp);
        (info.reviewed_by, info.reviewed_at, info.comment) = (Some(stamp.by), Some(stamp.at), comment);
        self.note_version(if status == VersionStatus::Approved { "approve" } else { "send-back" }, subject);
        Ok(())
    }

    /// Approves open versions, and brings the checks of every table that they bear on up to date.
    pub(super) fn put_in_force(&mut self, subjects: &[Subject], must_run: bool) -> Result<()> {
        let mut affected = BTreeSet::new();
        for &subject in subjects {
            self.decide(subject, VersionStatus::Approved, None)?;
            affected.extend(self.affected_by(subject));
        }
        let affected = Vec::from_iter(affected);
        self.refresh(&affected)?;
        for &(kind, name) in subjects {
            match kind {
                SubjectKind::Table => self.me.require_grants(self.registry.read_by(name))?,
                SubjectKind::Rule => {
                    let mut reads =
                        self.registry.rule(name)?.approved().into_iter().flat_map(|version| &version.traits.reads);
                    if let Some(table) = reads.find(|table| must_run && !self.service.may_read(table)) {
                        let message =
                            format!("rule `{name}` reads `{table}`, so the account `service` needs a grant on it");
                        return Err(Error::service_lacks_grant(message));
                    }
                }
            }
        }
        let mut running = affected.iter().filter(|_| must_run);
        running.try_for_each(|table| self.registry.require_service_grants(&self.service, table, &self.me))
    }

    pub(super) fn retire(&mut self, name: &str) -> Result<()> {
        let rule = self.registry.rule(name)?;
        if rule.approved().is_none() {
            return Err(Error::conflict(format!("`{name}` has no approved version to retire")));
        }
        let lists_it = |table: &RegisteredTable| table.in_force.using(name).any(|it| it.origin == CheckOrigin::Entry);
        if let Some(table) = self.registry.tables.values().find(|table| lists_it(table)) {
            return Err(Error::conflict(format!(
                "{} still lists `{name}` among its checks",
                self.me.call(&table.name)
            )));
        }
        let (affected, stamp) = (self.affected_by((SubjectKind::Rule, name)), self.stamp.clone());
        for version in self.rule_mut(name).0.iter_mut().filter(|version| version.info.status == VersionStatus::Approved)
        {
            version.info.set_status(VersionStatus::Retired, &stamp);
        }
        self.note("rule.retire", name, json!({}));
        self.refresh(&affected)
    }

    fn affected_by(&self, (kind, name): Subject) -> Vec<String> {
        let rule = self.registry.rules.get(name).and_then(|rule| rule.approved());
        let tags = Vec::from_iter(rule.iter().flat_map(|version| version.definition.tags.values()));
        let affected = self.registry.tables.values().filter(|table| match kind {
            SubjectKind::Table => table.name == name || table.in_force.waits_for.iter().any(|it| it == name),
            SubjectKind::Rule => {
                let mut carried = table.definition().columns.values().flat_map(|column| &column.tags);
                table.in_force.using(name).any(|check| !check.pinned) || carried.any(|tag| tags.contains(&tag))
            }
        });
        affected.map(|table| table.name.clone()).collect()
    }

    pub(super) fn newest_mut(&mut self, (kind, name): Subject) -> Option<&mut VersionInfo> {
        self.registry.newest((kind, name))?;
        match kind {
            SubjectKind::Rule => Some(&mut self.rule_mut(name).0.last_mut()?.info),
            SubjectKind::Table => Some(&mut self.table_mut(name).versions.0.last_mut()?.info),
        }
    }

    fn open_version(&mut self, subject: Subject) -> Result<&mut VersionInfo> {
        let open = self.newest_mut(subject).filter(|info| info.is_open());
        open.ok_or_else(|| Error::conflict(format!("`{}` has no draft", subject.1)))
    }

    fn note_version(&mut self, action: &str, subject @ (kind, name): Subject) {
        let version = self.registry.newest(subject).map(|info| info.version);
        self.note(format!("{}.{action}", kind.word()), name, json!({"version": version}));
    }
}
