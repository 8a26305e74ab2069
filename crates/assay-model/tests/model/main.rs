//! Projects from text, and reports from measurements.

mod decide;
mod generated;
mod limits;
mod resolve;
mod support;
