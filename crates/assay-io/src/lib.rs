//! Sources and destinations, as Arrow.
//!
//! A table is read in three steps. [`Source::open`] finds and pins its files and learns the column names.
//! [`Source::load`] settles the types of the columns that are wanted. [`Table::read`] then gives any part's
//! [`Cells`], any number of times.

mod batches;
mod cells;
mod column;
pub mod convert;
mod csv;
mod database;
mod delta;
mod dense;
mod error;
mod files;
mod given;
mod guard;
mod ipc;
mod json;
mod limits;
mod load;
mod names;
mod nested;
mod objects;
mod parquet;
mod raw;
mod secrets;
mod source;
mod spool;
mod streamed;
mod table;
mod text;
mod unify;
mod vector;
mod views;
mod waiting;
pub mod write;
mod xlsx;

pub use cells::Cells;
pub use column::ColumnInfo;
pub use error::IoError;
pub use files::has_data_extension;
pub use limits::{MAX_COLUMNS, MAX_NESTING, MAX_ROW_BYTES};
pub use load::LoadOptions;
pub use source::Source;
pub use streamed::Connections;
pub use table::{Batches, Part, Table};
pub use text::NULL_WORDS;
pub use vector::vectorized;

/// The rows in every batch of a part but its last.
pub const BATCH_ROWS: usize = 8192;
