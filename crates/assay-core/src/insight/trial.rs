//! Checks that a project doesn't have, tried on its tables.

use assay_model::definition::{CheckDefinition, Connection, RuleDefinition, WrittenProject, WrittenTable};
use assay_model::{Check, Diagnostics, Project};

/// Resolves a rule or a check just as the project's file would have it, guard and all. It may name the project's tables.
fn resolve(
    project: &Project,
    table: &str,
    check: Option<&CheckDefinition>,
    rule: Option<(&str, &RuleDefinition)>,
) -> Result<Project, Diagnostics> {
    let bare =
        WrittenTable { connection: Connection { source: "unread".into(), ..Default::default() }, ..Default::default() };
    let mut written = WrittenProject::default();
    written.tables.extend(project.tables.keys().map(|name| (name.clone(), bare.clone())));
    written.tables[table].definition.checks.extend(check.cloned());
    written.rules.extend(rule.map(|(name, rule)| (name.to_owned(), rule.clone())));
    written.resolve(&project.root, &|_| None)
}

/// A check of a built-in, or else of `rule`.
pub(super) fn check(
    project: &Project,
    table: &str,
    check: &CheckDefinition,
    rule: Option<&RuleDefinition>,
) -> Result<Check, Diagnostics> {
    let mut resolved = resolve(project, table, Some(check), rule.map(|rule| (check.rule.as_str(), rule)))?;
    Ok(resolved.tables[table].checks.swap_remove(0))
}

/// A rule, unless it has a mistake or reads a table that the project lacks.
pub(super) fn rule(project: &Project, table: &str, name: &str, rule: &RuleDefinition) -> Option<assay_model::Rule> {
    resolve(project, table, None, Some((name, rule))).ok()?.rules.into_values().next()
}

/// The project in which `table` has these checks, and nothing else is judged.
pub(super) fn with_only(project: &Project, table: &str, checks: Vec<Check>) -> Project {
    let mut project = project.clone();
    for other in project.tables.values_mut() {
        (other.checks, other.analyzers) = Default::default();
    }
    project.tables[table].checks = checks;
    project
}
