//! How approving a version would change the results, on today's data.

use std::collections::BTreeMap;

use assay_model::{CheckReport, TableReport};

use super::shapes::{CheckImpact, CheckOutcome, Impact, ImpactRequest, ReviewPath, TableImpact, TableOutcome};
use super::{Change, Draft, Snapshot, SubjectKind, reviews};
use crate::authoring::{self, MOST_ROWS, TryChecks};
use crate::http::{Call, Error, Paging, Result};

const TABLES_AT_A_TIME: u32 = 10;

pub(super) async fn measure(call: Call, path: ReviewPath, body: ImpactRequest) -> Result<Impact> {
    let approve = |change: &mut Change| {
        if !reviews::find(&change.registry, &call.me, &path)?.0.is_open() {
            return Err(Error::conflict("this version has been decided on, so it would change nothing"));
        }
        change.put_in_force(&[path.subject()], false)
    };
    let (change, ()) = call.app.rehearse(&call.me, approve).await?;

    // A new filter changes a table's results and none of its checks.
    let own = (path.kind == SubjectKind::Table).then(|| (path.name.clone(), Vec::new()));
    let mut changed = BTreeMap::from_iter(own);
    for found in change.check_changes().filter(|found| call.me.may_read(&found.table)) {
        changed.entry(found.table).or_default().push(found.check);
    }
    let page = Paging::new(Some(TABLES_AT_A_TIME), Some(body.offset))?.of(changed);
    let mut impact = Impact { tests: Vec::new(), tables: Vec::new(), total: page.total };
    if let Some(version) = change.registry.rules.get(&path.name).and_then(|rule| rule.get(path.version))
        && path.kind == SubjectKind::Rule
    {
        impact.tests =
            authoring::run_tests(&call.app, &call.me, &change.registry, &path.name, &version.definition).await?;
    }
    for (table, checks) in page.items {
        let reports = tokio::try_join!(judge(&call, &change.before, &table), judge(&call, &change.registry, &table));
        impact.tables.push(match reports {
            Ok((before, after)) => compare(table, &checks, before, after),
            Err(error) => {
                TableImpact { table, error: Some(error.to_string()), before: None, after: None, checks: Vec::new() }
            }
        });
    }
    Ok(impact)
}

async fn judge(call: &Call, registry: &Snapshot, name: &str) -> Result<Option<TableReport>> {
    let table = registry.table(&call.me, name)?;
    if !table.in_force.is_monitored {
        return Ok(None);
    }
    let mut project = registry.compose(&call.me, Draft::table(name))?.written;
    // What a version would unmask is still masked until it is approved.
    let current = call.app.registry().await?;
    for (name, table) in &mut project.tables {
        current.mask(&call.me, name, &mut table.definition);
    }
    call.app.workers.call(TryChecks { project, table: name.to_owned(), rows: MOST_ROWS }).await.map(Some)
}

/// Lists the checks that change, and any other whose counts move.
fn compare(table: String, changed: &[String], before: Option<TableReport>, after: Option<TableReport>) -> TableImpact {
    let mut checks = indexmap::IndexMap::<&String, [Option<&CheckReport>; 2]>::new();
    for (side, report) in [(1, &after), (0, &before)] {
        for check in report.iter().flat_map(|report| &report.checks) {
            checks.entry(&check.name).or_default()[side] = Some(check);
        }
    }
    let counts = |check: Option<&CheckReport>| check.map(|it| (it.status, it.evaluated, it.failed, it.unknown));
    checks.retain(|name, [before, after]| changed.contains(name) || counts(*before) != counts(*after));
    let checks = checks.into_iter().map(|(name, sides)| {
        let [before, after] = sides.map(|check| check.map(check_outcome));
        CheckImpact { check: name.clone(), before, after }
    });
    TableImpact {
        table,
        error: after.iter().chain(&before).find_map(|report| report.error.clone()),
        before: before.as_ref().map(table_outcome),
        after: after.as_ref().map(table_outcome),
        checks: checks.collect(),
    }
}

fn table_outcome(report: &TableReport) -> TableOutcome {
    let sampled_from = report.sampled_from.filter(|rows| *rows > MOST_ROWS);
    TableOutcome { gate: report.gate, score: report.score, rows: report.rows, sampled_from }
}

fn check_outcome(check: &CheckReport) -> CheckOutcome {
    let CheckReport { status, evaluated, failed, unknown, pass_rate, .. } = *check;
    CheckOutcome { status, evaluated, failed, unknown, pass_rate, message: check.message.clone() }
}
