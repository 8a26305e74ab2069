//! A job's changes of state. Each is one guarded statement, so only one server can make it.

use assay_model::GateState;
use assay_store::{Db, POST_NEWS, Row, Word, sql};
use chrono::Utc;

use super::shapes::{Job, JobState};
use crate::App;
use crate::http::Result;

impl Job {
    pub(super) fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("number")?,
            table: row.get("table_name")?,
            publish: row.get("publish")?,
            requested_by: row.get("requested_by")?,
            state: row.word("state")?,
            queued_at: row.get("queued_at")?,
            started_at: row.get("started_at")?,
            finished_at: row.get("finished_at")?,
            cancelled_by: row.get("cancelled_by")?,
            rows_done: row.get("rows_done")?,
            rows_total: row.get("rows_total")?,
            run_id: row.get("run_id")?,
            gate: row.get::<Option<String>>("gate")?.map(|_| row.word("gate")).transpose()?,
            error: row.get("error")?,
        })
    }
}

/// Queues a job, or gives the like one that is waiting already.
pub(super) async fn add(db: &mut Db, table: &str, publish: bool, by: Option<&str>) -> Result<Job> {
    db.run(sql!("INSERT INTO table_news (name) VALUES ($1) ON CONFLICT DO NOTHING", table)).await?;
    let add = sql!(
        "INSERT INTO jobs (table_name, publish, requested_by, state, queued_at) VALUES ($1, $2, $3, 'queued', $4) \
         ON CONFLICT (table_name, publish) WHERE state = 'queued' DO UPDATE SET queued_at = jobs.queued_at RETURNING *",
        table,
        publish,
        by,
        Utc::now(),
    );
    Job::read(&db.one(add).await?)
}

/// Takes the oldest job whose table is free.
pub(super) async fn claim(app: &App, server: &str) -> Result<Option<Job>> {
    const IS_FREE: &str = "state = 'queued' AND NOT EXISTS \
                           (SELECT 1 FROM jobs other WHERE other.table_name = jobs.table_name AND other.state = 'running')";
    let mut db = app.store.db();
    // Looking first keeps an idle server from taking SQLite's write lock.
    let oldest = format!("SELECT number FROM jobs WHERE {IS_FREE} ORDER BY number + 0 LIMIT 1");
    while let Some(row) = db.optional(sql!(&oldest)).await? {
        let take = format!(
            "UPDATE jobs SET state = 'running', server = $1, started_at = $2, heartbeat_at = $2 \
             WHERE number = $3 AND {IS_FREE} RETURNING *"
        );
        let number: i64 = row.get("number")?;
        if let Some(row) = db.optional(sql!(take, server, Utc::now(), number)).await? {
            return Job::read(&row).map(Some);
        }
    }
    Ok(None)
}

/// How a job that was running came out.
pub(super) struct Ending {
    pub state: JobState,
    pub run: Option<(String, GateState)>,
    pub error: Option<String>,
}

impl Ending {
    pub(super) fn without_run(state: JobState, error: impl ToString) -> Self {
        Self { state, run: None, error: Some(error.to_string()) }
    }
}

/// A job that another server gave up for lost can still turn out to be done.
pub(super) async fn end(app: &App, job: &Job, ending: &Ending) -> Result<()> {
    let (run_id, gate) = ending.run.as_ref().map(|(id, gate)| (id, Word(gate))).unzip();
    let end = sql!(
        "UPDATE jobs SET state = $1, finished_at = $2, run_id = $3, gate = $4, error = $5 \
         WHERE number = $6 AND (state = 'running' OR (state = 'interrupted' AND $1 = 'done'))",
        Word(ending.state),
        Utc::now(),
        run_id,
        gate,
        ending.error,
        job.id,
    );
    let mut db = app.store.write().await?;
    if db.run(end).await? > 0 {
        db.run(sql!(POST_NEWS, job.table)).await?;
    }
    db.commit().await?;
    app.alerts.news.notify_one();
    Ok(())
}
