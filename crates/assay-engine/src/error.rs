//! Why a check could not be evaluated.

use arrow::error::ArrowError;
use assay_io::IoError;
use assay_model::CheckError;
use datafusion::error::DataFusionError;
use serde::{Deserialize, Serialize};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to bind or evaluate a check, or to read its evidence back.
#[derive(Debug, Clone, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    /// The rule doesn't fit the table. The text holds no data.
    #[error("{0}")]
    Rule(String),
    /// The rule names a column that the table lacks.
    #[error("{message}")]
    MissingColumn { column: String, message: String },
    /// Evaluation stopped at a value, which the text may quote.
    #[error("{0}")]
    Value(String),
    /// A source or a temporary file could not be read or written.
    #[error("{0}")]
    Io(String),
    /// The cluster failed, and no check is to blame.
    #[error("{0}")]
    Cluster(String),
    /// A step that can't spill doesn't fit.
    #[error("it needs more memory than the run's limit allows, in a step that can't spill; raise the memory limit")]
    Memory,
    #[error("the run was cancelled")]
    Cancelled,
}

/// The run was stopped through its [`Control`](crate::Control).
#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error("the run was cancelled")]
pub struct Cancelled;

impl Error {
    pub(crate) fn rule(message: impl Into<String>) -> Self {
        Self::Rule(message.into())
    }

    /// Says which column or comparison a rule doesn't fit.
    pub(crate) fn about(self, subject: &str) -> Self {
        match self {
            Self::Rule(message) => Self::Rule(format!("`{subject}`: {message}")),
            other => other,
        }
    }

    /// A schema check of the monitored table doesn't explain a column that a reference lacks.
    pub(crate) fn in_reference(self) -> Self {
        match self {
            Self::MissingColumn { message, .. } => Self::Rule(message),
            other => other,
        }
    }

    pub(crate) fn in_table_filter(self, reads_sensitive: bool) -> Self {
        match self {
            Self::Io(_) | Self::Memory | Self::Cancelled => self,
            _ => Self::Rule(format!("the table's filter: {}", self.for_report(reads_sensitive).message)),
        }
    }

    /// The error as a report may show it.
    pub(crate) fn for_report(&self, reads_sensitive: bool) -> CheckError {
        let message = match self {
            Self::Value(_) if reads_sensitive => {
                "a value could not be evaluated; the details are hidden because a sensitive column is read".to_owned()
            }
            other => other.to_string(),
        };
        let missing_column = match self {
            Self::MissingColumn { column, .. } => Some(column.clone()),
            _ => None,
        };
        CheckError { message, missing_column }
    }
}

impl From<DataFusionError> for Error {
    fn from(error: DataFusionError) -> Self {
        match error.find_root() {
            DataFusionError::External(inner) if let Some(ours) = inner.downcast_ref::<Self>() => ours.clone(),
            DataFusionError::Plan(text) => Self::Rule(text.clone()),
            DataFusionError::NotImplemented(text) => Self::Rule(format!("this SQL is not supported: {text}")),
            DataFusionError::Execution(text) => Self::Value(text.clone()),
            DataFusionError::ResourcesExhausted(_) => Self::Memory,
            DataFusionError::IoError(cause) => Self::Io(cause.to_string()),
            DataFusionError::ArrowError(inner, _) if let ArrowError::IoError(cause, _) = &**inner => {
                Self::Io(cause.clone())
            }
            DataFusionError::ArrowError(inner, _) => Self::Value(inner.to_string()),
            other => Self::Value(other.strip_backtrace()),
        }
    }
}

impl From<Error> for DataFusionError {
    fn from(error: Error) -> Self {
        Self::External(Box::new(error))
    }
}

impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Self {
        Self::Value(error.to_string())
    }
}

impl From<IoError> for Error {
    fn from(error: IoError) -> Self {
        Self::Io(error.to_string())
    }
}

impl From<assay_sql::SqlError> for Error {
    fn from(error: assay_sql::SqlError) -> Self {
        let message = match &error.help {
            Some(help) => format!("{}; {help}", error.message),
            None => error.message.clone(),
        };
        match error.missing_column {
            Some(column) => Self::MissingColumn { column, message },
            None => Self::Rule(message),
        }
    }
}

impl From<assay_io::write::WriteError> for Error {
    fn from(error: assay_io::write::WriteError) -> Self {
        Self::Io(error.to_string())
    }
}
