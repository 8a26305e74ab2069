//! What the runs found, for those who may see it.

mod board;
mod details;
mod history;
mod overview;
mod replay;
mod retention;
mod scope;
mod shapes;
mod sight;
mod standing;
mod table_list;
mod violations;

use std::sync::Arc;

use assay_core::History;
use tokio::sync::{Notify, OnceCell, Semaphore};

pub(crate) use board::Board;
pub(crate) use replay::Replay;
pub(crate) use scope::Scope;
pub(crate) use shapes::{FailingCheck, Health};
pub(crate) use standing::Standing;

use crate::App;
use crate::http::{Error, Result, Routes, is_found};
use crate::people::Role::{Admin, Approver, Author, Viewer};

/// How many requests may read evidence files at once.
const READERS: usize = 4;

pub(crate) fn routes(routes: &mut Routes) {
    routes.get("/overview", Viewer, "Sum up the monitored tables", overview::show);
    routes.get("/overview/tables", Viewer, "List how the tables stand, worst first", table_list::list);
    routes.get("/tables/{table}/standing", Viewer, "Show how a table stands", table_list::show);
    routes.get("/tables/{table}/history", Viewer, "Show a table's scores and row counts over time", history::table);
    routes.get("/tables/{table}/history/checks", Viewer, "Show a table's checks over time", history::checks);
    routes.post_large("/tables/{table}/replay", Approver, "Publish rejected rows that now pass", replay::replay);
    routes.get("/runs", Viewer, "List runs, newest first", history::runs);
    routes.get("/runs/{run}", Viewer, "Show a run's report", details::show);
    routes.get("/runs/{run}/violations", Viewer, "List a run's violations", violations::list);
    routes.get("/runs/{run}/export", Viewer, "Download a run's violations", violations::export);
    routes.post("/runs/{run}/dispositions", Author, "Set the disposition of violations", violations::decide);
    routes.get("/settings/retention", Admin, "Show how long the history is kept", retention::show);
    routes.put("/settings/retention", Admin, "Set how long the history is kept", retention::set);
}

pub(crate) fn start(app: &Arc<App>) {
    app.tasks.spawn(retention::keep(app.clone()));
}

pub(crate) struct Results {
    board: tokio::sync::Mutex<Arc<Board>>,
    history: OnceCell<Arc<History>>,
    readers: Arc<Semaphore>,
    retention_changed: Notify,
}

impl Default for Results {
    fn default() -> Self {
        let (board, history, retention_changed) = Default::default();
        Self { board, history, readers: Arc::new(Semaphore::new(READERS)), retention_changed }
    }
}

/// Does blocking work on the history and its evidence. These are Assay's own files, so it takes no worker process.
pub(crate) async fn with_history<T: Send + 'static>(
    app: &App,
    work: impl FnOnce(&History) -> std::result::Result<T, assay_core::Error> + Send + 'static,
) -> Result<T> {
    let (root, store) = (app.config.root.clone(), app.config.store.clone());
    let open = || blocking(move || History::open(root, store.as_deref()).map(Arc::new));
    let history = app.results.history.get_or_try_init(open).await?.clone();
    let reader = app.results.readers.clone().acquire_owned().await;
    blocking(move || {
        let _reader = reader;
        work(&history)
    })
    .await
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> std::result::Result<T, assay_core::Error> + Send + 'static,
) -> Result<T> {
    let outcome = tokio::task::spawn_blocking(work).await;
    Ok(outcome.map_err(|_| Error::unavailable("the history could not be read"))??)
}

fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0_u32), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}
