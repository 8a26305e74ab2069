//! Queries become DataFusion plans that hold no subquery and need no coercion.
//!
//! A correlated subquery is planned once for all its outer rows. It starts from the distinct outer values that it
//! reads, carries them along as its frame's `keys`, and groups, numbers and limits its rows within each.

mod aggregates;
mod correlation;
mod frame;
mod from;
mod grouping;
mod query;
mod select;
mod sets;
mod window;

pub(super) use aggregates::typed;
pub(super) use correlation::Dependent;
pub(super) use frame::{Frame, SortKey, as_key, null_safe_equal};
pub(super) use grouping::Aggregates;
pub(super) use query::{Aggregation, Table};
