//! A rule on its own, before any table uses it.

use assay_model::definition::{CheckDefinition, RuleDefinition, TableDefinition, WrittenProject};
use assay_model::{Diagnostic, Rule};
use assay_sql::{SqlError, TableNames};
use indexmap::IndexMap;

use super::Snapshot;
use super::compose::unconnected;
use super::snapshot::RegisteredTable;
use crate::http::{Error, Result};
use crate::people::Person;

/// The name of a rule that is only being tried, which no rule of the registry can have.
pub(crate) const DRAFT: &str = "(draft)";

pub(crate) struct Standalone {
    pub rule: Rule,
    pub warnings: Vec<Diagnostic>,
}

/// What a rule's names for tables mean.
pub(crate) struct Reading {
    pub reads: Vec<String>,
    /// Its `monitored` is empty, unless the rule uses a table's aliases or calls the monitored table by name.
    pub names: TableNames,
}

impl Snapshot {
    pub(crate) fn parse_rule(&self, person: &Person, name: &str, definition: &RuleDefinition) -> Result<Standalone> {
        let rules = IndexMap::from([(name.to_owned(), definition.clone())]);
        let (_, mut model) = self.resolve_as(person, WrittenProject { rules, ..WrittenProject::default() })?;
        let (_, rule) = model.rules.pop().ok_or_else(|| Error::internal("a valid rule was not resolved"))?;
        Ok(Standalone { rule, warnings: model.warnings })
    }

    /// The tables that a rule reads: on `table` if one is given, and else wherever it can be used.
    pub(crate) fn reading(
        &self,
        person: &Person,
        rule: &Rule,
        table: Option<&RegisteredTable>,
    ) -> std::result::Result<Reading, SqlError> {
        let on = |table: Option<&RegisteredTable>, project: Vec<String>| {
            let monitored = table.map(|table| table.name.clone()).unwrap_or_default();
            let aliases = table.into_iter().flat_map(RegisteredTable::definitions).flat_map(|it| &it.aliases);
            let exact = |name: &String| project.iter().find(|it| assay_sql::loosely_equal(it, name)).cloned();
            let aliases = aliases.filter_map(|(alias, name)| Some((alias.clone(), exact(name)?))).collect();
            let names = TableNames { monitored, aliases, project };
            Ok(Reading { reads: rule.references(&names)?, names })
        };
        let all = || Vec::from_iter(self.tables.keys().cloned());
        on(table, all()).or_else(|error: SqlError| {
            let text = rule.definition.to_string().to_lowercase();
            let is_named = |name: &String| text.contains(&name.rsplit('.').next().unwrap_or_default().to_lowercase());
            let mut hosts = self.tables_of(person).filter(|host| {
                table.is_none() && host.definitions().flat_map(|it| it.aliases.keys()).chain([&host.name]).any(is_named)
            });
            hosts.find_map(|host| on(Some(host), all()).ok()).ok_or_else(|| {
                on(table, self.tables_of(person).map(|table| table.name.clone()).collect()).err().unwrap_or(error)
            })
        })
    }

    /// Refuses a rule that is not valid, or that reads a table which the person may not.
    pub(super) fn vet_rule(&self, person: &Person, name: &str, definition: &RuleDefinition) -> Result<(Rule, Reading)> {
        let Standalone { rule, .. } = self.parse_rule(person, name, definition)?;
        let reading = self.reading(person, &rule, None).map_err(Diagnostic::from)?;
        person.require_grants(&reading.reads)?;
        Ok((rule, reading))
    }

    /// A project in which a rule's tests can run. They bring their own rows, so it has no sources.
    pub(crate) fn test_project(
        &self,
        person: &Person,
        name: &str,
        definition: &RuleDefinition,
    ) -> Result<WrittenProject> {
        let (_, Reading { reads, names }) = tokio::task::block_in_place(|| self.vet_rule(person, name, definition))?;
        let mut project = WrittenProject::default();
        project.rules.insert(name.to_owned(), RuleDefinition { tags: IndexMap::new(), ..definition.clone() });
        for table in &reads {
            let columns = self.tables[table].definition().columns.clone();
            project
                .tables
                .insert(table.clone(), unconnected(TableDefinition { columns, ..TableDefinition::default() }));
        }
        if !names.monitored.is_empty() {
            let host = &mut project
                .tables
                .entry(names.monitored)
                .or_insert_with(|| unconnected(Default::default()))
                .definition;
            host.aliases = names.aliases.into_iter().filter(|(_, table)| reads.contains(table)).collect();
            host.checks = vec![CheckDefinition { rule: name.to_owned(), ..CheckDefinition::default() }];
        }
        Ok(project)
    }
}
