//! Keeping a run within its memory, by putting what doesn't fit in temporary files.

mod budget;
pub(crate) mod piece;
mod plan_files;
mod shelf;
mod windows;

pub(crate) use budget::{Budget, Room, weight};
pub(crate) use plan_files::PlanFiles;
pub(crate) use shelf::{Put, Shelf};
pub(crate) use windows::stream_windows;
