//! The work on data that authoring needs.

use assay_core::{Error, Preview, TableReport, TestResult, Tried};
use assay_model::definition::WrittenProject;
use serde::{Deserialize, Serialize};

use crate::registry::DRAFT;
use crate::worker::{Context, Task};

const ROWS_OF_EACH_VERDICT: usize = 50;

/// A table's columns and first rows.
#[derive(Serialize, Deserialize)]
pub(crate) struct Look {
    pub project: WrittenProject,
    pub table: String,
    pub rows: usize,
}

impl Task for Look {
    const NAME: &'static str = "look";
    type Output = Preview;

    fn run(self, context: &Context) -> Result<Preview, Error> {
        assay_core::preview(&context.project(&self.project)?, &self.table, self.rows)
    }
}

/// A table's checks on a sample.
#[derive(Serialize, Deserialize)]
pub(crate) struct TryChecks {
    pub project: WrittenProject,
    pub table: String,
    pub rows: u64,
}

impl Task for TryChecks {
    const NAME: &'static str = "try-checks";
    type Output = TableReport;

    fn run(self, context: &Context) -> Result<TableReport, Error> {
        let options = context.options().table(&self.table).sample(self.rows);
        let mut reports = assay_core::check(&context.project(&self.project)?, &options)?.tables.into_iter();
        reports.find(|report| report.name == self.table).ok_or_else(|| Error::Usage("it has no checks".into()))
    }
}

/// The check named [`DRAFT`] on a sample, with some of the rows.
#[derive(Serialize, Deserialize)]
pub(crate) struct TryCheck(pub TryChecks);

impl Task for TryCheck {
    const NAME: &'static str = "try-check";
    type Output = Tried;

    fn run(self, context: &Context) -> Result<Tried, Error> {
        let TryChecks { project, table, rows } = self.0;
        let options = context.options().table(table).check(DRAFT).sample(rows);
        assay_core::try_check(&context.project(&project)?, &options, ROWS_OF_EACH_VERDICT)
    }
}

/// The tests of a project's rules.
#[derive(Serialize, Deserialize)]
pub(crate) struct RunTests(pub WrittenProject);

impl Task for RunTests {
    const NAME: &'static str = "test";
    type Output = Vec<TestResult>;

    fn run(self, context: &Context) -> Result<Vec<TestResult>, Error> {
        Ok(assay_core::test(&context.project(&self.0)?, &[], &context.options())?.tests)
    }
}
