//! `/healthz` and `/metrics`.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use assay_store::sql;
use assay_store::word;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::App;
use crate::http::{Error, Result};
use crate::results::Health;
use crate::runs::JobState;

type Labels = Vec<(&'static str, String)>;
type Gauges = Family<Labels, Gauge<f64, AtomicU64>>;

pub(crate) struct Metrics {
    requests: Family<Labels, Histogram>,
    jobs: Family<Labels, Histogram>,
    alerts: Family<Labels, Counter>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            requests: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 8))),
            jobs: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.1, 4.0, 9))),
            alerts: Family::default(),
        }
    }
}

impl Metrics {
    pub(crate) fn answered(&self, method: &str, route: &str, status: u16, took: Duration) {
        let labels = vec![("method", method.into()), ("route", route.into()), ("status", status.to_string())];
        self.requests.get_or_create(&labels).observe(took.as_secs_f64());
    }

    pub(crate) fn job_ended(&self, state: JobState, took: Duration) {
        self.jobs.get_or_create(&vec![("state", word(state))]).observe(took.as_secs_f64());
    }

    pub(crate) fn alert_tried(&self, is_delivered: bool) {
        self.alerts.get_or_create(&vec![("result", if is_delivered { "delivered" } else { "failed" }.into())]).inc();
    }
}

pub(crate) async fn health(State(app): State<Arc<App>>) -> Result<&'static str> {
    if app.stopping.is_cancelled() {
        return Err(Error::unavailable("the server is stopping"));
    }
    app.store.db().one(sql!("SELECT revision FROM registry")).await?;
    Ok("ok\n")
}

pub(crate) async fn show(State(app): State<Arc<App>>, headers: HeaderMap) -> Result<impl IntoResponse> {
    let mut page = Registry::with_prefix("assay");
    page.register("http_request_duration_seconds", "Time to answer a request", app.metrics.requests.clone());
    page.register("job_duration_seconds", "Time that this server's jobs took", app.metrics.jobs.clone());
    page.register("alert_attempts", "This server's attempts to deliver an alert", app.metrics.alerts.clone());
    add_queues(&app, &mut page).await?;
    add_tables(&app, &headers, &mut page).await?;
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &page).map_err(Error::internal)?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}

async fn add_queues(app: &App, page: &mut Registry) -> Result<()> {
    let counts = "SELECT (SELECT COUNT(*) FROM jobs WHERE state = 'queued') AS queued, \
                  (SELECT COUNT(*) FROM jobs WHERE state = 'running') AS running, \
                  (SELECT COUNT(*) FROM deliveries WHERE state = 'pending') AS pending";
    let counts = app.store.db().one(sql!(counts)).await?;
    let (jobs, pending) = (Gauges::default(), Gauge::<i64>::default());
    for state in ["queued", "running"] {
        jobs.get_or_create(&vec![("state", state.into())]).set(counts.get::<i64>(state)? as f64);
    }
    pending.set(counts.get("pending")?);
    page.register("jobs", "Jobs that have not ended", jobs);
    page.register("pending_alerts", "Alerts still to be delivered", pending);
    Ok(())
}

/// Tables are named only to somebody who may read them.
async fn add_tables(app: &App, headers: &HeaderMap, page: &mut Registry) -> Result<()> {
    let (board, person) = (app.board().await?, app.identify(headers).await?);
    let [counts, healths, scores, times]: [Gauges; 4] = Default::default();
    for health in [Health::Passing, Health::Unchecked, Health::Failing, Health::Blocked, Health::Error] {
        let tables = board.tables().filter(|(_, standing)| standing.health == health).count();
        counts.get_or_create(&vec![("health", word(health))]).set(tables as f64);
    }
    for (name, standing) in person.iter().flat_map(|person| board.seen_by(person)) {
        let table = ("table", name.to_owned());
        healths.get_or_create(&vec![table.clone(), ("health", word(standing.health))]).set(1.0);
        let (Some(run), labels) = (&standing.latest, vec![table]) else { continue };
        times.get_or_create(&labels).set(run.started_at.timestamp() as f64);
        if let Some(score) = run.score {
            scores.get_or_create(&labels).set(score);
        }
    }
    page.register("tables", "Tables, by health", counts);
    page.register("table_health", "1 for the health that a table has", healths);
    page.register("table_score", "The score of a table's latest run", scores);
    page.register("table_last_run_timestamp_seconds", "When a table's latest run started", times);
    Ok(())
}
