//! Destinations: rows appear in them whole or not at all, and once.
//!
//! [`Destination::lock`] shuts out other runs and reads what is there. [`Locked::stage`] starts a hidden file,
//! [`fill`] encodes a table's rows into any number of those in one reading, and [`Staged::commit`] renames one into
//! place. A table of PostgreSQL or Delta Lake takes the same steps. Dropping any of these leaves the destination as it
//! was.

mod columns;
mod csv_file;
mod destination;
mod elsewhere;
mod error;
mod exact;
mod fill;
mod ledger;
mod loads;
mod lock;
mod locked;
mod parquet_file;
mod paths;
mod pipeline;
mod sidecar;
mod staged;
mod staging;
mod tables;
mod writer;

pub use columns::Columns;
pub use destination::Destination;
pub use elsewhere::Form;
pub use error::WriteError;
pub use fill::{Batch, Output, fill, stretches};
pub use ledger::{Ledger, text_digest};
pub use loads::load_id;
pub use lock::LOCK_PATIENCE;
pub use locked::{Contents, Locked, Placement};
pub use paths::{is_read_by, real_path};
pub use staged::Staged;
pub use staging::{Readers, StagedFile, make_folder, remove_if_present};
pub use tables::Transactions;
pub use writer::Writer;
