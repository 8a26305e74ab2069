//! The judging pass: one reading of a table for all of its checks, and what comes of it.

mod conclude;
mod evidence;
mod lanes;
mod pass;
mod report;
mod rows;
mod units;
mod violations;
mod why;

pub(crate) use evidence::Failing;
pub use evidence::Violations;
pub(crate) use lanes::judge_lane;
pub use report::Judged;
pub(crate) use report::judge_table;
pub use rows::{Fate, JudgedRows};
pub(crate) use units::Units;
pub use violations::Recorded;
