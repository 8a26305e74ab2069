//! The `assay` binary, run as a user runs it.

mod cases;
mod cluster;
mod commands;
mod crashes;
mod docs;
mod dqdl;
mod drafts;
mod history;
mod import;
mod mistakes;
mod outputs;
mod process;
mod profiles;
mod publishing;
mod races;
mod replay;
mod reports;
mod rule_tests;
mod sample;
mod sources;
mod spilling;
mod suggestions;
mod support;
mod upkeep;
