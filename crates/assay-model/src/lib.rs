//! The project file, its diagnostics, and the report with its scores and gates.
//!
//! [`Project::load`] turns YAML into tables and checks without reading any data, and reports every mistake at once.
//! The `decide` functions turn what the engine measured into a [`Report`]. Nothing here touches the file system: files
//! come through [`Files`].

pub mod builtin;
mod cause;
pub mod definition;
mod diagnostic;
mod files;
pub mod limits;
mod project;
mod report;
mod resolve;
mod schema;
mod secrets;
mod transcript;
mod value;
mod yaml;

pub use assay_sql::{Binding, Literal};

pub use builtin::{Builtin, ExpectedColumn, Extra, Function, Operator, ReferenceRows, TextFormat};
pub use cause::root_cause;
pub use diagnostic::{Diagnostic, DiagnosticLevel, Diagnostics, Location};
pub use files::Files;
pub use project::{Access, GivenRows, Service, TableFormat};
pub use project::{
    Bar, Body, Check, ColumnSettings, FileFormat, Gate, Level, Limit, Nulls, Origin, Project, Publish, PublishMode,
    Quarantine, ReadOptions, Rule, RuleBody, RuleTest, Severity, SourceSpec, Table, TestRow,
};
pub use report::{
    BadValue, Certainty, CheckError, CheckReport, Delivery, DeliveryStatus, GateState, Layer, Measurement, Metric,
    Report, RowCounts, SampleRow, SourceFile, Status, TableReport, Why, counted, grouped,
};
pub use schema::json_schema;
pub use secrets::{has_cut_login, holds_secret};
pub use transcript::Transcript;
pub use value::{Age, ColumnType, Percent};
pub use yaml::{read_yaml, to_yaml, to_yaml_line};
