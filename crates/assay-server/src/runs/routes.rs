//! Run now, progress and cancel.

use assay_store::{Word, sql};
use chrono::Utc;
use serde_json::json;

use super::queue;
use super::shapes::{Job, JobPath, JobState, JobsQuery, RunNow};
use crate::audit;
use crate::http::{Call, Error, Nothing, Page, Paging, Result, Routes};
use crate::people::Role;
use crate::registry::TablePath;
use crate::results::Scope;

pub(crate) fn routes(routes: &mut Routes) {
    routes.post("/tables/{table}/runs", Role::Author, "Queue a run of a table's approved checks", run_now);
    routes.get("/jobs", Role::Viewer, "List jobs, newest first", list);
    routes.get("/jobs/{job}", Role::Viewer, "Show a job and its progress", show);
    routes.post("/jobs/{job}/cancel", Role::Author, "Stop a job that is queued or running", cancel);
}

async fn run_now(call: Call, path: TablePath, body: RunNow) -> Result<Job> {
    let registry = call.app.registry().await?;
    let table = registry.table(&call.me, &path.table)?;
    if body.publish && !table.schedule.as_ref().is_some_and(|schedule| schedule.publish) {
        call.me.require(Role::Approver)?;
    }
    if !table.in_force.is_monitored {
        return Err(Error::conflict(format!("`{}` has no approved checks to run", table.name)));
    }
    registry.require_service_grants(&call.app.person(crate::people::SERVICE).await?, &table.name, &call.me)?;
    let mut db = call.app.store.write().await?;
    let job = queue::add(&mut db, &table.name, body.publish, Some(&call.me.name)).await?;
    audit::record(&mut db, &call.me.name, "job.queue", &table.name, json!({"job": job.id, "publish": job.publish}))
        .await?;
    db.commit().await?;
    call.app.queue.changed.notify_one();
    Ok(job)
}

async fn list(call: Call, query: JobsQuery, _: Nothing) -> Result<Page<Job>> {
    let paging = Paging::new(query.limit, query.offset)?;
    let scope = Scope::of(&call, query.table.as_deref()).await?;
    let active = if query.active { "AND state IN ('queued', 'running')" } else { "" };
    let state = if query.state.is_some() { "state = $1" } else { "$1 = ''" };
    let chosen = |tables: String, rest: &str| {
        let statement = sql!(rest.replace("{chosen}", &format!("FROM jobs WHERE {state} {active} AND {tables}")));
        match query.state {
            Some(state) => statement.bind(&Word(state)),
            None => statement.bind(""),
        }
    };
    let mut db = call.app.store.db();
    let total = db.one(chosen(scope.seek("table_name"), "SELECT COUNT(*) AS total {chosen}")).await?.get("total")?;
    let page = chosen(scope.in_order("table_name"), "SELECT * {chosen} ORDER BY number DESC LIMIT $2 OFFSET $3");
    let rows = db.all(page.bind(&paging.limit).bind(&paging.offset)).await?;
    Ok(Page { items: rows.iter().map(Job::read).collect::<Result<_>>()?, total })
}

async fn show(call: Call, path: JobPath, _: Nothing) -> Result<Job> {
    find(&call, path.job).await
}

async fn cancel(call: Call, path: JobPath, _: Nothing) -> Result<Job> {
    let job = find(&call, path.job).await?;
    let stop = sql!(
        "UPDATE jobs SET cancelled_by = COALESCE(cancelled_by, $1), \
         finished_at = CASE WHEN state = 'queued' THEN $2 END, \
         state = CASE WHEN state = 'queued' THEN 'cancelled' ELSE state END \
         WHERE number = $3 AND state IN ('queued', 'running') RETURNING *",
        call.me.name,
        Utc::now(),
        job.id,
    );
    let mut db = call.app.store.write().await?;
    let row = db.optional(stop).await?.ok_or_else(|| Error::conflict(format!("job {} has ended already", job.id)))?;
    audit::record(&mut db, &call.me.name, "job.cancel", &job.table, json!({"job": job.id})).await?;
    db.commit().await?;
    let job = Job::read(&row)?;
    if job.state == JobState::Running {
        call.app.queue.cancelled.notify_waiters();
    }
    Ok(job)
}

async fn find(call: &Call, id: i64) -> Result<Job> {
    let row = call.app.store.db().optional(sql!("SELECT * FROM jobs WHERE number = $1", id)).await?;
    let job = row.as_ref().map(Job::read).transpose()?.filter(|job| call.me.may_read(&job.table));
    job.ok_or_else(|| Error::not_found(format!("there is no job {id}")))
}
