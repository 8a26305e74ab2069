//! A run of one table, as its worker does it.

use assay_core::{Error, GateState, Options, Project};
use assay_model::definition::WrittenProject;
use serde::{Deserialize, Serialize};

use crate::worker::{Context, Task};

#[derive(Serialize, Deserialize)]
pub(crate) struct RunTable {
    pub project: WrittenProject,
    pub table: String,
    pub publish: bool,
    pub by: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ran {
    pub run_id: String,
    pub gate: GateState,
    /// What went wrong with the run as a whole. It may not have been recorded.
    pub errors: Vec<String>,
}

impl RunTable {
    pub(crate) fn perform(&self, project: &Project, options: Options) -> Result<Ran, Error> {
        let options = options.table(&self.table).by(&self.by);
        let report = if self.publish { assay_core::run } else { assay_core::check }(project, &options)?;
        Ok(Ran { run_id: report.run_id, gate: report.gate, errors: report.errors })
    }
}

impl Task for RunTable {
    const NAME: &'static str = "run";
    type Output = Ran;

    fn run(self, context: &Context) -> Result<Ran, Error> {
        let options = context.cluster.iter().fold(context.options(), Options::cluster);
        self.perform(&context.project(&self.project)?, options)
    }
}
