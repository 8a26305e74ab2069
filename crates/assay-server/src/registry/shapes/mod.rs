//! What the registry's routes take and give. Definitions have the form that they have in a project file.

mod governance;
mod rules;
mod tables;
mod transfer;
mod versions;

pub(crate) use governance::*;
pub(crate) use rules::*;
pub(crate) use tables::*;
pub use transfer::*;
pub(crate) use versions::*;
