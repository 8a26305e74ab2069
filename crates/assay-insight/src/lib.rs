//! What can be learnt from data and from its history: profiles, checks to propose, drift and upkeep.
//!
//! Nothing here judges a row or reads the history. The caller measures what is proposed with the engine, and brings the
//! history.

pub mod ai;
pub mod drift;
pub mod init;
mod names;
pub mod profile;
pub mod suggest;
pub mod threshold;
pub mod upkeep;

/// Says whether the caller has asked to stop.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// Why a table could not be looked at.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// Its source could not be read.
    #[error(transparent)]
    Source(#[from] assay_io::IoError),
    /// The caller asked to stop.
    #[error("it was cancelled")]
    Stopped,
}
