//! A lookup without a key: one row of figures about a whole table.

use std::sync::{Arc, OnceLock};

use arrow::array::{ArrayRef, RecordBatch, new_null_array};
use arrow::compute::concat_batches;
use datafusion::logical_expr::{LogicalPlan, LogicalPlanBuilder};

use super::Executor;
use super::shuffle::planning;
use crate::cluster::{Driver, Fact, PlanId, Then};
use crate::error::{Error, Result};
use crate::spill::piece;
use crate::table::Scan;
use crate::values::figures::Reading;

/// The number of a figure or a summary, and for a summary the one check that is measured, if it isn't all of them.
pub(crate) type FigureId = (usize, Option<usize>);

#[derive(Debug)]
pub(crate) struct Figure {
    pub id: FigureId,
    pub plan: LogicalPlan,
    rows: OnceLock<Result<RecordBatch>>,
}

impl Figure {
    /// The plan should give one row. It runs if the figure is listed in its check.
    pub fn new(id: FigureId, plan: LogicalPlan) -> Result<Arc<Self>> {
        let plan = LogicalPlanBuilder::from(plan).limit(0, Some(2))?.build()?;
        Ok(Arc::new(Self { id, plan, rows: OnceLock::new() }))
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
        let compute = move || match executor.context.driver() {
            Some(driver) => self.compute_on(driver, plan),
            None => executor.collect(&plan?),
        };
        (scans, Box::new(move || self.settle(compute())))
    }

    pub fn settle(&self, rows: Result<RecordBatch>) {
        drop(self.rows.set(rows));
    }

    fn compute_on(&self, driver: &Driver, plan: Result<LogicalPlan>) -> Result<RecordBatch> {
        let rows = plan.and_then(|plan| {
            let sent = driver.run(planning(PlanId::Figure(self.id), &Scan::all_in(&plan), Then::Return)?)?;
            let batches = sent.pieces(0).map(piece::rows).collect::<Result<Vec<_>>>()?;
            let first = batches.first().ok_or_else(|| Error::rule("a figure came without its columns"))?;
            Ok(concat_batches(first.schema_ref(), &batches)?)
        });
        // A verdict may read a figure. Only conclusions read lists, which can be as long as the table.
        let brief = |column: &ArrayRef| match column.data_type() {
            list if list.is_nested() => new_null_array(list, column.len()),
            _ => column.clone(),
        };
        driver.announce(&Fact::Figure(
            self.id,
            rows.clone().and_then(|it| piece::of_columns(it.columns().iter().map(brief))),
        ));
        rows
    }
}
