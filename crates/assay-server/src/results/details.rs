//! One run's report.

use assay_store::sql;

use super::shapes::{CheckRecord, Health, RunDetails, RunPath, RunTable};
use super::sight::{SeenRun, SeenTable};
use crate::http::{Call, Nothing, Result};

pub(super) async fn show(call: Call, path: RunPath, _: Nothing) -> Result<RunDetails> {
    let SeenRun { summary, is_sound, tables: seen } = SeenRun::find(&call, &path.run).await?;
    let registry = call.app.registry().await?;
    let mut tables = Vec::new();
    for SeenTable { place, report, in_force, veil } in seen {
        let counts = sql!(
            "SELECT c.violations FROM run_checks c JOIN runs r ON r.number = c.run \
             WHERE r.id = $1 AND c.table_place = $2 ORDER BY c.place",
            summary.run_id,
            place,
        );
        let counts = call.app.store.db().all(counts).await?;
        let checks = report.checks.iter().zip(in_force.checks).zip(&counts).map(|((check, definition), count)| {
            Ok(CheckRecord {
                violations: count.get("violations")?,
                definition,
                withheld: veil.checks.contains(&check.name),
            })
        });
        let connection = registry.tables.get(&report.name).map(|table| &table.connection);
        tables.push(RunTable {
            health: Health::of(&report, is_sound),
            checks: checks.collect::<Result<_>>()?,
            replayable: connection.is_some_and(|it| it.publish.is_some() && it.quarantine.is_some()),
            report,
        });
    }
    Ok(RunDetails {
        evidence_pruned: summary.violations > 0 && summary.evidence.is_none(),
        finished: summary.exit_code.is_some(),
        run_id: summary.run_id,
        started_at: summary.started_at,
        command: summary.command,
        by: summary.by,
        tables,
    })
}
