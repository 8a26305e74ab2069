//! From the registry to a project that a worker can run. Grants and masks are applied on the way.

use std::collections::BTreeSet;
use std::path::Path;

use assay_model::definition::{
    CheckDefinition, Connection, RuleDefinition, TableDefinition, WrittenProject, WrittenTable, split_version,
};
use assay_model::{Diagnostic, Project};
use indexmap::IndexMap;
use serde_json::Value;
use tokio::task::block_in_place;

use super::in_force::version_of;
use super::standalone::DRAFT;
use super::{Snapshot, VersionStatus};
use crate::http::{Error, Result};
use crate::people::{Person, SERVICE};

/// What to compose: a table, and how it is to be checked.
pub(crate) struct Draft<'a> {
    table: &'a str,
    checks: Checks<'a>,
}

enum Checks<'a> {
    InForce,
    Defined(&'a TableDefinition),
    OneRule(&'a RuleDefinition, &'a IndexMap<String, Value>),
    None,
}

impl<'a> Draft<'a> {
    /// With its checks in force, and its destinations.
    pub(crate) fn table(table: &'a str) -> Self {
        Self { table, checks: Checks::InForce }
    }

    /// With its key and columns, and no filter or checks.
    pub(crate) fn bare(self) -> Self {
        Self { checks: Checks::None, ..self }
    }

    pub(crate) fn definition(self, definition: &'a TableDefinition) -> Self {
        Self { checks: Checks::Defined(definition), ..self }
    }

    /// With one check, named [`DRAFT`], of a rule that is not in the registry.
    pub(crate) fn rule(self, rule: &'a RuleDefinition, with: &'a IndexMap<String, Value>) -> Self {
        Self { checks: Checks::OneRule(rule, with), ..self }
    }
}

pub(crate) struct Composed {
    /// Only the tables and rules that are needed.
    pub written: WrittenProject,
    /// Its checks. It has no real sources.
    pub model: Project,
}

impl Snapshot {
    /// Refuses unless the person has a grant on every table that would be read.
    pub(crate) fn compose(&self, person: &Person, draft: Draft) -> Result<Composed> {
        block_in_place(|| {
            let table = self.table(person, draft.table)?;
            let mut subject = WrittenProject::default();
            let definition = match draft.checks {
                Checks::InForce => table.definition().clone(),
                Checks::Defined(definition) => definition.clone(),
                Checks::None => TableDefinition { filter: None, ..unchecked(table.definition()) },
                Checks::OneRule(rule, with) => {
                    subject.rules.insert(DRAFT.into(), RuleDefinition { tags: IndexMap::new(), ..rule.clone() });
                    let check = CheckDefinition {
                        rule: DRAFT.into(),
                        name: Some(DRAFT.into()),
                        with: with.clone(),
                        ..Default::default()
                    };
                    TableDefinition { checks: vec![check], ..unchecked(table.definition()) }
                }
            };
            subject.tables.insert(table.name.clone(), unconnected(definition));
            let (mut written, model) = self.resolve_as(person, subject)?;

            let read: BTreeSet<_> =
                written.tables.keys().flat_map(|name| model.tables_read_by(&model.tables[name])).collect();
            person.require_grants(&read)?;
            keep_used_rules(&mut written, &model);
            for name in &read {
                let registered = self.table(person, name)?;
                let columns =
                    || TableDefinition { columns: unchecked(registered.definition()).columns, ..Default::default() };
                let entry = written.tables.entry(name.clone()).or_insert_with(|| unconnected(columns()));
                entry.definition.aliases.retain(|_, table| read.iter().any(|it| assay_sql::loosely_equal(it, table)));
                entry.connection = registered.connection.clone();
                if name != draft.table || !matches!(draft.checks, Checks::InForce) {
                    (entry.connection.publish, entry.connection.quarantine) = (None, None);
                }
                self.mask(person, name, &mut entry.definition);
            }
            Ok(Composed { written, model })
        })
    }

    /// A table that is only to be read, with its masks.
    pub(crate) fn reference(&self, person: &Person, name: &str) -> Result<WrittenTable> {
        let table = self.table(person, name)?;
        let mut definition = TableDefinition { columns: unchecked(table.definition()).columns, ..Default::default() };
        self.mask(person, name, &mut definition);
        let connection = Connection { publish: None, quarantine: None, ..table.connection.clone() };
        Ok(WrittenTable { connection, schedule: None, definition })
    }

    /// What a job writes must not depend on a draft, so the service goes by the approved masks alone.
    pub(super) fn mask(&self, person: &Person, table: &str, definition: &mut TableDefinition) {
        let mut columns: Vec<_> = self.sensitive_in(definition).cloned().collect();
        match person.name.as_str() {
            SERVICE => columns
                .extend(self.tables.get(table).into_iter().flat_map(|it| self.sensitive_in(it.definition())).cloned()),
            _ => columns.extend(self.sensitive_columns(table)),
        }
        columns.into_iter().for_each(|column| definition.columns.entry(column).or_default().sensitive = true);
    }

