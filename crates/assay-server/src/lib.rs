//! The HTTP API, the registry, schedules and the studio.
//!
//! Each area declares its `routes`, and has their types in its `shapes`. No request opens a source in this process:
//! whatever reads data is a [`worker`] task.

mod alerts;
mod app;
mod audit;
mod authoring;
mod demo;
mod environment;
mod http;
mod insight;
mod metrics;
mod pace;
mod people;
mod registry;
mod results;
mod runs;
mod server;
mod settings;
mod studio;
mod worker;

use app::App;
pub use app::Config;
pub use registry::{Export, Push, PushTarget, Pushed, PushedVersion, SubjectKind, VersionStatus};
pub use server::{Seed, Started, serve};
pub use worker::work;

fn routes() -> http::Routes {
    let mut routes = http::Routes::default();
    people::routes(&mut routes);
    registry::routes(&mut routes);
    authoring::routes(&mut routes);
    insight::routes(&mut routes);
    runs::routes(&mut routes);
    results::routes(&mut routes);
    alerts::routes(&mut routes);
    audit::routes(&mut routes);
    routes
}
