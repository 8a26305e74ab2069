//! The use cases that the command line, the server and Python share. The crate `assay` exports those that are promised.

mod check;
pub mod cluster;
mod disk;
mod error;
mod given;
mod history;
mod import;
pub mod insight;
mod judgement;
mod loads;
mod memory;
mod options;
mod preview;
mod project;
mod reach;
mod rejects;
pub mod render;
mod replay;
mod rule_tests;
mod rules;
mod run;
mod sample;
mod selection;
mod session;
mod try_check;
mod violations;

pub use assay_engine::{Control, Plan};
pub use assay_model::{
    Age, BadValue, Certainty, CheckReport, Delivery, DeliveryStatus, Diagnostic, DiagnosticLevel, Diagnostics, Gate,
    GateState, Layer, Level, Location, Metric, Percent, Report, RowCounts, SampleRow, Severity, SourceFile, Status,
    TableReport, Why, counted, root_cause,
};
pub use assay_store::{Disposition, RunSummary, TableDefinitions};

pub use check::{check, check_with_rows, explain};
pub use error::{Error, refusal};
pub use given::{Awaiting, ProjectSource};
pub use history::{History, Pruned, Retention, RunQuery, store_location};
pub use import::{ImportNote, Imported, import};
pub use judgement::{Judgement, Rows, Side};
pub use memory::LEAST_MEMORY_LIMIT;
pub use options::Options;
pub use preview::{DataColumn, Preview, preview};
pub use project::{Project, json_schema, model_of, project_file, project_of, written_project, written_rule};
pub use rejects::{Reject, RejectQuery, Rejects, Veil};
pub use replay::{FailingRow, Replayed, replay, replay_named};
pub use rule_tests::{TestResult, Tested, TestedRow, Verdict, test};
pub use rules::{rule, rules};
pub use run::{run, run_with_rows, validate_destinations};
pub use try_check::{Tried, try_check};
