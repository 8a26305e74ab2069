//! A first project for a folder of files.

mod files;
mod reading;
mod text;

pub use files::{Found, MOST_TABLES, find};
pub use reading::{Reading, reading};
pub use text::{Entry, check_line, project_text};
