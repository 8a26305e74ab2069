//! The history of runs and the index of their evidence, in SQLite or PostgreSQL.
//!
//! One set of statements serves both databases. Violations themselves are kept in Parquet files; the store holds
//! their counts and what people decided about them.

mod connect;
mod decisions;
mod error;
mod history;
mod location;
mod migrate;
mod profiles;
mod prune;
mod query;
mod record;
mod registry;
mod runs;
mod sql;
mod trend;

pub use connect::Store;
pub use decisions::{Decision, Disposition, Overrule};
pub use error::StoreError;
pub use history::{CheckCounts, SourceRecord, TableCounts, TableRun};
pub use location::Location;
pub use migrate::SCHEMA_VERSION;
pub use prune::Expired;
pub use query::{Bind, Db, Get, Json, Row, Sql, Word};
pub use record::{NewCheck, NewRun, NewSource, NewTable, POST_NEWS};
pub use runs::{RunFilter, RunSummary, StoredRun, TableDefinitions};
pub use sql::Field;
pub use sql::word;
pub use trend::{PastCheck, PastRun, SourceColumn};
