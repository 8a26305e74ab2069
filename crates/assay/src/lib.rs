//! Data-quality checks with gates, evidence and publishing.

mod check;
mod error;
mod options;
mod project;
pub mod render;
mod rules;

pub use assay_model::builtin::{ArgumentDoc, RuleDoc};
pub use assay_model::{
    BadValue, Certainty, CheckReport, Delivery, DeliveryStatus, Diagnostic, DiagnosticLevel, Diagnostics, Gate,
    GateState, Layer, Level, Location, Metric, Percent, Report, RowCounts, SampleRow, Severity, SourceFile, Status,
    TableReport, Why,
};

pub use assay_engine::{Control, Plan};
pub use check::{check, explain};
pub use error::Error;
pub use options::Options;
pub use project::{Project, json_schema};
pub use rules::{rule, rules};
