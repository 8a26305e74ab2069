//! What surrounds the routes: the paths outside the API, headers, and the log of requests.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderValue, Method, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::FutureExt;

use super::{Error, Result, Routes};
use crate::{App, metrics, studio};

/// The editor and the dialogs write style sheets of their own.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; object-src 'none'; \
                      base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub(crate) fn service(routes: Routes, app: Arc<App>) -> Router {
    let document = Bytes::from(format!("{:#}\n", routes.document.finish()));
    routes
        .router
        .route("/api/openapi.json", get(async move || ([(CONTENT_TYPE, "application/json")], document)))
        .route("/healthz", get(metrics::health))
        .route("/metrics", get(metrics::show))
        .fallback(elsewhere)
        .method_not_allowed_fallback(async || Error::wrong_method("this path doesn't take that method"))
        .layer(middleware::from_fn_with_state(app.clone(), around))
        .with_state(app)
}

async fn elsewhere(method: Method, uri: Uri) -> Result<Response> {
    if uri.path().starts_with("/api/") || !matches!(method, Method::GET | Method::HEAD) {
        return Err(Error::not_found("there is no such route; /api/openapi.json lists them"));
    }
    studio::file(uri.path())
}

async fn around(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    // The route's pattern, and not the path and query, which can hold a row's key.
    let (method, route) = (request.method().clone(), request.extensions().get::<MatchedPath>().cloned());
    let answer = AssertUnwindSafe(next.run(request)).catch_unwind().await;
    let mut response = answer.unwrap_or_else(|_| Error::internal("a route panicked").into_response());

    let fixed = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "no-referrer"),
        (CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in fixed {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    let (status, took) = (response.status().as_u16(), started.elapsed());
    if let Some(route) = route.as_ref().map(MatchedPath::as_str).filter(|route| route.starts_with("/api/")) {
        // A made-up method must not make a new series.
        app.metrics.answered(if status == 405 { "other" } else { method.as_str() }, route, status, took);
        tracing::info!(%method, route, status, milliseconds = took.as_millis() as u64, "answered");
    }
    response
}
