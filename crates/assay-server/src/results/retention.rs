//! Forgetting what is older than the admins want kept.

use std::sync::Arc;
use std::time::Duration;

use assay_core::Retention;
use assay_store::sql;
use chrono::{Days, Utc};

use super::shapes::RetentionSettings;
use super::with_history;
use crate::App;
use crate::http::{Call, Nothing, Result, bounded};
use crate::pace::Pace;

const SETTING: &str = "retention";
const MOST_DAYS: u32 = 36_500;
const DELIVERY_DAYS: u32 = 30;

pub(super) async fn show(call: Call, _: Nothing, _: Nothing) -> Result<RetentionSettings> {
    call.app.setting(SETTING).await
}

pub(super) async fn set(call: Call, _: Nothing, settings: RetentionSettings) -> Result<RetentionSettings> {
    bounded("evidence_days", settings.evidence_days, MOST_DAYS, MOST_DAYS)?;
    bounded("run_days", settings.run_days, MOST_DAYS, MOST_DAYS)?;
    let revision = call.save_setting(SETTING, &settings).await?;
    call.app.results.retention_changed.notify_one();
    Ok(RetentionSettings { revision, ..settings })
}

pub(super) async fn keep(app: Arc<App>) {
    let mut pace = Pace::new(&app, "pruning the history", Duration::from_secs(3600));
    while pace.round(prune(&app), &app.results.retention_changed).await {}
}

async fn prune(app: &App) -> Result<()> {
    let ago = |days: u32| Utc::now() - Days::new(days.into());
    let mut db = app.store.db();
    db.run(sql!("DELETE FROM deliveries WHERE state <> 'pending' AND created_at < $1", ago(DELIVERY_DAYS))).await?;

    let settings: RetentionSettings = app.setting(SETTING).await?;
    let (evidence, runs) = (settings.evidence_days.map(ago), settings.run_days.map(ago));
    if evidence.or(runs).is_none() {
        return Ok(());
    }
    if let Some(time) = runs {
        db.run(sql!("DELETE FROM jobs WHERE finished_at < $1", time)).await?;
    }
    let retention = evidence.into_iter().fold(Retention::default(), Retention::evidence_before);
    let retention = runs.into_iter().fold(retention, Retention::runs_before);
    let pruned = with_history(app, move |history| history.prune(&retention)).await?;
    tracing::info!(runs = pruned.runs, violations = pruned.violations, "pruned the history");
    Ok(())
}
