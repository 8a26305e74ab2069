//! Telling people when a table turns bad or recovers.

mod announce;
mod deliver;
mod message;
mod shapes;
mod target;
mod webhooks;

use std::sync::Arc;

use tokio::sync::Notify;

use crate::App;
use crate::http::Routes;
use crate::people::Role::Admin;

pub(crate) fn routes(routes: &mut Routes) {
    routes.get("/webhooks", Admin, "List webhooks", webhooks::list);
    routes.post("/webhooks", Admin, "Add a webhook", webhooks::add);
    routes.put("/webhooks/{webhook}", Admin, "Change a webhook", webhooks::edit);
    routes.delete("/webhooks/{webhook}", Admin, "Remove a webhook", webhooks::remove);
    routes.post("/webhooks/{webhook}/test", Admin, "Send a test alert", webhooks::test);
    routes.get("/webhooks/{webhook}/deliveries", Admin, "List a webhook's alerts, newest first", webhooks::deliveries);
}

/// What spares this server's own work the wait for its next look at the store.
#[derive(Default)]
pub(crate) struct Alerts {
    pub news: Notify,
    due: Notify,
}

pub(crate) fn start(app: &Arc<App>) {
    app.tasks.spawn(announce::keep(app.clone()));
    app.tasks.spawn(deliver::keep(app.clone()));
}
