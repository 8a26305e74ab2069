//! Registering a table, and its source, destinations and schedule.

use std::path::Path;
use std::sync::LazyLock;

use assay_model::definition::{Connection, Schedule, TableDefinition, WrittenProject, WrittenTable};
use assay_model::{ColumnSettings, Diagnostic, holds_secret};
use regex::Regex;
use serde_json::{Value, json};

use super::versions::Traits;
use super::{Change, SubjectKind, VersionStatus};
use crate::http::{Error, Result};
use crate::people::{Patterns, Role};

impl Change {
    /// Registers the table if it is new.
    pub(super) fn connect(&mut self, name: &str, connection: Connection) -> Result<()> {
        self.me.require(Role::Admin)?;
        let is_new = !self.registry.tables.contains_key(name);
        if is_new {
            self.require_free_name(name)?;
            self.registry.tables.extend(self.registry.removed.remove_entry(name));
        }
        validate(name, &connection)?;
        self.note(if is_new { "table.add" } else { "table.connect" }, name, json!(connection));
        let revision = self.stamp.revision;
        let table = self.table_mut(name);
        (table.connection, table.revision) = (connection, revision);
        Ok(())
    }

    fn require_free_name(&self, name: &str) -> Result<()> {
        let is_plain = name.split('.').all(|part| part.trim() == part && !part.contains(['*', '/', '\\']));
        if !is_plain || Patterns::validate(name).is_err() {
            return Err(Error::invalid("a table's name has one to three parts joined by dots, and no `*` or slash"));
        }
        // Grants and SQL ignore letter case, so two such names would be one table to them.
        let mut known = self.registry.tables.keys().chain(self.registry.removed.keys());
        match known.find(|known| *known != name && assay_sql::loosely_equal(known, name)) {
            Some(known) => Err(Error::conflict(format!("`{name}` differs from `{known}` only in letter case"))),
            None => Ok(()),
        }
    }

    pub(super) fn schedule(&mut self, name: &str, schedule: Option<Schedule>) -> Result<()> {
        let table = self.registry.table(&self.me, name)?;
        if schedule.iter().chain(&table.schedule).any(|schedule| schedule.publish) {
            self.me.require(Role::Approver)?;
        }
        if let Some(schedule) = &schedule {
            schedule.next_after(self.stamp.at).map_err(|why| Diagnostic::error("invalid-schedule", why))?;
            self.registry.require_service_grants(&self.service, name, &self.me)?;
        }
        self.note("table.schedule", name, json!({"schedule": schedule}));
        let revision = self.stamp.revision;
        let table = self.table_mut(name);
        (table.schedule, table.revision) = (schedule, revision);
        Ok(())
    }

    /// Its last version keeps only its masks, which then still hold if the name is registered again.
    pub(super) fn remove_table(&mut self, name: &str) -> Result<()> {
        let is_it = |read: &String| assay_sql::loosely_equal(read, name);
        let mut others = self.registry.tables.values().filter(|table| table.name != name);
        let table =
            others.find(|table| table.in_force.reads.iter().chain(table.definition().aliases.values()).any(is_it));
        let rule = self
            .registry
            .rules
            .iter()
            .find(|(_, rule)| rule.approved().is_some_and(|it| it.traits.reads.iter().any(is_it)));
        if let Some(reader) = table.map(|table| &table.name).or(rule.map(|(rule, _)| rule)) {
            return Err(Error::conflict(format!("`{reader}` reads `{name}`, so it can't be removed")));
        }
        let masked = self.registry.sensitive_columns(name).into_iter();
        let columns = masked.map(|column| (column, ColumnSettings { sensitive: true, ..ColumnSettings::default() }));
        let (definition, stamp) =
            (TableDefinition { columns: columns.collect(), ..Default::default() }, self.stamp.clone());
        let table = self.table_mut(name);
        table.versions.edit(definition, Traits::NONE, &stamp);
        (table.schedule, table.in_force) = Default::default();
        if let Some(info) = self.newest_mut((SubjectKind::Table, name)) {
            info.set_status(VersionStatus::Approved, &stamp);
        }
        self.registry.removed.extend(self.registry.tables.remove_entry(name));
        self.note("table.remove", name, json!({}));
        Ok(())
    }
}

fn validate(name: &str, connection: &Connection) -> Result<()> {
    if has_secret("", &json!(connection)) {
        let mistake =
            Diagnostic::error("stored-secret", "this holds a password or a key, and the registry stores none");
        return Err(mistake.with_help("put it in a variable of the server's environment, and write `${NAME}`").into());
    }
    let table = WrittenTable { connection: connection.clone(), ..WrittenTable::default() };
    let project = WrittenProject { tables: [(name.to_owned(), table)].into(), ..WrittenProject::default() };
    let model = project.resolve(Path::new("."), &|variable| std::env::var(variable).ok())?;
    if model.tables.values().any(|table| table.source.location == "-") {
        return Err(Diagnostic::error("invalid-value", "a server has no standard input to read a table from").into());
    }
    Ok(())
}

/// Whether a URL's password, or the value of a setting that is named like a secret, is written out.
fn has_secret(key: &str, value: &Value) -> bool {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{[^}]*\}").expect("a valid pattern"));
    match value {
        Value::String(text) if key != "query" => holds_secret(&format!("{key}={}", VARIABLE.replace_all(text, ""))),
        Value::Number(number) => holds_secret(&format!("{key}={number}")),
        Value::Array(items) => items.iter().any(|item| has_secret(key, item)),
        Value::Object(entries) => entries.iter().any(|(key, value)| has_secret(key, value)),
        _ => false,
    }
}
