use crate::SCHEMA_VERSION;

/// Why the store could not do what was asked. No variant shows a password.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The store's address is not one that Assay reads.
    #[error("{0}")]
    Address(String),
    /// A later release has migrated the store.
    #[error(
        "it was written by a newer Assay (its format is {0}, and this release reads up to {SCHEMA_VERSION}); \
         upgrade Assay, or name another store"
    )]
    Newer(i64),
    /// No run, or more than one, goes by the name given.
    #[error("{0}")]
    NoSuchRun(String),
    /// A stored value is not what Assay wrote.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// The database refused, or could not be reached.
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    /// The database file could not be made.
    #[error(transparent)]
    File(#[from] std::io::Error),
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}
