//! All the tables that a person may read, taken together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use assay_model::{Severity, Status};
use chrono::{Days, NaiveDate, Utc};

use super::shapes::{
    BlockedLoad, CheckTally, Health, HealthCounts, Overview, OverviewQuery, OwnerGroup, SeverityGroup, TrendDay,
};
use super::standing::{CheckState, MOST_DAYS, NEWEST_BLOCKED};
use super::{Standing, mean};
use crate::App;
use crate::http::{Call, Nothing, Result, bounded};
use crate::registry::Snapshot;

type Tables<'a> = [(&'a str, &'a Standing)];

pub(super) async fn show(call: Call, query: OverviewQuery, _: Nothing) -> Result<Overview> {
    let days = last_days(query.days)?;
    let (board, registry) = (call.app.board().await?, call.app.registry().await?);
    let tables: Vec<_> = board.seen_by(&call.me).collect();
    Ok(Overview {
        score: mean(tables.iter().filter_map(|(_, standing)| standing.latest.as_ref()?.score)),
        tables: count(&tables),
        trend: days.iter().map(|day| trend(&tables, *day)).collect(),
        by_severity: by_severity(&tables),
        by_owner: by_owner(&tables, &registry),
        blocked_loads: blocked_loads(&call.app, &tables, days[0]).await?,
    })
}

/// Oldest first, and at least today.
pub(super) fn last_days(days: Option<u32>) -> Result<Vec<NaiveDate>> {
    let (days, today) = (bounded("days", days, 30, MOST_DAYS)?, Utc::now().date_naive());
    Ok((0..days).rev().map(|ago| today - Days::new(ago.into())).collect())
}

pub(super) fn owner_of<'a>(registry: &'a Snapshot, table: &str) -> Option<&'a str> {
    registry.tables.get(table)?.definition().owner.as_deref()
}

fn count(tables: &Tables) -> HealthCounts {
    let with = |health| tables.iter().filter(|(_, standing)| standing.health == health).count() as u64;
    HealthCounts {
        total: tables.len() as u64,
        passing: with(Health::Passing),
        unchecked: with(Health::Unchecked),
        failing: with(Health::Failing),
        blocked: with(Health::Blocked),
        error: with(Health::Error),
    }
}

fn trend(tables: &Tables, day: NaiveDate) -> TrendDay {
    let days: Vec<_> = tables.iter().filter_map(|(_, standing)| standing.days.get(&day)).collect();
    TrendDay {
        day,
        score: mean(days.iter().filter_map(|day| day.score)),
        runs: days.iter().map(|day| day.runs).sum(),
        blocked: days.iter().map(|day| day.blocked).sum(),
        staged_rows: days.iter().map(|day| day.staged).sum(),
        rejected_rows: days.iter().map(|day| day.rejected).sum(),
    }
}

fn tally(checks: &[&CheckState]) -> CheckTally {
    CheckTally {
        checks: checks.len() as u64,
        failing: checks.iter().filter(|check| check.result.status != Status::Pass).count() as u64,
        blocking: checks.iter().filter(|check| check.blocks).count() as u64,
        score: mean(checks.iter().filter_map(|check| check.score)),
    }
}

fn by_severity(tables: &Tables) -> Vec<SeverityGroup> {
    let group = |severity| {
        let checks = tables.iter().flat_map(|(_, standing)| &standing.checks);
        let checks: Vec<_> = checks.filter(|check| check.result.severity == severity).collect();
        SeverityGroup { severity, tally: tally(&checks) }
    };
    [Severity::Critical, Severity::High, Severity::Medium, Severity::Low].map(group).into()
}

fn by_owner(tables: &Tables, registry: &Snapshot) -> Vec<OwnerGroup> {
    let mut owned = BTreeMap::<_, Vec<_>>::new();
    for (table, standing) in tables {
        let table_owner = owner_of(registry, table);
        for check in &standing.checks {
            owned.entry(check.result.owner.as_deref().or(table_owner)).or_default().push(check);
        }
    }
    let groups = owned.iter().map(|(owner, checks)| OwnerGroup { owner: owner.map(Into::into), tally: tally(checks) });
    let mut groups: Vec<_> = groups.collect();
    groups.sort_by_key(|group| Reverse(group.tally.failing));
    groups
}

async fn blocked_loads(app: &App, tables: &Tables<'_>, since: NaiveDate) -> Result<Vec<BlockedLoad>> {
    let places = tables.iter().flat_map(|(_, standing)| &standing.blocked).copied();
    let mut places: Vec<_> = places.filter(|place| place.started_at.date_naive() >= since).collect();
    places.sort_unstable_by_key(|place| Reverse(*place));
    let (mut db, mut loads) = (app.store.db(), Vec::new());
    for place in places.into_iter().take(NEWEST_BLOCKED) {
        loads.extend(place.report(&mut db).await?.map(|(table, run)| BlockedLoad {
            table: table.name,
            run_id: run.run_id,
            started_at: run.started_at,
            reasons: table.reasons,
        }));
    }
    Ok(loads)
}
