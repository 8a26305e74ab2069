//! The `assay` binary, run as a user runs it.

mod cases;
mod commands;
mod crashes;
mod docs;
mod dqdl;
mod history;
mod mistakes;
mod outputs;
mod process;
mod publishing;
mod races;
mod replay;
mod reports;
mod rule_tests;
mod sample;
mod spilling;
mod support;
