//! The judging pass: one reading of a table for all of its checks, and what comes of it.

mod conclude;
mod evidence;
mod pass;
mod report;
mod rows;
mod units;
mod why;

pub use evidence::Violations;
pub use report::Judged;
pub(crate) use report::judge_table;
pub use rows::{Fate, JudgedRows};
