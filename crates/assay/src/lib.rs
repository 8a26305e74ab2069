//! Data-quality checks with gates, evidence and publishing.

pub use assay_core::{Error, Options, Project, Report, check, run};
