//! A project's files as plain values, for the registry.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use super::{Resolver, declared, unreadable};
use crate::definition::{
    CheckDefaults, Connection, ReadSettings, TableDefinition, WrittenProject, WrittenTable, plain_numbers,
};
use crate::files::read_text;
use crate::yaml::{At, Later, NodeId};
use crate::{Diagnostics, Files};

const CONNECTION_KEYS: [&str; 4] = ["source", "read", "publish", "quarantine"];

impl WrittenProject {
    /// Reads a project file and those that it names. Only their form is checked, and the environment is not read.
    pub fn load(path: &Path, files: &dyn Files) -> Result<Self, Diagnostics> {
        let text = read_text(files, path).map_err(|cause| unreadable(path, &cause))?;
        let mut resolver = Resolver::new(path, files);
        let declared = resolver.gather(path, &text);
        let (defaults, read) = declared.defaults.map(|node| resolver.written_defaults(node)).unwrap_or_default();
        let mut project = Self { defaults, ..Self::default() };
        for (At { value: name, .. }, rule) in declared.rules {
            let rule = resolver.documents.read(rule.node, &format!("rule `{name}`"));
            project.rules.extend(rule.map(|rule| (name, rule)));
        }
        for (At { value: name, .. }, table) in declared.tables {
            let table = resolver.written_table(&format!("table `{name}`"), &table, &read);
            project.tables.extend(table.map(|table| (name, table)));
        }
        if resolver.documents.has_errors() {
            Err(Diagnostics(resolver.documents.into_diagnostics()))
        } else {
            Ok(project)
        }
    }
}

impl Resolver<'_> {
    fn written_defaults(&mut self, node: NodeId) -> (CheckDefaults, ReadSettings) {
        let settings = self.documents.with_keys(node, |key| key != "read");
        let read = self.documents.entry(node, "read").and_then(|(_, read)| self.documents.read(read, "`read`"));
        (self.documents.read(settings, "`defaults`").unwrap_or_default(), read.unwrap_or_default())
    }

    fn written_table(
        &mut self,
        what: &str,
        table: &Later<declared::Table>,
        read: &ReadSettings,
    ) -> Option<WrittenTable> {
        let declared = table.read(&mut self.documents, what).filter(|_| self.documents.is_sound(table.node))?;
        let connection = self.documents.with_keys(table.node, |key| CONNECTION_KEYS.contains(&key));
        let definition =
            self.documents.with_keys(table.node, |key| !CONNECTION_KEYS.contains(&key) && key != "schedule");
        let mut connection: Connection = self.documents.read(connection, what)?;
        let mut definition: TableDefinition = self.documents.read(definition, what)?;

        connection.read = connection.read.or(read.clone());
        let destinations = connection.publish.iter_mut().chain(&mut connection.quarantine);
        let values = destinations.flat_map(IndexMap::values_mut).chain([&mut connection.source]);
        let columns = definition.checks.iter_mut().flat_map(|check| check.each.iter_mut().flatten());
        values.chain(columns).for_each(|value: &mut Value| plain_numbers(value));
        if let Some(path) = &declared.dqdl {
            let full_path = self.root.join(&path.value);
            let text = read_text(self.files, &full_path);
            definition.dqdl =
                text.map_err(|cause| self.documents.report(path.node, unreadable(&full_path, &cause))).ok();
        }
        Some(WrittenTable { connection, schedule: declared.schedule.map(|schedule| schedule.value), definition })
    }
}
