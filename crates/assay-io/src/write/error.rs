use std::fmt::Display;

use crate::IoError;

/// Why rows could not be written. It never shows a cell's value.
#[derive(Clone, Debug, thiserror::Error)]
pub enum WriteError {
    /// The cause, to follow the destination's name.
    #[error("{0}")]
    Failed(String),
    /// The caller asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl WriteError {
    /// A failure with this cause.
    pub fn new(cause: impl Display) -> Self {
        Self::Failed(cause.to_string())
    }

    pub(super) fn at(self, destination: &str) -> Self {
        match self {
            Self::Failed(cause) => Self::Failed(format!("cannot write {destination}: {cause}")),
            Self::Cancelled => Self::Cancelled,
        }
    }
}

impl From<parquet::errors::ParquetError> for WriteError {
    fn from(error: parquet::errors::ParquetError) -> Self {
        match error {
            parquet::errors::ParquetError::External(cause) => Self::new(cause),
            other => Self::new(other),
        }
    }
}

macro_rules! caused_by {
    ($($cause:ty),*) => {
        $(impl From<$cause> for WriteError {
            fn from(cause: $cause) -> Self {
                Self::new(cause)
            }
        })*
    };
}

caused_by!(std::io::Error, arrow::error::ArrowError, csv::Error, serde_json::Error, IoError);
