//! The one form of every refusal and failure.

use std::fmt;

use assay_model::{Diagnostic, DiagnosticLevel, Diagnostics};
use assay_store::StoreError;
use axum::http::StatusCode;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a request was refused, or failed.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Error {
    #[serde(skip)]
    status: StatusCode,
    /// A stable name for the kind of error, such as `stale`.
    code: &'static str,
    message: String,
    /// The mistakes in a definition.
    pub diagnostics: Vec<Diagnostic>,
}

macro_rules! kinds {
    ($($name:ident: $status:ident, $code:literal;)*) => {
        impl Error {
            $(pub(crate) fn $name(message: impl Into<String>) -> Self {
                Self { status: StatusCode::$status, code: $code, message: message.into(), diagnostics: Vec::new() }
            })*
        }
    };
}

kinds! {
    invalid: BAD_REQUEST, "invalid";
    unauthenticated: UNAUTHORIZED, "unauthenticated";
    forbidden: FORBIDDEN, "forbidden";
    not_found: NOT_FOUND, "not-found";
    wrong_method: METHOD_NOT_ALLOWED, "wrong-method";
    conflict: CONFLICT, "conflict";
    stale: CONFLICT, "stale";
    service_lacks_grant: CONFLICT, "service-lacks-grant";
    too_large: PAYLOAD_TOO_LARGE, "too-large";
    wrong_media_type: UNSUPPORTED_MEDIA_TYPE, "wrong-media-type";
    invalid_definition: UNPROCESSABLE_ENTITY, "invalid-definition";
    unreadable: UNPROCESSABLE_ENTITY, "unreadable";
    busy: TOO_MANY_REQUESTS, "busy";
    broken: INTERNAL_SERVER_ERROR, "internal";
    unavailable: SERVICE_UNAVAILABLE, "unavailable";
}

impl Error {
    /// A fault of the server's own. Only the log has its cause.
    pub(crate) fn internal(cause: impl fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::broken("the server failed; its log says why")
    }

    /// Refuses an edit that was made from another revision than the current one.
    pub(crate) fn unless_fresh(what: &str, seen: i64, current: i64) -> Result<()> {
        if seen == current { Ok(()) } else { Err(Self::changed(what)) }
    }

    pub(crate) fn changed(what: &str) -> Self {
        Self::stale(format!("{what} has changed since you loaded it; load it again, and repeat your change"))
    }

    pub(crate) fn is_forbidden(&self) -> bool {
        self.status == StatusCode::FORBIDDEN
    }

    /// Says what it is about.
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl From<Diagnostics> for Error {
    fn from(mistakes: Diagnostics) -> Self {
        let first = mistakes.as_slice().iter().find(|mistake| mistake.level == DiagnosticLevel::Error);
        let message = first.map(|mistake| mistake.message.clone()).unwrap_or_default();
        Self { diagnostics: mistakes.as_slice().to_vec(), ..Self::invalid_definition(message) }
    }
}

impl From<Diagnostic> for Error {
    fn from(mistake: Diagnostic) -> Self {
        Diagnostics::from(mistake).into()
    }
}

impl From<assay_core::Error> for Error {
    fn from(error: assay_core::Error) -> Self {
        match error {
            assay_core::Error::Invalid(mistakes) => mistakes.into(),
            assay_core::Error::Usage(why) => Self::invalid(why),
            assay_core::Error::Io(why) => Self::unreadable(why),
            other => Self::unavailable(other.to_string()),
        }
    }
}

/// For a server that can't start.
impl From<Error> for assay_core::Error {
    fn from(error: Error) -> Self {
        if error.status.is_server_error() {
            return Self::Io(error.message);
        }
        assay_core::refusal(error.message, error.diagnostics)
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        tracing::error!(cause = %error, "the store failed");
        Self::unavailable("the store could not be used; the server's log says why")
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some([(WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS => Some([(RETRY_AFTER, "10")]),
            _ => None,
        };
        (self.status, advice, super::reply::json(&self)).into_response()
    }
}
