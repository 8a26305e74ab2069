//! The shop example, with a month of real runs over generated loads.

mod loads;

use std::fs;

use chrono::{Days, TimeDelta, Utc};

use crate::App;
use crate::http::{Error, Result};
use crate::people::SERVICE;
use crate::registry::{self, Draft};
use crate::runs::RunTable;
use crate::worker::Context;

const BY: &str = "demo";
const FILES: [(&str, &str); 2] = [
    ("assay.yaml", include_str!("../../../../examples/shop/assay.yaml")),
    ("lines.dqdl", include_str!("../../../../examples/shop/lines.dqdl")),
];

/// A demo that has been started before goes on from where it was.
pub(crate) async fn prepare(app: &App) -> Result<()> {
    if app.registry().await?.revision > 0 {
        return Ok(());
    }
    let root = &app.config.root;
    let unwritable = |error| Error::unavailable(format!("cannot write the demo to {}: {error}", root.display()));
    FILES.iter().try_for_each(|(name, text)| fs::write(root.join(name), text)).map_err(unwritable)?;
    // One person tries the whole way, from a draft to its approval.
    registry::import(app, assay_core::written_project(root)?, BY, true).await?;

    let (registry, service) = (app.registry().await?, app.person(SERVICE).await?);
    let context = Context {
        root: root.clone(),
        store: app.config.store.clone(),
        memory_limit: None,
        cluster: None,
        control: Default::default(),
    };
    let mut runs = Vec::new();
    for table in registry.tables.values().filter(|table| table.in_force.is_monitored) {
        let project = registry.compose(&service, Draft::table(&table.name))?.written;
        let run = RunTable { project, table: table.name.clone(), publish: true, by: BY.to_owned() };
        runs.push((context.project(&run.project)?, run));
    }
    for days_ago in (0..loads::DAYS).rev() {
        let time = Utc::now() - Days::new(days_ago) - TimeDelta::minutes(10);
        loads::write(&root.join("data"), time.date_naive(), days_ago).map_err(unwritable)?;
        for (project, run) in &runs {
            // The engine has threads of its own, and can't be called from one of the server's.
            let perform = || run.perform(project, context.options().now(time));
            let ran = tokio::task::block_in_place(|| std::thread::scope(|scope| scope.spawn(perform).join()));
            ran.map_err(|_| Error::internal("a run of the demo panicked"))??;
        }
    }
    Ok(())
}
