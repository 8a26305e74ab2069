//! What passes over a worker's pipes: one request in, then progress and one answer out, each a line of JSON.
//!
//! The server holds the worker's input open. Its end, by a cancel or by the server's death, tells the worker to stop.

use std::path::PathBuf;

use assay_core::{Diagnostics, Error};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Urgency;

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub task: String,
    pub input: Box<RawValue>,
    pub root: PathBuf,
    /// Sent here and not as an argument, which other accounts could read.
    pub store: Option<String>,
    pub memory_limit: Option<u64>,
    pub cluster: Option<String>,
    pub urgency: Urgency,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Progress(Progress),
    Done(Box<RawValue>),
    Refused(Refusal),
}

/// The rows judged so far, of a total that is zero until the sources are loaded.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub done: u64,
    pub total: u64,
}

/// An [`Error`] on its way between processes.
#[derive(Serialize, Deserialize)]
pub(super) enum Refusal {
    Invalid(Diagnostics),
    Usage(String),
    Io(String),
    Cancelled,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(mistakes) => Self::Invalid(mistakes),
            Error::Usage(why) => Self::Usage(why),
            Error::Cancelled => Self::Cancelled,
            other => Self::Io(other.to_string()),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Invalid(mistakes) => Self::Invalid(mistakes),
            Refusal::Usage(why) => Self::Usage(why),
            Refusal::Io(cause) => Self::Io(cause),
            Refusal::Cancelled => Self::Cancelled,
        }
    }
}
