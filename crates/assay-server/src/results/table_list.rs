//! How each table stands.

use assay_model::Status;
use chrono::{NaiveDate, Utc};

use super::overview::{last_days, owner_of};
use super::shapes::{StandingQuery, StandingsQuery, TableStanding};
use super::{Standing, is_found};
use crate::http::{Call, Nothing, Page, Paging, Result};
use crate::registry::Snapshot;
use crate::runs::schedule_of;

pub(super) async fn list(call: Call, query: StandingsQuery, _: Nothing) -> Result<Page<TableStanding>> {
    let (paging, days) = (Paging::new(query.limit, query.offset)?, last_days(query.days)?);
    let (board, registry) = (call.app.board().await?, call.app.registry().await?);
    let is_wanted = |(table, standing): &(&str, &Standing)| {
        let checks = || standing.checks.iter().map(|check| &check.result);
        let is_owned_by = |owner: &str| {
            owner_of(&registry, table) == Some(owner) || checks().any(|check| check.owner.as_deref() == Some(owner))
        };
        let fails_with = |severity| checks().any(|check| check.severity == severity && check.status != Status::Pass);
        is_found(table, query.search.as_deref())
            && query.health.is_none_or(|health| health == standing.health)
            && query.severity.is_none_or(fails_with)
            && query.owner.as_deref().is_none_or(is_owned_by)
    };
    let mut tables: Vec<_> = board.seen_by(&call.me).filter(is_wanted).collect();
    let score = |standing: &Standing| standing.latest.as_ref().and_then(|run| run.score).unwrap_or_default();
    tables.sort_by(|(_, a), (_, b)| b.health.cmp(&a.health).then(score(a).total_cmp(&score(b))));
    let Page { items, total } = paging.of(tables);
    let items = items.into_iter().map(|(table, standing)| describe(table, standing, &registry, &days));
    Ok(Page { items: items.collect(), total })
}

pub(super) async fn show(call: Call, query: StandingQuery, _: Nothing) -> Result<TableStanding> {
    let days = last_days(query.days)?;
    let (board, registry) = (call.app.board().await?, call.app.registry().await?);
    Ok(describe(&query.table, board.require(&call.app, &call.me, &query.table).await?, &registry, &days))
}

fn describe(table: &str, standing: &Standing, registry: &Snapshot, days: &[NaiveDate]) -> TableStanding {
    let days = || days.iter().map(|day| standing.days.get(day).copied().unwrap_or_default());
    TableStanding {
        table: table.to_owned(),
        owner: owner_of(registry, table).map(Into::into),
        registered: registry.tables.contains_key(table),
        health: standing.health,
        reasons: standing.reasons.clone(),
        failed_job: standing.failed_job,
        latest: standing.latest.clone(),
        next_run_at: schedule_of(registry, table).and_then(|schedule| schedule.next_after(Utc::now()).ok()),
        trend: days().map(|day| day.score).collect(),
        blocked_loads: days().map(|day| day.blocked).sum(),
    }
}
