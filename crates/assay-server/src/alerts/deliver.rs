//! Sending queued alerts, again and again until they arrive.

use std::sync::Arc;
use std::time::Duration;

use assay_store::{Row, Word, sql};
use chrono::{TimeDelta, Utc};
use futures::{StreamExt, TryStreamExt, stream};

use super::shapes::AlertDeliveryState;
use super::target::Target;
use crate::App;
use crate::http::Result;
use crate::pace::Pace;

/// The seconds to wait after each failed attempt.
const PAUSES: [i64; 8] = [2, 10, 60, 300, 1800, 7200, 21_600, 43_200];
/// How long an attempt is one server's, in case that dies during it.
const LEASE: TimeDelta = TimeDelta::seconds(60);
const AT_ONCE: usize = 16;

pub(super) async fn keep(app: Arc<App>) {
    let mut pace = Pace::new(&app, "delivering alerts", Duration::from_secs(1));
    while pace.round(round(&app), &app.alerts.due).await {}
}

async fn round(app: &App) -> Result<()> {
    // Only the oldest for each webhook and table, so that a recovery can't overtake the failure before it.
    let due = "SELECT d.*, w.settings FROM deliveries d JOIN webhooks w ON w.number = d.webhook WHERE d.due_at <= $1 AND \
               d.number IN (SELECT MIN(number) FROM deliveries WHERE state = 'pending' GROUP BY webhook, table_name) \
               ORDER BY d.due_at LIMIT 64";
    let due = app.store.db().all(sql!(due, Utc::now())).await?;
    if !due.is_empty() {
        app.alerts.due.notify_one();
    }
    stream::iter(due).map(Ok).try_for_each_concurrent(AT_ONCE, |delivery| attempt(app, delivery)).await
}

async fn attempt(app: &App, delivery: Row) -> Result<()> {
    let (number, attempts): (i64, u64) = (delivery.get("number")?, delivery.get("attempts")?);
    let claim = "UPDATE deliveries SET attempts = attempts + 1, due_at = $1 WHERE number = $2 AND attempts = $3";
    if app.stopping.is_cancelled() || app.store.db().run(sql!(claim, Utc::now() + LEASE, number, attempts)).await? == 0
    {
        return Ok(());
    }
    let error = Target::send(&delivery.json("settings")?, &delivery.json("alert")?).await.err();
    let pause = PAUSES.get(attempts as usize);
    let state = match (&error, pause) {
        (None, _) => AlertDeliveryState::Delivered,
        (Some(_), Some(_)) => AlertDeliveryState::Pending,
        (Some(_), None) => AlertDeliveryState::Abandoned,
    };
    app.metrics.alert_tried(error.is_none());
    if let Some(error) = &error {
        tracing::warn!(
            webhook = delivery.get::<i64>("webhook")?,
            attempt = attempts + 1,
            error,
            "an alert was not delivered"
        );
    }
    let due_at = Utc::now() + TimeDelta::seconds(pause.copied().unwrap_or(0));
    let end = "UPDATE deliveries SET state = $1, due_at = $2, error = $3 WHERE number = $4";
    app.store.db().run(sql!(end, Word(state), due_at, error, number)).await?;
    Ok(())
}
