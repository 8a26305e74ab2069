//! Starting queued jobs, and marking those whose server is gone.

use std::sync::Arc;
use std::time::Duration;

use assay_store::sql;
use chrono::{DateTime, TimeDelta, Utc};
use tokio::sync::Semaphore;

use super::job;
use super::presence::Presence;
use super::queue::{self, Ending};
use super::shapes::{Job, JobState};
use crate::App;
use crate::http::Result;
use crate::pace::Pace;

/// A job whose server has been silent for this long is given up.
const SILENCE: TimeDelta = TimeDelta::seconds(60);

pub(super) async fn keep(app: Arc<App>) {
    let presence = Presence::announce(&app.config.root, app.store.id());
    let places = app.config.parallel_runs.clamp(1, u16::MAX.into());
    let free = Arc::new(Semaphore::new(places));
    let mut pace = Pace::new(&app, "dispatching jobs", Duration::from_secs(1));
    while pace.round(round(&app, &presence, &free), &app.queue.changed).await {}
    // This server is present until its last job has ended.
    let _ = free.acquire_many(places as u32).await;
}

async fn round(app: &Arc<App>, presence: &Presence, free: &Arc<Semaphore>) -> Result<()> {
    mark_lost(app, presence).await?;
    while !app.stopping.is_cancelled()
        && let Ok(place) = free.clone().try_acquire_owned()
        && let Some(job) = queue::claim(app, &presence.server).await?
    {
        let owner = app.clone();
        app.tasks.spawn(async move {
            job::run(&owner, &job).await;
            drop(place);
            owner.queue.changed.notify_one();
        });
    }
    Ok(())
}

async fn mark_lost(app: &App, presence: &Presence) -> Result<()> {
    let dead = presence.dead();
    for row in app.store.db().all(sql!("SELECT * FROM jobs WHERE state = 'running'")).await? {
        let (server, heard_at): (String, DateTime<Utc>) = (row.get("server")?, row.get("heartbeat_at")?);
        if dead.contains(&server) || Utc::now() - heard_at > SILENCE {
            let job = Job::read(&row)?;
            tracing::warn!(job = job.id, table = job.table, "a job's server is gone");
            queue::end(app, &job, &Ending::without_run(JobState::Interrupted, job::SERVER_STOPPED)).await?;
        }
    }
    dead.iter().for_each(|server| presence.forget(server));
    Ok(())
}
