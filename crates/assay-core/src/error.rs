//! Why a use case gave no result. Bad data is not an error: it is in the report.

use assay_io::write::WriteError;
use assay_model::{Diagnostic, DiagnosticLevel, Diagnostics};

/// Why a use case gave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The project has mistakes, so nothing ran.
    #[error("{0}")]
    Invalid(Diagnostics),
    /// What was asked for makes no sense, so nothing ran.
    #[error("{0}")]
    Usage(String),
    /// Something could not be read or written.
    #[error("{0}")]
    Io(String),
    /// The caller stopped the run.
    #[error("the run was cancelled")]
    Cancelled,
}

#[doc(hidden)]
impl From<WriteError> for Error {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::Failed(cause) => Self::Io(cause),
            WriteError::Cancelled => Self::Cancelled,
        }
    }
}

impl Error {
    /// The exit code that the command line gives for it.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Invalid(_) | Self::Usage(_) => 2,
            Self::Io(_) => 3,
            Self::Cancelled => 130,
        }
    }
}

pub(crate) fn unreadable(error: impl ToString) -> Error {
    Error::Io(error.to_string())
}

/// A registry's refusal. Its message is that of the first of its mistakes, if it has any, and says whose it is.
pub fn refusal(message: String, mut mistakes: Vec<Diagnostic>) -> Error {
    let Some(first) = mistakes.iter_mut().find(|it| it.level == DiagnosticLevel::Error) else {
        return Error::Usage(message);
    };
    first.message = message;
    Error::Invalid(mistakes.into_iter().collect())
}
