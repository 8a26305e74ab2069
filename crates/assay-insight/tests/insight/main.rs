//! The statistics, on made-up histories.

mod drift;
mod threshold;
