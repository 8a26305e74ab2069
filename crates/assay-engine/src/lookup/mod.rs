//! Lookups: relations with at most one row for each key, so that meeting one can never multiply a row.

mod bucket;
mod build;
mod by_row;
mod definition;
mod duplicates;
mod executor;
mod figure;
mod hashed;
mod index;
mod key_bytes;
mod packed;
mod prefetch;
mod prepare;
mod probe;
mod scatter;
mod slab;

pub(crate) use definition::{Lookup, NullKeys, Source};
pub(crate) use executor::Executor;
pub(crate) use figure::Figure;
pub(crate) use prepare::prepare;
pub(crate) use probe::{Matches, Probe, fetched, probes_in};
pub(crate) use slab::Slab;
