//! A report together with the rows that it is about, for callers that want those as Arrow.

mod taker;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use assay_engine::{Control, JudgedRows};
use assay_model::{Report, Status, TableReport};
use rayon::prelude::*;

use crate::error::unreadable;
use crate::{Error, violations};
use taker::Taker;

/// A run's report, and what became of each row.
pub struct Judgement {
    pub report: Report,
    /// For each of the report's tables; `None` if it could not be read. Empty if no rows were kept.
    pub(crate) rows: Vec<Option<JudgedRows>>,
}

/// Rows in memory.
#[derive(Clone)]
pub struct Rows {
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
}

/// Which of a table's checked rows to take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// With typed values.
    Accepted,
    /// As they arrived, followed by the checks that each broke, its file and its place there.
    Rejected { mask_sensitive: bool },
}

impl From<Report> for Judgement {
    fn from(report: Report) -> Self {
        Self { report, rows: Vec::new() }
    }
}

impl Judgement {
    fn kept(&self) -> Result<impl Iterator<Item = (&TableReport, &Option<JudgedRows>)>, Error> {
        if self.rows.len() < self.report.tables.len() {
            return Err(Error::Usage("this run kept no rows: it judged a sample, or was told not to".into()));
        }
        Ok(self.report.tables.iter().zip(&self.rows))
    }

    /// One record for each row and check that failed. The rows must have been judged here, and not on a cluster.
    pub fn violations(&self, control: &Control) -> Result<Rows, Error> {
        // Otherwise a table that was never read would look like one without violations.
        self.kept()?.try_for_each(|(table, rows)| were_read(table, rows).map(drop))?;
        let mut batches = Vec::new();
        violations::stream(&self.report, &self.rows, control, |records| batches.push(records.clone()))?;
        Ok(Rows { schema: assay_engine::records::violations::schema(), batches })
    }

    /// A table's rows, in source order. Files are read again, and must not have changed.
    pub fn rows(&self, name: &str, side: Side, control: &Control) -> Result<Rows, Error> {
        let found = self.kept()?.find(|(table, _)| table.name == name);
        let (table, rows) = found.ok_or_else(|| Error::Usage(format!("the report has no table `{name}`")))?;
        let rows = were_read(table, rows)?;
        // Such a check rejects no row, so the rest would look cleaner than they are known to be.
        if let Some(check) = table.checks.iter().find(|check| check.status == Status::Error && check.blocks())
            && side == Side::Accepted
        {
            return Err(Error::Io(format!(
                "no row of `{}` is known to be good, because {} could not be evaluated: {}",
                table.name, check.name, check.message
            )));
        }
        let taker = Taker::new(table, rows, side);
        let parts = (0..rows.table().parts().len()).into_par_iter().map(|part| taker.part(part, control));
        let parts = parts.collect::<Result<Vec<_>, _>>();
        rows.table().verify_unchanged().map_err(unreadable)?;
        Ok(Rows { batches: parts?.into_iter().flatten().collect(), schema: taker.schema })
    }
}

fn were_read<'a>(table: &TableReport, rows: &'a Option<JudgedRows>) -> Result<&'a JudgedRows, Error> {
    let cause = || table.error.as_deref().unwrap_or("see the report");
    rows.as_ref().ok_or_else(|| Error::Io(format!("the rows of `{}` were not judged: {}", table.name, cause())))
}
