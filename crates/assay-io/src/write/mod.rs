//! Destinations: rows appear in them whole or not at all, and once.
//!
//! [`Destination::lock`] shuts out other runs and reads what is there. [`Locked::stage`] starts a hidden file,
//! [`fill`] encodes a table's rows into any number of those in one reading, and [`Staged::commit`] renames one into
//! place. A table of PostgreSQL or Delta Lake takes the same steps. Dropping any of these leaves the destination's rows as
//! they were. A [`RecordFile`] is staged and renamed too, and needs no lock.

mod columns;
mod csv_file;
mod destination;
mod digest;
mod elsewhere;
mod error;
mod exact;
mod fill;
mod form;
mod ledger;
mod loads;
mod lock;
mod locked;
mod parquet_file;
mod paths;
mod pipeline;
mod record_file;
mod record_lines;
mod sidecar;
mod staged;
mod staging;
mod tables;
mod writer;

pub use columns::Columns;
pub use destination::Destination;
pub use digest::text_digest;
pub use error::WriteError;
pub use fill::{Batch, Output, fill};
pub use form::Form;
pub use ledger::Ledger;
pub use loads::load_id;
pub use lock::LOCK_PATIENCE;
pub use locked::{Contents, Locked, Placement};
pub use paths::{is_read_by, real_path};
pub use record_file::{RECORD_FORMAT, RECORD_FORMAT_KEY, RecordFile, RecordForm};
pub use record_lines::json_lines;
pub use staged::Staged;
pub use staging::{Readers, StagedFile, make_folder, remove_if_present, remove_leftover};
pub use tables::Transactions;
pub use writer::Writer;
