//! The whole registry at one revision.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use assay_model::definition::{Connection, RuleDefinition, Schedule, TableDefinition};

use super::in_force::InForce;
use super::shapes::{Policy, TagSettings};
use super::versions::{Version, Versions};
use crate::http::{Error, Result};
use crate::people::Person;

#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    pub revision: i64,
    pub tables: BTreeMap<String, Arc<RegisteredTable>>,
    pub removed: BTreeMap<String, Arc<RegisteredTable>>,
    /// Each has at least one version.
    pub rules: BTreeMap<String, Arc<Versions<RuleDefinition>>>,
    pub tags: BTreeMap<String, TagSettings>,
    pub policy: Policy,
}

#[derive(Clone, Default)]
pub(crate) struct RegisteredTable {
    pub name: String,
    pub connection: Connection,
    pub schedule: Option<Schedule>,
    /// The registry's revision at the last edit of those two.
    pub revision: i64,
    pub versions: Versions<TableDefinition>,
    pub in_force: InForce,
}

impl RegisteredTable {
    pub(crate) fn approved_at(&self) -> Option<chrono::DateTime<chrono::Utc>> {
        self.versions.approved().map(|version| version.info.updated_at)
    }

    /// The one in force.
    pub(crate) fn definition(&self) -> &TableDefinition {
        static NONE: LazyLock<TableDefinition> = LazyLock::new(TableDefinition::default);
        self.versions.approved().map_or(&NONE, |version| &version.definition)
    }

    /// The definition in force, and the one that is on its way.
    pub(super) fn definitions(&self) -> impl Iterator<Item = &TableDefinition> {
        self.versions.approved().into_iter().chain(self.versions.open()).map(|version| &*version.definition)
    }
}

impl Person {
    /// A rule's SQL and tests can quote the tables that it reads.
    pub(crate) fn may_see(&self, version: &Version<RuleDefinition>) -> bool {
        version.traits.reads.iter().all(|table| self.may_read(table))
    }
}

impl Snapshot {
    /// To somebody without a grant, a table is not there.
    pub(crate) fn table(&self, person: &Person, name: &str) -> Result<&RegisteredTable> {
        let table = self.tables.get(name).filter(|_| person.may_read(name));
        table
            .map(|table| &**table)
            .ok_or_else(|| Error::not_found(format!("there is no table `{name}` that you may read")))
    }

    pub(crate) fn tables_of<'a>(&'a self, person: &'a Person) -> impl Iterator<Item = &'a RegisteredTable> {
        self.tables.values().map(|table| &**table).filter(|table| person.may_read(&table.name))
    }

    pub(super) fn rule(&self, name: &str) -> Result<&Versions<RuleDefinition>> {
        self.rules.get(name).map(|rule| &**rule).ok_or_else(|| Error::not_found(format!("there is no rule `{name}`")))
    }

    /// The columns to hide from people. A draft can add to them at once, but can't take an approved one away.
    pub(crate) fn sensitive_columns(&self, table: &str) -> Vec<String> {
        let definitions = self.tables.get(table).into_iter().flat_map(|table| table.definitions());
        let columns: BTreeSet<_> = definitions.flat_map(|definition| self.sensitive_in(definition)).collect();
        columns.into_iter().cloned().collect()
    }

    pub(super) fn sensitive_in<'a>(&self, definition: &'a TableDefinition) -> impl Iterator<Item = &'a String> {
        let is_sensitive = |tag: &String| self.tags.get(tag).is_some_and(|tag| tag.sensitive);
        let marked = definition.columns.iter().filter(move |(_, it)| it.sensitive || it.tags.iter().any(is_sensitive));
        marked.map(|(column, _)| column)
    }

    /// Every table that a run of `table` reads, through the tables that it waits for too.
    pub(super) fn read_by(&self, table: &str) -> BTreeSet<&String> {
        let (mut read, mut seen, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![table]);
        while let Some(name) = pending.pop() {
            if let Some(table) = self.tables.get(name).filter(|_| seen.insert(name)) {
                read.extend(&table.in_force.reads);
                pending.extend(table.in_force.waits_for.iter().map(String::as_str));
            }
        }
        read
    }

    /// Refuses a table that could not run. Only tables that `asker` may read are named.
    pub(crate) fn require_service_grants(&self, service: &Person, table: &str, asker: &Person) -> Result<()> {
        let Some(read) = self.read_by(table).into_iter().find(|read| !service.may_read(read)) else { return Ok(()) };
        let (table, read) = (asker.call(table), asker.call(read));
        Err(Error::service_lacks_grant(format!(
            "to run {table}, the account `service` needs a grant on {read}, which an admin can give"
        )))
    }
}

impl Person {
    /// A table as a message to this person may name it.
    pub(super) fn call(&self, table: &str) -> String {
        if self.may_read(table) { format!("`{table}`") } else { "a table that you may not read".to_owned() }
    }
}
