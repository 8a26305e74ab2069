//! The sizes and waits past which a source is refused.

use std::time::Duration;

/// The most columns in a table.
pub const MAX_COLUMNS: usize = 20_000;

/// The most bytes in one row of a text file. It also bounds what a quote that is never closed can swallow.
pub const MAX_ROW_BYTES: usize = 128 << 20;

/// The most levels of objects or structs that are opened into columns.
pub const MAX_NESTING: usize = 64;

/// The most bytes in a workbook once it is unpacked.
pub const MAX_WORKBOOK_BYTES: u64 = 4 << 30;

/// The longest wait for a database to accept a connection.
pub(crate) const CONNECT_PATIENCE: Duration = Duration::from_secs(30);

/// The longest wait for a database's next row, or for the end of a statement.
pub(crate) const MAX_SILENCE: Duration = Duration::from_secs(60 * 60);
