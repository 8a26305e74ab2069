//! What the history says of tables and their checks.

use std::collections::HashSet;

use assay_insight::drift::{Drift, EARLIER_RUNS};
use assay_insight::upkeep::{CheckState, Chore, RECENT_RUNS, RuleState, of_checks, of_rule};
use assay_store::PastRun;

use super::table_of;
use crate::{Disposition, Error, History, Project, RejectQuery};

impl History {
    /// What changed suddenly in a table's `newest` runs, newest first.
    pub fn drift(&self, table: &str, newest: u32) -> Result<Vec<Drift>, Error> {
        Ok(assay_insight::drift::drift(
            table,
            &self.past_runs(table, newest.saturating_add(EARLIER_RUNS))?,
            newest as usize,
        ))
    }

    /// Those of a table's `checks` that its recent runs show to want attention.
    pub fn chores(&self, table: &str, checks: &[CheckState]) -> Result<Vec<Chore>, Error> {
        of_checks(table, checks, &self.past_runs(table, RECENT_RUNS)?, |run, check| {
            let query = RejectQuery::default().run(&run.run_id).table(table).check_alone(check);
            match self.rejects(&query.disposition(Disposition::Accepted), 0) {
                // Evidence stays on the machine that made the run, and the other chores don't need it.
                Err(Error::Io(_)) => Ok(0),
                counted => counted.map(|rejects| rejects.total),
            }
        })
    }

    fn past_runs(&self, table: &str, limit: u32) -> Result<Vec<PastRun>, Error> {
        let Ok(connection) = self.connection() else { return Ok(Vec::new()) };
        connection.call(connection.store.past_runs(table, limit))
    }
}

/// What changed suddenly in the `newest` runs of each table, or of one. The newest change is first.
pub fn drift(project: &Project, history: &History, table: Option<&str>, newest: u32) -> Result<Vec<Drift>, Error> {
    history.connection()?;
    let mut changes = Vec::new();
    for table in chosen(project, table)? {
        changes.extend(history.drift(&table.name, newest)?);
    }
    changes.sort_by_key(|change| std::cmp::Reverse(change.at));
    Ok(changes)
}

fn chosen<'a>(project: &'a Project, table: Option<&str>) -> Result<Vec<&'a assay_model::Table>, Error> {
    table.map_or_else(|| Ok(project.model().tables.values().collect()), |name| Ok(vec![table_of(project, name)?]))
}

/// The rules and checks of a project that want attention, gravest first. With a `table`, just its checks.
pub fn upkeep(project: &Project, history: &History, table: Option<&str>) -> Result<Vec<Chore>, Error> {
    let (model, mut chores) = (project.model(), Vec::new());
    for table in chosen(project, table)? {
        chores.extend(history.chores(&table.name, &Vec::from_iter(table.checks.iter().map(CheckState::of)))?);
    }
    let used: HashSet<_> = model.tables.values().flat_map(|table| &table.checks).map(|check| &check.rule).collect();
    for rule in model.rules.values().filter(|_| table.is_none()) {
        let (has_owner, has_tests) = (rule.owner.is_some(), !rule.tests.is_empty());
        chores.extend(of_rule(&RuleState {
            name: &rule.name,
            has_owner,
            has_tests,
            is_used: used.contains(&rule.name),
        }));
    }
    chores.sort_by_key(|chore| chore.kind);
    Ok(chores)
}
