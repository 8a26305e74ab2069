//! Turning a change in a table's health into alerts. Whichever server notes the change is the one that queues them.

use std::sync::Arc;
use std::time::Duration;

use assay_model::Gate;
use assay_store::{Json, Row, sql};
use chrono::Utc;
use serde::{Deserialize, Serialize};

use super::shapes::{Alert, AlertEvent, AlertLevel, WebhookSettings};
use crate::App;
use crate::http::Result;
use crate::pace::Pace;
use crate::people::Patterns;
use crate::results::{FailingCheck, Health, Standing};

const MOST_CHECKS: usize = 20;
/// How long a run may take to commit its destinations before it is taken for dead.
const COMMIT_TIME: Duration = Duration::from_secs(600);

/// How a table stood when alerts last dealt with it.
#[derive(Default, Serialize, Deserialize)]
struct Announced {
    health: Health,
    failing: Vec<FailingCheck>,
}

pub(super) async fn keep(app: Arc<App>) {
    let mut pace = Pace::new(&app, "making alerts", Duration::from_secs(1));
    while pace.round(round(&app), &app.alerts.news).await {}
}

async fn round(app: &App) -> Result<()> {
    let news = app.store.db().all(sql!("SELECT * FROM table_news WHERE revision > announced_revision")).await?;
    if news.is_empty() {
        return Ok(());
    }
    let (board, mut webhooks) = (app.board().await?, Vec::new());
    for row in app.store.db().all(sql!("SELECT * FROM webhooks")).await? {
        webhooks.push((row.get("number")?, row.json("settings")?));
    }
    for row in news {
        let table: String = row.get("name")?;
        let standing = board.standing(&table);
        let is_committing = standing.unfinished_since.is_some_and(|since| since.elapsed() < COMMIT_TIME);
        if !is_committing || standing.failed_job.is_some() {
            announce(app, &row, standing, if board.is_removed(&table) { &[] } else { &webhooks }).await?;
        }
    }
    Ok(())
}

async fn announce(app: &App, news: &Row, standing: &Standing, webhooks: &[(i64, WebhookSettings)]) -> Result<()> {
    let (table, registry): (String, _) = (news.get("name")?, app.registry().await?);
    let then = news.json::<Option<Announced>>("announced")?.unwrap_or_default();
    let now =
        Announced { health: standing.health, failing: standing.failing().iter().map(|it| it.result.clone()).collect() };
    let note = sql!(
        "UPDATE table_news SET announced_revision = $1, announced = $2 WHERE name = $3 AND announced_revision = $4 AND $4 < $1",
        standing.revision,
        Json(&now),
        table,
        news.get::<i64>("announced_revision")?,
    );
    let mut db = app.store.write().await?;
    if db.run(note).await? == 0 {
        return Ok(());
    }
    let run = standing.latest.as_ref().filter(|_| standing.failed_job.is_none());
    let page = run.map_or(["tables", &table], |run| ["runs", &run.run_id]);
    for (webhook, settings) in webhooks {
        let is_wanted =
            !settings.paused && (settings.tables.is_empty() || Patterns::of(&settings.tables).cover(&table));
        let Some((event, mut checks)) = event(settings.when, &then, &now).filter(|_| is_wanted) else { continue };
        let alert = Alert {
            id: uuid::Uuid::now_v7().to_string(),
            event,
            at: Utc::now(),
            table: table.clone(),
            owner: registry.tables.get(&table).and_then(|table| table.definition().owner.clone()),
            health: now.health,
            previous_health: then.health,
            reasons: standing.reasons.iter().take(MOST_CHECKS).cloned().collect(),
            run_id: run.map(|run| run.run_id.clone()),
            score: run.and_then(|run| run.score),
            more_checks: checks.split_off(MOST_CHECKS.min(checks.len())).len() as u64,
            checks,
            link: link(app, page),
        };
        let queue = "INSERT INTO deliveries (webhook, table_name, alert, state, created_at, due_at) \
                     SELECT number, $2, $3, 'pending', $4, $4 FROM webhooks WHERE number = $1";
        db.run(sql!(queue, webhook, table, Json(&alert), alert.at)).await?;
    }
    db.commit().await?;
    app.alerts.due.notify_one();
    Ok(())
}

/// What there is to say, and the checks that it is about.
fn event(level: AlertLevel, then: &Announced, now: &Announced) -> Option<(AlertEvent, Vec<FailingCheck>)> {
    let (least, counts): (_, fn(&&FailingCheck) -> bool) = match level {
        AlertLevel::Failing => (Health::Failing, |_| true),
        AlertLevel::Blocked => (Health::Blocked, |check| check.gate == Gate::Block),
    };
    let only_in = |one: &Announced, other: &Announced| {
        let others: std::collections::HashSet<_> = other.failing.iter().map(|check| &check.name).collect();
        Vec::from_iter(one.failing.iter().filter(counts).filter(|check| !others.contains(&check.name)).cloned())
    };
    if now.health >= least {
        (now.health > then.health || !only_in(now, then).is_empty()).then(|| (AlertEvent::Bad, now.failing.clone()))
    } else {
        // A table whose runs were all pruned is unchecked, which is no recovery.
        (then.health >= least && now.health != Health::Unchecked).then(|| (AlertEvent::Recovered, only_in(then, now)))
    }
}

fn link(app: &App, page: [&str; 2]) -> String {
    let Ok(mut url) = url::Url::parse(&app.url) else { return app.url.clone() };
    let _ = url.path_segments_mut().map(|mut path| {
        path.pop_if_empty().extend(page);
    });
    url.into()
}
