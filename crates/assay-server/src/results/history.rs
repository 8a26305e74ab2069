//! Runs and checks over time.

use std::collections::HashMap;

use assay_model::{GateState, RowCounts};
use assay_store::{Row, sql};

use super::shapes::{CheckHistory, CheckHistoryQuery, CheckPoint, HistoryQuery, RunEntry, RunsQuery, TableHistory};
use super::{Scope, is_found};
use crate::App;
use crate::http::{Call, Nothing, Page, Paging, Result, bounded};

const USUAL_RUNS: u32 = 60;
const MOST_RUNS: u32 = 200;
const MOST_CHECKS: u32 = 100;

pub(super) async fn runs(call: Call, query: RunsQuery, _: Nothing) -> Result<Page<RunEntry>> {
    let paging = Paging::new(query.limit, query.offset)?;
    let scope = Scope::of(&call, query.table.as_deref()).await?;
    let (gate, total) = match query.gate {
        None => ("", scope.runs),
        Some(GateState::Blocked) => ("AND gate = 'blocked'", scope.blocked_runs),
        Some(GateState::Open) => ("AND gate = 'open'", scope.runs - scope.blocked_runs),
    };
    let page = newest(&format!("{} {gate}", scope.in_order("name")), paging.limit as u64, paging.offset as u64);
    Ok(Page { items: entries(&call.app, &page).await?, total })
}

pub(super) async fn table(call: Call, query: HistoryQuery, _: Nothing) -> Result<TableHistory> {
    let mut runs = entries(&call.app, &newest_of(&call, &query.table, query.runs).await?).await?;
    runs.reverse();
    Ok(TableHistory { runs })
}

pub(super) async fn checks(call: Call, query: CheckHistoryQuery, _: Nothing) -> Result<Page<CheckHistory>> {
    let paging = Paging::new(Some(bounded("limit", query.limit, 50, MOST_CHECKS)?), query.offset)?;
    let runs = newest_of(&call, &query.table, query.runs).await?;
    let board = call.app.board().await?;
    let found = board.standing(&query.table).checks.iter();
    let Page { items, total } = paging.of(found.filter(|check| is_found(&check.result.name, query.search.as_deref())));
    if items.is_empty() {
        return Ok(Page { items: Vec::new(), total });
    }
    let names: Vec<_> = (1..=items.len()).map(|place| format!("${place}")).collect();
    let statement = sql!(format!(
        "SELECT r.id, p.started_at, c.name, c.rule_version, c.status, c.evaluated, c.failed, c.unknown_rows, \
         c.threshold, c.max_failed FROM ({runs}) p JOIN runs r ON r.number = p.run \
         JOIN run_checks c ON c.run = p.run AND c.table_place = p.place WHERE c.name IN ({}) ORDER BY p.started_at, p.run",
        names.join(",")
    ));
    let statement = items.iter().fold(statement, |statement, check| statement.bind(&check.result.name));
    let mut points = HashMap::<String, Vec<_>>::new();
    for row in call.app.store.db().all(statement).await? {
        points.entry(row.get("name")?).or_default().push(point(&row)?);
    }
    let items = items.into_iter().map(|check| CheckHistory {
        name: check.result.name.clone(),
        rule: check.result.rule.clone(),
        owner: check.result.owner.clone(),
        severity: check.result.severity,
        gate: check.result.gate,
        level: check.level,
        points: points.remove(&check.result.name).unwrap_or_default(),
    });
    Ok(Page { items: items.collect(), total })
}

/// A query for some rows of `run_tables`, which an index alone can answer.
fn newest(condition: &str, limit: u64, offset: u64) -> String {
    format!(
        "SELECT started_at, run, place FROM run_tables WHERE {condition} \
         ORDER BY started_at DESC, run DESC, place DESC LIMIT {limit} OFFSET {offset}"
    )
}

async fn newest_of(call: &Call, table: &str, runs: Option<u32>) -> Result<String> {
    let runs = bounded("runs", runs, USUAL_RUNS, MOST_RUNS)?;
    Ok(newest(&Scope::of(call, Some(table)).await?.seek("name"), runs.into(), 0))
}

async fn entries(app: &App, page: &str) -> Result<Vec<RunEntry>> {
    const CHECKS: &str = "FROM run_checks c WHERE c.run = t.run AND c.table_place = t.place";
    let statement = format!(
        "SELECT r.id, r.command, r.actor, r.exit_code, r.is_partial, t.name, t.started_at, t.gate, t.score, t.staged, \
         t.filtered, t.accepted, t.rejected, (SELECT COUNT(*) {CHECKS}) AS checks, \
         (SELECT COUNT(*) {CHECKS} AND c.status <> 'pass') AS failing, \
         (SELECT CAST(COALESCE(SUM(c.violations), 0) AS BIGINT) {CHECKS}) AS violations \
         FROM ({page}) p JOIN run_tables t ON t.run = p.run AND t.place = p.place JOIN runs r ON r.number = p.run \
         ORDER BY p.started_at DESC, p.run DESC, p.place DESC"
    );
    app.store.db().all(sql!(statement)).await?.iter().map(entry).collect()
}

fn entry(row: &Row) -> Result<RunEntry> {
    let rows = match row.get("staged")? {
        None => None,
        Some(staged) => Some(RowCounts::new(staged, row.get("filtered")?, row.get("accepted")?, row.get("rejected")?)),
    };
    Ok(RunEntry {
        run_id: row.get("id")?,
        table: row.get("name")?,
        started_at: row.get("started_at")?,
        command: row.get("command")?,
        by: row.get("actor")?,
        finished: row.get::<Option<i64>>("exit_code")?.is_some(),
        partial: row.get("is_partial")?,
        gate: row.word("gate")?,
        score: row.get("score")?,
        rows,
        checks: row.get("checks")?,
        failing: row.get("failing")?,
        violations: row.get("violations")?,
    })
}

fn point(row: &Row) -> Result<CheckPoint> {
    let (evaluated, failed): (u64, u64) = (row.get("evaluated")?, row.get("failed")?);
    Ok(CheckPoint {
        run_id: row.get("id")?,
        started_at: row.get("started_at")?,
        rule_version: row.get("rule_version")?,
        status: row.word("status")?,
        evaluated,
        failed,
        unknown: row.get("unknown_rows")?,
        pass_rate: (evaluated > 0).then(|| evaluated.saturating_sub(failed) as f64 / evaluated as f64),
        threshold: row.get("threshold")?,
        max_failed: row.get("max_failed")?,
    })
}