    pub(super) fn resolve_approved(&self, person: &Person, tables: &[String]) -> Result<Project> {
        let tables = tables.iter().map(|name| (name.clone(), unconnected(self.tables[name].definition().clone())));
        Ok(self.resolve_as(person, WrittenProject { tables: tables.collect(), ..WrittenProject::default() })?.1)
    }

    /// A mistake's advice lists tables, so it is worked out again among those that the person may read.
    pub(super) fn resolve_as(&self, person: &Person, subjects: WrittenProject) -> Result<(WrittenProject, Project)> {
        self.resolve(subjects.clone(), &|_| true).map_err(|error| match person.reads_all() {
            true => error,
            false => self.resolve(subjects, &|name| person.may_read(name)).err().unwrap_or(error),
        })
    }

    /// Resolves some tables among the names of all the others. Gives them back with the tables that they wait for, and
    /// the rules that they may use.
    fn resolve(
        &self,
        mut subjects: WrittenProject,
        is_known: &dyn Fn(&str) -> bool,
    ) -> Result<(WrittenProject, Project)> {
        subjects.defaults = self.policy.defaults.clone();
        loop {
            for table in subjects.tables.values() {
                self.add_rules(&table.definition, &mut subjects.rules)?;
            }
            let mut whole = subjects.clone();
            for name in self.tables.keys().filter(|name| is_known(name)) {
                whole.tables.entry(name.clone()).or_insert_with(|| unconnected(TableDefinition::default()));
            }
            let model = whole.resolve(Path::new("."), &|_| None)?;
            let awaited = model.tables.values().flat_map(|table| table.waits_for());
            let awaited: BTreeSet<_> = awaited.filter(|name| !subjects.tables.contains_key(*name)).collect();
            if awaited.is_empty() {
                return Ok((subjects, model));
            }
            let awaited = awaited.into_iter().filter_map(|name| self.tables.get(name));
            subjects.tables.extend(awaited.map(|table| (table.name.clone(), unconnected(table.definition().clone()))));
        }
    }

    /// Adds, as `NAME@2`, the versions that a table's checks name and those that its tags call for.
    fn add_rules(&self, table: &TableDefinition, rules: &mut IndexMap<String, RuleDefinition>) -> Result<()> {
        let tags: BTreeSet<_> = table.columns.values().flat_map(|column| &column.tags).collect();
        let tagged = self.rules.iter().filter(|(_, rule)| {
            let slots = rule.approved().filter(|_| !tags.is_empty()).map(|version| &version.definition.tags);
            slots.is_some_and(|slots| !slots.is_empty() && slots.values().all(|tag| tags.contains(tag)))
        });
        let named = table.checks.iter().filter_map(|check| split_version(&check.rule));
        for (name, pin) in named.chain(tagged.map(|(name, _)| (name.as_str(), None))) {
            let Some(rule) = self.rules.get(name) else { continue };
            // The latest comes too, as it is the highest of a name that applies itself to tags.
            for number in [None, pin] {
                let version = number.map_or(rule.approved(), |number| rule.get(number));
                let Some(version) = version.filter(|version| version.info.status == VersionStatus::Approved) else {
                    let wanted = number.map(|number| format!(" {number}")).unwrap_or_default();
                    let message = format!("rule `{name}` has no approved version{wanted}");
                    return Err(Error::from(Diagnostic::error("unknown-version", message)));
                };
                let key = format!("{name}@{}", version.info.version);
                rules.entry(key).or_insert_with(|| RuleDefinition::clone(&version.definition));
            }
        }
        Ok(())
    }
}

/// A rule that no check uses may name a table that the project won't have.
fn keep_used_rules(written: &mut WrittenProject, model: &Project) {
    let checks = model.tables.values().flat_map(|table| &table.checks);
    let used: BTreeSet<_> = checks.filter_map(|check| Some((check.rule.as_str(), version_of(check)?))).collect();
    let latest =
        |name: &str| model.rules.keys().filter_map(|key| split_version(key)).filter(|key| key.0 == name).max()?.1;
    written.rules.retain(|key, rule| match split_version(key) {
        Some((name, Some(version))) => {
            if Some(version) != latest(name) {
                rule.tags.clear();
            }
            used.contains(&(name, version))
        }
        _ => true,
    });
}

/// A table's settings without whatever would put a rule on it.
fn unchecked(definition: &TableDefinition) -> TableDefinition {
    let mut bare = TableDefinition { checks: Vec::new(), dqdl: None, max_rejected: None, ..definition.clone() };
    bare.columns.values_mut().for_each(|column| column.tags.clear());
    bare
}

pub(super) fn unconnected(definition: TableDefinition) -> WrittenTable {
    WrittenTable {
        connection: Connection { source: "unread".into(), ..Connection::default() },
        schedule: None,
        definition,
    }
}
