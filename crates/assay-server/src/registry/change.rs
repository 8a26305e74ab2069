//! A change to the registry, while it is worked out.

use std::collections::BTreeSet;
use std::sync::Arc;

use assay_model::definition::RuleDefinition;
use chrono::Utc;
use serde_json::Value;
use tokio::task::block_in_place;

use super::in_force::InForce;
use super::snapshot::RegisteredTable;
use super::versions::{Stamp, Versions};
use super::{Snapshot, SubjectKind};
use crate::App;
use crate::http::{Error, Result};
use crate::people::{Person, SERVICE};

/// How many tables are resolved in one go. Each go also reads every table's name.
const BATCH: usize = 100;
/// How often a change is worked out again because another server's came first.
const ATTEMPTS: usize = 10;

/// One that is dropped, or a clone of one, is a rehearsal.
#[derive(Clone)]
pub(super) struct Change {
    /// As it was.
    pub before: Arc<Snapshot>,
    /// As it will be.
    pub registry: Snapshot,
    pub me: Person,
    pub service: Person,
    pub stamp: Stamp,
    pub touched: BTreeSet<(SubjectKind, String)>,
    /// For the audit log: the action, its subject, and details.
    pub entries: Vec<(String, String, Value)>,
    /// Tables that the service is given a grant on.
    pub grants: Vec<String>,
}

impl App {
    /// Makes the change that `work` describes, or none of it.
    pub(super) async fn change<T>(&self, me: &Person, work: impl Fn(&mut Change) -> Result<T>) -> Result<T> {
        let _turn = self.snapshots.changing.lock().await;
        for _ in 0..ATTEMPTS {
            let (change, outcome) = self.rehearse(me, &work).await?;
            if change.save(self).await? {
                return Ok(outcome);
            }
        }
        Err(Error::busy("other changes to the registry kept coming first; try again"))
    }

    pub(super) async fn rehearse<T>(
        &self,
        me: &Person,
        work: impl FnOnce(&mut Change) -> Result<T>,
    ) -> Result<(Change, T)> {
        let (before, service) = (self.registry().await?, self.person(SERVICE).await?);
        let stamp = Stamp { by: me.name.clone(), at: Utc::now(), revision: before.revision + 1 };
        let (registry, me) = (Snapshot::clone(&before), me.clone());
        let (touched, entries, grants) = Default::default();
        let mut change = Change { before, registry, me, service, stamp, touched, entries, grants };
        let outcome = block_in_place(|| work(&mut change))?;
        Ok((change, outcome))
    }
}

impl Change {
    pub(super) fn note(&mut self, action: impl Into<String>, subject: &str, details: Value) {
        self.entries.push((action.into(), subject.to_owned(), details));
    }

    pub(super) fn rule_mut(&mut self, name: &str) -> &mut Versions<RuleDefinition> {
        self.touched.insert((SubjectKind::Rule, name.to_owned()));
        Arc::make_mut(self.registry.rules.entry(name.to_owned()).or_default())
    }

    pub(super) fn table_mut(&mut self, name: &str) -> &mut RegisteredTable {
        self.touched.insert((SubjectKind::Table, name.to_owned()));
        let new = || Arc::new(RegisteredTable { name: name.to_owned(), ..RegisteredTable::default() });
        Arc::make_mut(self.registry.tables.entry(name.to_owned()).or_insert_with(new))
    }

    pub(super) fn grant_service(&mut self, table: &str) -> Result<()> {
        if !self.service.may_read(table) {
            self.me.require(crate::people::Role::Admin)?;
            self.service.grants.add(table);
            self.grants.push(table.to_owned());
        }
        Ok(())
    }

    /// Works out these tables' checks again, and refuses the change if one of them is no longer valid.
    pub(super) fn refresh(&mut self, tables: &[String]) -> Result<()> {
        for batch in tables.chunks(BATCH) {
            let model = self.registry.resolve_approved(&self.me, batch).map_err(|error| {
                let alone = |name: &String| self.registry.resolve_approved(&self.me, std::slice::from_ref(name)).err();
                match batch.iter().find_map(|name| Some((name, alone(name)?))) {
                    Some((name, error)) if self.me.may_read(name) => error.about(format_args!("table `{name}`")),
                    None if self.me.reads_all() => error,
                    _ => Error::conflict("this would break the checks of a table that you may not read"),
                }
            })?;
            for name in batch {
                let table = &self.registry.tables[name];
                let in_force = InForce::of(&model, name, table.definition());
                if in_force != table.in_force {
                    self.table_mut(name).in_force = in_force;
                }
            }
        }
        Ok(())
    }
}
