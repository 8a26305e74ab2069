//! Data-quality checks with gates, evidence and publishing.
//!
//! [`Project::load`] reads a project file, [`check`] judges its tables, and [`run`] also publishes them. Bad data is
//! not an [`Error`]: it is in the [`Report`]. The calls block, and use threads of their own.
//!
//! ```
//! use assay::report::Status;
//! use assay::{Options, Project};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
//! let project = Project::load("examples/shop")?;
//! let report = assay::check(&project, &Options::default().table("orders").history(false))?;
//!
//! let failed: Vec<_> = report.tables[0].checks.iter().filter(|check| check.status != Status::Pass).collect();
//! assert_eq!(failed[0].message, "3 of 38 rows have no match in customers(id)");
//! // The failing rows are rejected, and the others may be published.
//! assert_eq!(report.exit_code(), 0);
//! println!("{}", assay::render::text(&report));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(missing_docs)]

mod options;
mod project;
pub mod render;

pub use assay_core::{Diagnostic, DiagnosticLevel, Diagnostics, Error, Location, Report};
pub use options::{Options, Stopper};
pub use project::Project;

/// The parts of a [`Report`]. They have the names and meanings of its JSON.
///
/// Later releases may add fields. Times are those of `chrono` 0.4, maps of `indexmap` 2, and JSON of `serde_json` 1.
pub mod report {
    pub use assay_core::{
        BadValue, Certainty, CheckReport, Delivery, DeliveryStatus, Gate, GateState, Layer, Level, Metric, Percent,
        RowCounts, SampleRow, Severity, SourceFile, Status, TableReport, Why,
    };
}

/// Judges a project's tables and records the run. Nothing is published.
///
/// A blocked gate, and a source that can't be read, are in the report: see [`Report::exit_code`].
pub fn check(project: &Project, options: &Options) -> Result<Report, Error> {
    assay_core::check(&project.0, &options.0)
}

/// Like [`check`]; it also writes each table's `quarantine`, and its `publish` if every gate is open.
pub fn run(project: &Project, options: &Options) -> Result<Report, Error> {
    assay_core::run(&project.0, &options.0)
}
