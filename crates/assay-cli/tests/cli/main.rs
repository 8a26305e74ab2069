//! The `assay` binary, run as a user runs it.

mod cases;
mod commands;
mod docs;
mod mistakes;
mod process;
mod reports;
mod support;
