//! Compiles checks to lookups and verdicts, and judges tables.
//!
//! [`judge`] loads the columns that the checks name (`table`), binds every check (`bind`, with `rules`, `sql` and
//! `dqdl`), builds the lookups (`lookup`), and reads each table once for all of its checks (`judge`, `evaluate`).

mod bind;
pub mod cluster;
mod context;
mod dqdl;
mod error;
mod evaluate;
mod explain;
mod judge;
mod lookup;
mod options;
pub mod records;
mod rules;
mod run;
mod spill;
mod sql;
mod table;
mod values;

pub use error::{Cancelled, Error};
pub use judge::{Fate, Judged, JudgedRows, Recorded, Violations};
pub use options::{Control, History, Options, Plan, Tuning};
pub use run::{explain, judge};

/// What stands for a sensitive value.
pub const MASK: &str = "***";

/// Expressions are walked by recursion, and the SQL that the limits allow nests deeply. Untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;
