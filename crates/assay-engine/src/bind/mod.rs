//! Turns checks into filters, lookups and verdicts, against the real columns of their tables.

mod binder;
mod body;
mod check;
mod doubt;
mod grouping;
mod shared;
mod summary;
mod table;
mod windows;

pub(crate) use binder::Binder;
pub(crate) use check::{
    BoundCheck, Combine, Conclude, Concluded, Conclusion, Fallback, Findings, Scoped, TableVerdict, Tally, Verdict,
};
pub(crate) use grouping::Grouping;
pub(crate) use shared::Shared;
pub(crate) use summary::Measures;
pub(crate) use table::{BoundTable, Figures, Job};
pub(crate) use windows::Windows;
