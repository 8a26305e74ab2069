//! What a table's approved definition and the approved rules come to.

use std::collections::HashMap;

use assay_model::definition::TableDefinition;
use assay_model::{Body, Check, Limit, Origin, Project};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::shapes::{AppliedCheck, ChangeKind, CheckBar, CheckChange, CheckOrigin};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct InForce {
    /// Whether it has checks or analyzers.
    pub is_monitored: bool,
    pub checks: Vec<AppliedCheck>,
    /// One for each check. It changes with the check's arguments.
    digests: Vec<String>,
    /// The tables that its own checks read, itself included. None unless it is monitored.
    pub reads: Vec<String>,
    /// The tables whose accepted rows it needs.
    pub waits_for: Vec<String>,
}

impl InForce {
    pub(super) fn of(model: &Project, name: &str, definition: &TableDefinition) -> Self {
        let Some(table) = model.tables.get(name).filter(|table| table.is_monitored()) else { return Self::default() };
        let digest = |check: &Check| BASE64_STANDARD_NO_PAD.encode(&Sha256::digest(check.definition.to_string())[..9]);
        Self {
            is_monitored: true,
            checks: table.checks.iter().map(|check| applied(check, definition)).collect(),
            digests: table.checks.iter().map(digest).collect(),
            reads: model.tables_read_by(table),
            waits_for: table.waits_for().cloned().collect(),
        }
    }

    /// The checks that use a rule of the registry.
    pub(crate) fn using<'a>(&'a self, rule: &'a str) -> impl Iterator<Item = &'a AppliedCheck> {
        self.checks.iter().filter(move |check| check.version.is_some() && check.rule == rule)
    }

    pub(super) fn changes_since(&self, before: &Self, table: &str) -> Vec<CheckChange> {
        // A check that only moves in its list is the same check.
        let essence =
            |(check, digest): (&AppliedCheck, &String)| (AppliedCheck { entry: None, ..check.clone() }, digest.clone());
        let earlier = before.checks.iter().zip(&before.digests);
        let mut earlier: HashMap<_, _> = earlier.map(|pair| (&pair.0.name, essence(pair))).collect();
        let change =
            |check: &AppliedCheck, change| CheckChange { table: table.to_owned(), check: check.name.clone(), change };
        let mut changes = Vec::new();
        for pair in self.checks.iter().zip(&self.digests) {
            match earlier.remove(&pair.0.name) {
                None => changes.push(change(pair.0, ChangeKind::Added)),
                Some(then) if then != essence(pair) => changes.push(change(pair.0, ChangeKind::Changed)),
                Some(_) => {}
            }
        }
        let removed = before.checks.iter().filter(|check| earlier.contains_key(&check.name));
        changes.extend(removed.map(|check| change(check, ChangeKind::Removed)));
        changes
    }
}

/// The version of a check's rule, if that is the registry's.
pub(super) fn version_of(check: &Check) -> Option<u32> {
    check.rule_version.strip_prefix('v')?.parse().ok()
}

fn applied(check: &Check, definition: &TableDefinition) -> AppliedCheck {
    let (origin, entry, tags) = match (&check.origin, &check.body) {
        (Origin::Entry(place), _) => (CheckOrigin::Entry, Some(*place), Vec::new()),
        (Origin::Tags(tags), _) => (CheckOrigin::Tag, None, tags.clone()),
        (_, Body::Dqdl(_)) => (CheckOrigin::Dqdl, None, Vec::new()),
        _ => (CheckOrigin::Type, None, Vec::new()),
    };
    let max_unknown = check.bar.max_unknown.clone();
    AppliedCheck {
        name: check.name.clone(),
        rule: check.rule.clone(),
        version: version_of(check),
        pinned: entry.and_then(|place| definition.checks.get(place)).is_some_and(|entry| entry.rule.contains('@')),
        origin,
        entry: entry.map(|place| place as u32),
        tags,
        columns: check.columns().into_iter().cloned().collect(),
        references: check.references.clone(),
        description: check.description.clone(),
        owner: check.owner.clone(),
        level: check.level,
        severity: check.severity,
        gate: check.gate,
        bar: match &check.bar.limit {
            _ if origin == CheckOrigin::Dqdl => CheckBar::default(),
            Limit::Threshold(least) => CheckBar { threshold: Some(least.clone()), max_failed: None, max_unknown },
            Limit::MaxFailed(most) => CheckBar { threshold: None, max_failed: Some(*most), max_unknown },
        },
    }
}
