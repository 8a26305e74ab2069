//! What a route can answer with.

use std::fs::File;

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, SET_COOKIE};
use axum::response::{IntoResponse, Response};
use cookie::Cookie;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Value, json};
use tokio_util::io::ReaderStream;

use super::Error;

pub(crate) trait Reply {
    fn respond(self) -> Response;
    /// Its status, and its entry in an operation's `responses`.
    fn describe(schemas: &mut SchemaGenerator) -> (&'static str, Value);
}

pub(super) fn json(value: &impl Serialize) -> Response {
    match serde_json::to_vec(value) {
        Ok(bytes) => ([(CONTENT_TYPE, "application/json")], bytes).into_response(),
        Err(error) => Error::internal(error).into_response(),
    }
}

impl<T: Serialize + JsonSchema> Reply for T {
    fn respond(self) -> Response {
        json(&self)
    }

    fn describe(schemas: &mut SchemaGenerator) -> (&'static str, Value) {
        let content = json!({"application/json": {"schema": schemas.subschema_for::<T>()}});
        ("200", json!({"description": "Success", "content": content}))
    }
}

/// Success, with nothing to say.
pub(crate) struct Done;

impl Reply for Done {
    fn respond(self) -> Response {
        StatusCode::NO_CONTENT.into_response()
    }

    fn describe(_: &mut SchemaGenerator) -> (&'static str, Value) {
        ("204", json!({"description": "Done"}))
    }
}

pub(crate) struct Download(Response);

impl Download {
    pub(crate) fn file(name: String, media_type: &'static str, file: File) -> Self {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
        let headers =
            [(CONTENT_TYPE, media_type.into()), (CONTENT_DISPOSITION, format!("attachment; filename={name}"))];
        Self((headers, Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file)))).into_response())
    }
}

impl Reply for Download {
    fn respond(self) -> Response {
        self.0
    }

    fn describe(_: &mut SchemaGenerator) -> (&'static str, Value) {
        ("200", json!({"description": "A file", "content": {"*/*": {}}}))
    }
}

pub(crate) struct WithCookie<R>(pub R, pub Cookie<'static>);

impl<R: Reply> Reply for WithCookie<R> {
    fn respond(self) -> Response {
        ([(SET_COOKIE, self.1.to_string())], self.0.respond()).into_response()
    }

    fn describe(schemas: &mut SchemaGenerator) -> (&'static str, Value) {
        R::describe(schemas)
    }
}
