//! Turning schedules into jobs. Whichever server moves a table's slot on is the one that queues its job.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use assay_model::definition::Schedule;
use assay_store::sql;
use chrono::{DateTime, Utc};
use tokio::sync::Notify;

use super::queue;
use crate::App;
use crate::http::Result;
use crate::pace::Pace;
use crate::registry::Snapshot;

pub(super) async fn keep(app: Arc<App>) {
    let mut pace = Pace::new(&app, "following schedules", Duration::from_millis(500));
    let mut followed = None;
    while pace.round(round(&app, &mut followed), &Notify::new()).await {}
}

async fn round(app: &App, followed: &mut Option<Arc<Snapshot>>) -> Result<()> {
    let registry = app.registry().await?;
    if !followed.as_ref().is_some_and(|followed| Arc::ptr_eq(followed, &registry)) {
        align_slots(app, &registry).await?;
        *followed = Some(registry.clone());
    }
    let now = Utc::now();
    for slot in app.store.db().all(sql!("SELECT * FROM schedule_slots WHERE due_at <= $1 ORDER BY due_at", now)).await?
    {
        let (table, due_at): (String, DateTime<Utc>) = (slot.get("table_name")?, slot.get("due_at")?);
        let Some(schedule) = schedule_of(&registry, &table) else { continue };
        let advance = sql!(
            "UPDATE schedule_slots SET due_at = $1 WHERE table_name = $2 AND due_at = $3 AND timing = $4",
            schedule.next_after(now).ok(),
            table,
            due_at,
            timing(schedule),
        );
        let mut db = app.store.write().await?;
        if db.run(advance).await? > 0 {
            queue::add(&mut db, &table, schedule.publish, None).await?;
        }
        db.commit().await?;
        app.queue.changed.notify_one();
    }
    Ok(())
}

/// A table's schedule starts with its first approved checks.
pub(crate) fn schedule_of<'a>(registry: &'a Snapshot, table: &str) -> Option<&'a Schedule> {
    registry.tables.get(table).filter(|table| table.in_force.is_monitored)?.schedule.as_ref()
}

fn timing(schedule: &Schedule) -> String {
    format!("{} {}", schedule.cron, schedule.time_zone)
}

/// Gives each schedule a slot. One that is unchanged keeps its time, even if that passed while no server was up.
async fn align_slots(app: &App, registry: &Snapshot) -> Result<()> {
    let mut db = app.store.db();
    let mut slots = HashMap::<String, String>::new();
    for slot in db.all(sql!("SELECT table_name, timing FROM schedule_slots")).await? {
        slots.insert(slot.get("table_name")?, slot.get("timing")?);
    }
    for table in registry.tables.keys() {
        let Some(schedule) = schedule_of(registry, table) else { continue };
        if slots.remove(table) != Some(timing(schedule)) {
            let set = sql!(
                "INSERT INTO schedule_slots (table_name, timing, due_at) VALUES ($1, $2, $3) ON CONFLICT (table_name) \
                 DO UPDATE SET timing = $2, due_at = $3 WHERE schedule_slots.timing <> $2",
                table,
                timing(schedule),
                schedule.next_after(Utc::now()).ok(),
            );
            db.run(set).await?;
        }
    }
    for table in slots.keys() {
        db.run(sql!("DELETE FROM schedule_slots WHERE table_name = $1", table)).await?;
    }
    Ok(())
}
