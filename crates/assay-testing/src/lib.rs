//! Real servers on loopback, for the other crates' tests.

pub mod postgres;
