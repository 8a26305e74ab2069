//! A lookup without a key: one row of figures about a whole table.

use std::sync::{Arc, OnceLock};

use arrow::array::RecordBatch;
use datafusion::logical_expr::{LogicalPlan, LogicalPlanBuilder};

use super::Executor;
use crate::error::{Error, Result};
use crate::table::Scan;
use crate::values::figures::Reading;

#[derive(Debug)]
pub(crate) struct Figure {
    pub plan: LogicalPlan,
    rows: OnceLock<Result<RecordBatch>>,
}

impl Figure {
    /// The plan should give one row. It runs if the figure is listed in its check.
    pub fn new(plan: LogicalPlan) -> Result<Arc<Self>> {
        let plan = LogicalPlanBuilder::from(plan).limit(0, Some(2))?.build()?;
        Ok(Arc::new(Self { plan, rows: OnceLock::new() }))
    }

    /// The row's values, or an error if there isn't exactly one row.
    pub fn readings(&self) -> Result<Vec<Reading>> {
        let rows = self.rows.get().ok_or_else(|| Error::rule("a figure was used before it was computed"))?;
        let rows = rows.as_ref().map_err(Error::clone)?;
        match rows.num_rows() {
            1 => Ok(rows.columns().iter().cloned().map(Reading).collect()),
            0 => Err(Error::rule("the query must return exactly one row, and it returned none")),
            _ => Err(Error::rule("the query must return exactly one row, and it returned several")),
        }
    }

    /// Plans the reading; it gives the scans to announce, and the work to do.
    pub(super) fn plan<'a>(&'a self, executor: &'a Executor) -> (Vec<Scan>, Box<dyn FnOnce() + Send + 'a>) {
        let plan = executor.optimize(&self.plan);
        let scans = plan.as_ref().map(Scan::all_in).unwrap_or_default();
        (scans, Box::new(move || drop(self.rows.set(plan.and_then(|plan| executor.collect(&plan))))))
    }
}
