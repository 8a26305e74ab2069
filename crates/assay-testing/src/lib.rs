//! Servers on loopback, for the other crates' tests.

pub mod model;
pub mod postgres;
