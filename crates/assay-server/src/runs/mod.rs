//! The queue of runs. It lives in the store, so it outlasts a server and several can share it.

mod dispatch;
mod job;
mod presence;
mod queue;
mod routes;
mod schedule;
mod shapes;
mod task;

use std::sync::Arc;

use tokio::sync::Notify;

pub(crate) use routes::routes;
pub(crate) use schedule::schedule_of;
pub(crate) use shapes::JobState;
pub(crate) use task::RunTable;

use crate::App;

/// What spares this server's own requests the wait for its next look at the queue.
#[derive(Default)]
pub(crate) struct Queue {
    changed: Notify,
    cancelled: Notify,
}

pub(crate) fn start(app: &Arc<App>) {
    app.tasks.spawn(schedule::keep(app.clone()));
    app.tasks.spawn(dispatch::keep(app.clone()));
}
