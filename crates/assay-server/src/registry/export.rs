//! What is in force, as a project that runs without the server.

use assay_model::definition::{RuleDefinition, TableDefinition, WrittenProject, WrittenTable};

use super::Snapshot;
use super::shapes::Export;
use crate::http::{Call, Nothing, Result};

pub(super) async fn export(call: Call, _: Nothing, _: Nothing) -> Result<Export> {
    let (registry, me) = (call.app.registry().await?, &call.me);
    let mut project = WrittenProject { defaults: registry.policy.defaults.clone(), ..WrittenProject::default() };
    let mut withheld = 0;
    for table in registry.tables_of(me) {
        let (connection, schedule) = (table.connection.clone(), table.schedule.clone());
        let mut definition = registry.exported(table.definition());
        let needs = registry.read_by(&table.name).into_iter().chain(definition.aliases.values());
        if !{ needs }.all(|name| me.may_read(name)) {
            // Others may still read it as a reference.
            definition.columns.values_mut().for_each(|column| column.tags.clear());
            definition = TableDefinition { columns: definition.columns, ..TableDefinition::default() };
            withheld += 1;
        } else {
            for check in table.in_force.checks.iter().filter(|check| check.pinned) {
                let pinned = check.version.and_then(|number| registry.rules.get(&check.rule)?.get(number));
                let key = |number| format!("{}@{number}", check.rule);
                project.rules.extend(pinned.map(|it| (key(it.info.version), RuleDefinition::clone(&it.definition))));
            }
        }
        project.tables.insert(table.name.clone(), WrittenTable { connection, schedule, definition });
    }
    for (name, version) in registry.rules.iter().filter_map(|(name, rule)| Some((name, rule.approved()?))) {
        if me.may_see(version) {
            project.rules.insert(name.clone(), RuleDefinition::clone(&version.definition));
        } else {
            withheld += 1;
        }
    }
    project.rules.sort_keys();
    Ok(Export { project, withheld })
}

impl Snapshot {
    /// Files know nothing of sensitive tags, so their columns are marked outright.
    pub(super) fn exported(&self, definition: &TableDefinition) -> TableDefinition {
        let mut exported = definition.clone();
        self.sensitive_in(definition).for_each(|column| exported.columns[column].sensitive = true);
        exported
    }
}
