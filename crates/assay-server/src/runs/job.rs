//! One job, from its claim to its end.

use std::time::{Duration, Instant};

use assay_store::sql;
use chrono::Utc;
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::queue::{self, Ending};
use super::shapes::{Job, JobState};
use super::task::{Ran, RunTable};
use crate::App;
use crate::http::{Error, Result};
use crate::people::SERVICE;
use crate::registry::Draft;
use crate::worker::{Failure, Progress};

pub(super) const SERVER_STOPPED: &str = "its server stopped while it ran";
const HEARTBEAT: Duration = Duration::from_millis(500);
/// A job stops itself once the store has been out of reach for this long, well before others give it up.
const ISOLATION: Duration = Duration::from_secs(40);
/// How long a job may go on after the server is asked to stop.
const LAST_CALL: Duration = Duration::from_secs(5);

pub(super) async fn run(app: &App, job: &Job) {
    let started = Instant::now();
    let ending = match task(app, job).await {
        Ok(task) => supervise(app, job, task).await,
        Err(error) => Ending::without_run(JobState::Failed, error),
    };
    app.metrics.job_ended(ending.state, started.elapsed());
    tracing::info!(job = job.id, table = job.table, state = ?ending.state, error = ending.error, "a job ended");
    while let Err(error) = queue::end(app, job, &ending).await {
        tracing::error!(job = job.id, %error, "a job's end could not be stored");
        if app.stopping.run_until_cancelled(sleep(LAST_CALL)).await.is_none() {
            break;
        }
    }
}

async fn task(app: &App, job: &Job) -> Result<RunTable> {
    let service = app.person(SERVICE).await?;
    if !service.may_read(&job.table) {
        return Err(Error::forbidden(format!("the account `service` has no grant on `{}`", job.table)));
    }
    let composed = app.registry().await?.compose(&service, Draft::table(&job.table))?;
    if !composed.model.tables.get(&job.table).is_some_and(|table| table.is_monitored()) {
        return Err(Error::conflict(format!("`{}` has no approved checks", job.table)));
    }
    let by = job.requested_by.clone().unwrap_or_else(|| "schedule".to_owned());
    Ok(RunTable { project: composed.written, table: job.table.clone(), publish: job.publish, by })
}

async fn supervise(app: &App, job: &Job, task: RunTable) -> Ending {
    let (cancel, progress) = (CancellationToken::new(), Mutex::new(Progress::default()));
    let work = app.workers.background(task, &cancel, |rows| *progress.lock() = rows);
    let is_over = CancellationToken::new();
    let work = async {
        let outcome = work.await;
        is_over.cancel();
        outcome
    };
    let watch = is_over.run_until_cancelled(async {
        let ending = tokio::select! {
            ending = report_until_stopped(app, job, &progress) => ending,
            () = async { app.stopping.cancelled().await; sleep(LAST_CALL).await } => {
                Ending::without_run(JobState::Interrupted, SERVER_STOPPED)
            }
        };
        cancel.cancel();
        ending
    });
    match tokio::join!(work, watch) {
        (Ok(ran), _) => conclude(app, job, ran).await,
        (Err(Failure::Cancelled), Some(stopped)) => stopped,
        (Err(failure), _) => Ending::without_run(JobState::Failed, failure),
    }
}

/// Stores the job's progress, which also shows that its server is alive. Returns when the job is to stop.
async fn report_until_stopped(app: &App, job: &Job, progress: &Mutex<Progress>) -> Ending {
    let mut heard = Instant::now();
    loop {
        let _ = timeout(HEARTBEAT, app.queue.cancelled.notified()).await;
        let Progress { done, total } = *progress.lock();
        let beat = sql!(
            "UPDATE jobs SET heartbeat_at = $1, rows_done = $2, rows_total = $3 \
             WHERE number = $4 AND state = 'running' RETURNING cancelled_by",
            Utc::now(),
            done,
            total,
            job.id,
        );
        match timeout(ISOLATION.saturating_sub(heard.elapsed()), app.store.db().optional(beat)).await {
            Ok(Ok(Some(row))) if row.get::<String>("cancelled_by").is_ok() => {
                return Ending { state: JobState::Cancelled, run: None, error: None };
            }
            Ok(Ok(Some(_))) => heard = Instant::now(),
            Ok(Err(_)) if heard.elapsed() < ISOLATION => {}
            _ => return Ending::without_run(JobState::Interrupted, "its server lost touch with the store"),
        }
    }
}

async fn conclude(app: &App, job: &Job, ran: Ran) -> Ending {
    // The last heartbeat may have come before the last rows, or before any.
    let count = sql!(
        "UPDATE jobs SET rows_done = COALESCE(judged.staged, 0), rows_total = COALESCE(judged.staged, 0) \
         FROM (SELECT t.staged FROM runs r JOIN run_tables t ON t.run = r.number WHERE r.id = $1 AND t.name = $2) judged \
         WHERE number = $3",
        ran.run_id,
        job.table,
        job.id,
    );
    let is_recorded = app.store.db().run(count).await.map_or(ran.errors.is_empty(), |found| found > 0);
    match is_recorded {
        true => Ending { state: JobState::Done, run: Some((ran.run_id, ran.gate)), error: None },
        false => Ending::without_run(JobState::Failed, format!("its run was not recorded: {}", ran.errors.join("; "))),
    }
}
