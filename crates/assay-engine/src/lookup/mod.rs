//! Lookups: relations with at most one row for each key, so that meeting one can never multiply a row.

mod bucket;
mod build;
mod by_row;
mod definition;
mod duplicates;
mod executor;
mod fetch;
mod figure;
mod fragments;
mod hashed;
mod index;
mod key_bytes;
mod lanes;
mod packed;
mod prefetch;
mod prepare;
mod probe;
mod scatter;
mod shuffle;
mod slab;

pub(crate) use definition::{Lookup, NullKeys, Source};
pub(crate) use executor::Executor;
pub(crate) use fetch::{fetched, probes_in};
pub(crate) use figure::{Figure, FigureId};
pub(crate) use lanes::find_repeats;
pub(crate) use prepare::prepare;
pub(crate) use probe::{Matches, Probe};
pub(crate) use slab::Slab;

const MOST_BUCKETS: usize = 16_384;
