//! What became of each row of a judged table.

use std::sync::Arc;

use arrow::buffer::BooleanBuffer;
use assay_io::Table;

use super::pass::{Marks, PartOutcomes};
use super::units::Units;
use crate::bind::TableVerdict;
use crate::cluster::{Driver, UnitsId};
use crate::error::{Error, Result};
use crate::table::{RowSet, TableRows};

/// A table's rows with their outcomes. Batches are those of [`Table::read`].
pub struct JudgedRows {
    pub(super) units: Units,
    pub(super) id: UnitsId,
    pub(super) parts: Vec<PartOutcomes>,
    /// By the checks' places in the report; `None` for an error, which marks no row.
    pub(super) standings: Vec<Option<Standing>>,
}

#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub unit: usize,
    pub table: TableVerdict,
    pub rejects: bool,
}

/// The rows of one batch that were checked. The others were filtered, or not sampled.
pub struct Fate {
    pub accepted: BooleanBuffer,
    pub rejected: BooleanBuffer,
}

impl JudgedRows {
    /// The reading that was judged.
    pub fn table(&self) -> &Arc<Table> {
        &self.units.view.relation.table
    }

    pub fn fate(&self, part: usize, batch: usize) -> Fate {
        let rows = self.length(part, batch);
        let rejecting = self.standings.iter().flatten().filter(|standing| standing.rejects);
        let rejected = RowSet::union(rejecting.filter_map(|standing| self.failed(standing, part, batch)), rows);
        Fate { accepted: &RowSet::union(self.parts[part].kept.get(batch), rows) & &!&rejected, rejected }
    }

    /// Each check that some row of the batch fails, by its place in the report, with those rows.
    pub fn failures(&self, part: usize, batch: usize) -> Vec<(usize, BooleanBuffer)> {
        let failure = |(check, standing): (usize, &Option<Standing>)| {
            let failed = self.failed(standing.as_ref()?, part, batch).filter(|failed| !failed.is_empty())?;
            Some((check, failed.bits(self.length(part, batch))))
        };
        self.standings.iter().enumerate().filter_map(failure).collect()
    }

    /// The rows of the batch on which a check gives no verdict.
    pub fn unknowns(&self, part: usize, batch: usize, check: usize) -> BooleanBuffer {
        let unknown = self.standings[check].and_then(|standing| {
            let marks = self.marks(&standing, part, batch)?;
            match standing.table {
                TableVerdict::Passed => Some(&marks.unknown),
                TableVerdict::Unknown => Some(&marks.evaluated),
                TableVerdict::Failed => None,
            }
        });
        RowSet::union(unknown, self.length(part, batch))
    }

    /// Whether a cluster judged them. Its workers then write the violations and the rows, too.
    pub fn has_workers(&self) -> bool {
        self.driver().is_ok()
    }

    pub(crate) fn driver(&self) -> Result<&Driver> {
        self.units.view.relation.context.driver().ok_or_else(|| Error::rule("the run has no cluster"))
    }

    pub(crate) fn name(&self) -> &str {
        &self.units.view.relation.name
    }

    pub(crate) fn units(&self) -> &Units {
        &self.units
    }

    pub(crate) fn units_id(&self) -> &UnitsId {
        &self.id
    }

    pub(crate) fn accepted(&self) -> TableRows {
        let part = |part| self.batches(part).map(|batch| RowSet::of(&self.fate(part, batch).accepted)).collect();
        (0..self.parts.len()).map(part).collect()
    }

    pub(super) fn batches(&self, part: usize) -> std::ops::Range<usize> {
        self.table().parts()[part].batches()
    }

    pub(super) fn failed(&self, standing: &Standing, part: usize, batch: usize) -> Option<&RowSet> {
        let marks = self.marks(standing, part, batch)?;
        match standing.table {
            TableVerdict::Passed => Some(&marks.failed),
            TableVerdict::Unknown => None,
            TableVerdict::Failed => Some(&marks.evaluated),
        }
    }

    fn marks(&self, standing: &Standing, part: usize, batch: usize) -> Option<&Marks> {
        self.parts[part].units[standing.unit].batches.get(batch)
    }

    fn length(&self, part: usize, batch: usize) -> usize {
        self.table().parts()[part].rows_in(batch)
    }
}
