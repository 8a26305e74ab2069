//! Starting and stopping.

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use assay_core::Error;
use assay_store::Store;
use tokio::net::TcpListener;
use tokio::time::timeout;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::{App, Config, alerts, demo, http, people, registry, results, runs};

/// How long requests and jobs have to end, once the server is asked to stop.
const FAREWELL: Duration = Duration::from_secs(15);
/// Definitions are walked by recursion.
const STACK_BYTES: usize = 16 << 20;

/// What an empty registry starts with.
pub enum Seed {
    /// Nothing.
    Empty,
    /// The rules and tables of this project file.
    Project(PathBuf),
    /// The shop example, which is written to the server's folder, and a month of its runs.
    Demo,
}

/// A server that is ready for requests.
pub struct Started {
    /// Where people reach it.
    pub url: String,
    /// The one-time link that makes an admin, while one is needed.
    pub setup_link: Option<String>,
}

/// Serves until the process is asked to stop.
pub fn serve(config: Config, seed: Seed, announce: impl FnOnce(Started)) -> Result<(), Error> {
    start_logging();
    let runtime = tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build();
    let runtime = runtime.map_err(|error| Error::Io(format!("cannot start the server: {error}")))?;
    let outcome = runtime.block_on(async {
        let cannot_listen = |error| Error::Io(format!("cannot listen on {}: {error}", config.listen));
        let listener = TcpListener::bind(&config.listen).await.map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        let app = Arc::new(open(config, address).await?);
        let started = prepare(&app, seed).await?;
        let stop = stop_signal().map_err(|error| Error::Io(format!("cannot watch for signals: {error}")))?;
        announce(started);
        run(app, listener, stop).await;
        Ok(())
    });
    runtime.shutdown_background();
    outcome
}

/// Plain lines on a terminal, and JSON elsewhere. Libraries stay silent, as theirs may quote a URL or a statement.
fn start_logging() {
    let own = tracing_subscriber::registry().with(Targets::new().with_target("assay_server", Level::INFO));
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    let _ = match io::stderr().is_terminal() {
        true => own.with(lines.compact()).try_init(),
        false => own.with(lines.json().flatten_event(true)).try_init(),
    };
}

async fn open(config: Config, address: SocketAddr) -> Result<App, Error> {
    let url = config.public_url.clone().unwrap_or_else(|| format!("http://{address}"));
    if !url::Url::parse(&url).is_ok_and(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/") {
        return Err(Error::Usage(format!("`{url}` is not a URL such as https://assay.example.org")));
    }
    let location = assay_core::store_location(&config.root, config.store.as_deref())?;
    let store = Store::open_shared(&location).await;
    let store = store.map_err(|error| Error::Io(format!("cannot use the store in {location}: {error}")))?;
    Ok(App::new(config, url.trim_end_matches('/').to_owned(), store))
}

async fn prepare(app: &Arc<App>, seed: Seed) -> http::Result<Started> {
    match seed {
        Seed::Empty => {}
        Seed::Project(_) if app.registry().await?.revision > 0 => {
            tracing::info!("the registry is in use, so the project is not imported; `assay push` sends its changes");
        }
        Seed::Project(path) => registry::import(app, assay_core::written_project(&path)?, "import", false).await?,
        Seed::Demo => demo::prepare(app).await?,
    }
    let setup_link = people::setup_secret(app).await?.map(|secret| format!("{}/setup#{secret}", app.url));
    // The first request need not wait for these.
    app.board().await?;
    Ok(Started { url: app.url.clone(), setup_link })
}

async fn run(app: Arc<App>, listener: TcpListener, stop: impl Future<Output = ()>) {
    runs::start(&app);
    results::start(&app);
    alerts::start(&app);
    let service = http::service(crate::routes(), app.clone()).into_make_service_with_connect_info::<SocketAddr>();
    let serving = axum::serve(listener, service).with_graceful_shutdown(app.stopping.clone().cancelled_owned());
    app.tasks.spawn(serving.into_future());
    tracing::info!(url = app.url, "listening");

    stop.await;
    tracing::info!("stopping");
    app.stopping.cancel();
    app.tasks.close();
    let _ = timeout(FAREWELL, async {
        app.tasks.wait().await;
        app.store.close().await;
    })
    .await;
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
