//! Finding a table's files, pinning them, and getting at their bytes.

mod find;
mod format;
mod pin;
mod stream;

pub(crate) use find::{Found, GLOB_MARKS, INSIDE_DELTA, find, is_not_data, list, local_path, partition};
pub use format::has_data_extension;
pub(crate) use format::{Compression, Kind};
pub(crate) use pin::{CHANGED, Handle, Pinned};
pub(crate) use stream::TextFile;
