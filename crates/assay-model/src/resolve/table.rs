//! One table: its source, its settings, and all of its checks under their final names.

use std::collections::{HashMap, HashSet};

use assay_sql::{Dialect, TableNames, Template};
use chrono::DateTime;
use indexmap::IndexMap;
use serde_json::json;

use super::{Resolver, declared};
use crate::builtin::{find_table, time_format_mistake};
use crate::yaml::{At, Later, NodeId};
use crate::{Body, Check, ColumnSettings, Diagnostic, Level, Publish, Quarantine, SourceSpec, Table, limits};

/// A table while its checks are gathered.
pub(super) struct Draft {
    pub names: TableNames,
    /// Each with the node of its `name`, if it was given one.
    pub checks: Vec<(Check, Option<NodeId>)>,
    /// The tables that each rule reads from here. None if it can't be used here, which has been reported.
    pub references: HashMap<usize, Option<Vec<String>>>,
}

impl Draft {
    pub fn is_full(&self) -> bool {
        self.checks.len() > limits::CHECKS
    }
}

impl Resolver<'_> {
    pub(super) fn table(&mut self, name: &At<String>, table: &Later<declared::Table>) -> Option<Table> {
        let what = format!("table `{}`", name.value);
        let parts: Vec<_> = name.value.split('.').collect();
        if parts.len() > 3 || parts.iter().any(|part| part.trim().is_empty()) {
            self.error(
                name.node,
                "invalid-name",
                format!("the name of {what} should be one to three parts, joined by dots"),
            );
        }
        let declared = table.read(&mut self.documents, &what)?;
        let is_given = self.files.is_given(&name.value);
        if declared.source.is_none() && !is_given && self.documents.is_sound(table.node) {
            self.error(name.node, "missing-key", format!("{what} lacks `source`"));
        }
        let (location, access) = declared.source.filter(|_| !is_given).map(|it| self.source(&it)).unwrap_or_default();
        let source = SourceSpec {
            location,
            access,
            root: self.root.clone(),
            read: self.read_options(declared.read),
            given: None,
        };
        let columns = self.columns(declared.columns);
        let aliases = self.aliases(declared.aliases);
        // A registry of thousands of tables resolves a few at a time, with the others as bare names.
        let names_tables = declared.filter.is_some()
            || declared.dqdl.is_some()
            || !declared.checks.is_empty()
            || columns.values().any(|settings| !settings.tags.is_empty());
        let project = if names_tables { self.table_names.clone() } else { Vec::new() };
        let names = TableNames { monitored: name.value.clone(), project, aliases };
        let filter = declared.filter.and_then(|filter| self.filter(&filter, &names)).map(|(filter, _)| filter);

        let mut draft = Draft { names, checks: Vec::new(), references: HashMap::new() };
        let project_defaults = self.defaults.clone();
        if let Some(own) = declared.defaults {
            self.defaults.threshold = self.threshold(own.threshold).unwrap_or(project_defaults.threshold.clone());
            self.defaults.gate = own.gate.unwrap_or(project_defaults.gate);
            self.defaults.severity = own.severity.unwrap_or(project_defaults.severity);
        }
        for (place, check) in declared.checks.iter().enumerate() {
            self.add_checks(place, check, &mut draft);
        }
        let analyzers = declared.dqdl.map(|path| self.add_ruleset(&path, &mut draft)).unwrap_or_default();
        self.add_tagged(&columns, &mut draft);
        self.add_declared_types(&columns, &mut draft);
        self.defaults = project_defaults;
        for (check, _) in &mut draft.checks {
            check.owner = check.owner.take().or_else(|| declared.owner.clone());
        }
        if let Some(At { node, value: schedule }) = &declared.schedule
            && let Err(why) = schedule.next_after(DateTime::UNIX_EPOCH)
        {
            self.error(*node, "invalid-schedule", why);
        }
        if draft.is_full() {
            self.error(name.node, "too-large", format!("{what} has more than {} checks", limits::CHECKS));
        }

        let table = Table {
            name: name.value.clone(),
            source,
            key: declared.key,
            filter,
            columns,
            checks: self.with_unique_names(draft.checks),
            analyzers,
            aliases: draft.names.aliases,
            max_rejected: self.share(declared.max_rejected),
            publish: declared.publish.map(|it| {
                let (to, access) = self.destination(&it.to, it.table.as_ref(), it.format, &it.options);
                let (root, mode) = (self.root.clone(), it.mode.unwrap_or_default());
                Publish { to, root, access, format: it.format, mode, allow_empty: it.allow_empty }
            }),
            quarantine: declared.quarantine.map(|it| {
                let (to, access) = self.destination(&it.to, it.table.as_ref(), it.format, &it.options);
                let mask_sensitive = it.mask_sensitive.unwrap_or(true);
                Quarantine { to, root: self.root.clone(), access, format: it.format, mask_sensitive }
            }),
        };
        if (table.publish.is_some() || table.quarantine.is_some())
            && !table.is_monitored()
            && !self.documents.has_errors()
        {
            let message = format!("{what} has no checks, so its rows are never written");
            self.documents.report(name.node, Diagnostic::warning("never-published", message));
        }
        Some(table)
    }

    fn columns(&mut self, declared: IndexMap<String, At<ColumnSettings>>) -> IndexMap<String, ColumnSettings> {
        for At { node, value } in declared.values() {
            let type_was_refused = value.column_type.is_none() && self.documents.entry(*node, "type").is_some();
            let format = value.format.as_deref().filter(|_| !type_was_refused);
            if let Some(mistake) = format.and_then(|format| time_format_mistake(value.column_type, format)) {
                self.documents.report(self.documents.value_or_parent(*node, "format"), mistake);
            }
        }
        declared.into_iter().map(|(name, settings)| (name, settings.value)).collect()
    }

    fn aliases(&mut self, declared: IndexMap<String, At<String>>) -> IndexMap<String, String> {
        let resolve = |(alias, table): (String, At<String>)| match find_table(&self.table_names, &table.value) {
            Ok(exact) => (alias, exact.clone()),
            Err(mistake) => {
                self.documents.report(table.node, mistake);
                (alias, table.value)
            }
        };
        declared.into_iter().map(resolve).collect()
    }

    /// A filter, and the project tables that it reads.
    pub(super) fn filter(&mut self, text: &At<String>, names: &TableNames) -> Option<(Template, Vec<String>)> {
        let filter = self.sql(text.node, Template::filter(&text.value, Dialect::Standard))?;
        let tables = self.sql(text.node, filter.tables(names))?;
        Some((filter, tables))
    }

    fn add_declared_types(&self, columns: &IndexMap<String, ColumnSettings>, draft: &mut Draft) {
        for (column, settings) in columns {
            let Some(column_type) = settings.column_type else { continue };
            let with = json!({"column": column, "type": column_type, "format": settings.format});
            let (definition, body) =
                (json!({"rule": "type", "with": with}), Body::DeclaredType { column: column.clone() });
            draft
                .checks
                .push((self.default_check(format!("type({column})"), "type", Level::Row, definition, body), None));
        }
    }

    /// Given names must differ. A default name that is taken gets the first free number.
    fn with_unique_names(&mut self, checks: Vec<(Check, Option<NodeId>)>) -> Vec<Check> {
        let mut taken = HashSet::new();
        for (check, given) in &checks {
            if let Some(node) = given
                && !taken.insert(check.name.clone())
            {
                self.error(*node, "duplicate-name", format!("another check of this table is named `{}`", check.name));
            }
        }
        let mut last_number = HashMap::new();
        let number = |(mut check, given): (Check, Option<NodeId>)| {
            let stem = check.name.clone();
            while given.is_none() && !taken.insert(check.name.clone()) {
                let number = last_number.entry(stem.clone()).or_insert(1);
                *number += 1;
                check.name = format!("{stem}#{number}");
            }
            check
        };
        checks.into_iter().map(number).collect()
    }
}
