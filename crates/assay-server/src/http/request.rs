//! From a request's path, query and body to a route's own types.

use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::form_urlencoded;

use super::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(60);

/// The parameters or the body of a route that has none.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Nothing {}

/// A request's parameters, those of its path among them, as one query string; and its body.
pub(super) struct Input {
    parameters: String,
    body: Bytes,
}

impl Input {
    /// A mistyped filter is refused, or it would list everything. `body_limit` is `None` where no body is read.
    pub(super) async fn read(
        mut parts: Parts,
        body: Body,
        known: &[String],
        body_limit: Option<usize>,
    ) -> Result<Self> {
        let path = RawPathParams::from_request_parts(&mut parts, &()).await;
        let path = path.map_err(|_| Error::invalid("the path is not UTF-8"))?;
        let query = parts.uri.query().unwrap_or_default();
        if let Some((name, _)) =
            form_urlencoded::parse(query.as_bytes()).find(|(name, _)| !known.iter().any(|it| it == name))
        {
            return Err(Error::invalid(format!("this route has no parameter `{name}`")));
        }
        let parameters = form_urlencoded::Serializer::new(query.to_owned()).extend_pairs(&path).finish();
        let Some(limit) = body_limit else { return Ok(Self { parameters, body: Bytes::from_static(b"{}") }) };

        // A page on another site can't send this type without the browser asking first.
        let media_type = parts.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
        if !media_type.is_some_and(|name| name.trim().eq_ignore_ascii_case("application/json")) {
            return Err(Error::wrong_media_type("the body must be JSON, with `Content-Type: application/json`"));
        }
        match tokio::time::timeout(PATIENCE, to_bytes(body, limit)).await {
            Ok(Ok(body)) => Ok(Self { parameters, body }),
            Ok(Err(_)) => Err(Error::too_large(format!("the body is over this route's limit of {} KiB", limit >> 10))),
            Err(_) => Err(Error::invalid("the body took too long to arrive")),
        }
    }

    pub(super) fn parse<P: DeserializeOwned, B: DeserializeOwned>(&self) -> Result<(P, B)> {
        let pairs = serde_urlencoded::Deserializer::new(form_urlencoded::parse(self.parameters.as_bytes()));
        let parameters = serde_path_to_error::deserialize(pairs);
        let parameters = parameters.map_err(|error| Error::invalid(format!("a parameter is wrong: {error}")))?;
        let wrong_body = |error: &dyn std::fmt::Display| Error::invalid(format!("the body is wrong: {error}"));
        let mut json = serde_json::Deserializer::from_slice(&self.body);
        let body = serde_path_to_error::deserialize(&mut json).map_err(|error| wrong_body(&error))?;
        json.end().map_err(|error| wrong_body(&error))?;
        Ok((parameters, body))
    }
}

/// A parameter that counts from 1.
pub(crate) fn bounded(name: &str, given: Option<u32>, default: u32, most: u32) -> Result<u32> {
    Some(given.unwrap_or(default))
        .filter(|count| (1..=most).contains(count))
        .ok_or_else(|| Error::invalid(format!("`{name}` must be from 1 to {most}")))
}
