//! What became of each row of a judged table.

use std::sync::Arc;

use arrow::buffer::BooleanBuffer;
use assay_io::write::{WriteError, Writer};
use assay_io::{BATCH_ROWS, Table};

use super::evidence::Violations;
use super::lanes::sent_evidence;
use super::pass::{Marks, PartOutcomes};
use super::units::Units;
use crate::bind::TableVerdict;
use crate::cluster::Selection;
use crate::error::{Error, Result};
use crate::evaluate::{Evaluator, Rows};
use crate::spill::Shelf;
use crate::table::{RowSet, TableRows};

/// A table's rows with their outcomes. Batches are those of [`Table::read`].
pub struct JudgedRows {
    pub(super) units: Units,
    pub(super) parts: Vec<PartOutcomes>,
    pub(super) sent_evidence: Option<Shelf>,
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

    /// Every violation: whole-table verdicts first, and then batch by batch in source order.
    pub fn violations(&self) -> impl Iterator<Item = Result<Violations, Error>> + '_ {
        let has = |check: usize, verdict| self.standings[check].is_some_and(|standing| standing.table == verdict);
        let whole = (0..self.standings.len()).filter(move |&check| has(check, TableVerdict::Failed));
        let named = self.parts.iter().enumerate().flat_map(move |(part, outcomes)| {
            let kept = outcomes.evidence.iter().flatten().filter(move |found| has(found.check, TableVerdict::Passed));
            let read_again = outcomes.evidence.is_none().then(|| self.read_evidence(part));
            kept.cloned().map(Ok).chain(read_again.into_iter().flatten())
        });
        whole.map(|check| Ok(Violations::of_whole_table(check))).chain(named)
    }

    /// Whether a cluster judged them, so that [`fill_from_workers`](Self::fill_from_workers) can be used.
    pub fn has_workers(&self) -> bool {
        self.units.view.relation.context.driver().is_some()
    }

    /// Has the workers read some of the rows again for a destination.
    pub fn fill_from_workers(&self, wanted: &Selection, writer: &mut Writer) -> Result<(), WriteError> {
        let relation = &self.units.view.relation;
        let driver = relation.context.driver().ok_or_else(|| WriteError::new("the run has no cluster"))?;
        driver.fill(relation, wanted, writer).map_err(|error| writer.blame(error))
    }

    pub(crate) fn accepted(&self) -> TableRows {
        let part = |part| self.batches(part).map(|batch| RowSet::of(&self.fate(part, batch).accepted)).collect();
        (0..self.parts.len()).map(part).collect()
    }

    pub(super) fn batches(&self, part: usize) -> std::ops::Range<usize> {
        0..self.table().parts()[part].rows.div_ceil(BATCH_ROWS)
    }

    fn read_evidence(&self, part: usize) -> Box<dyn Iterator<Item = Result<Violations>> + '_> {
        if let Some(sent) = &self.sent_evidence {
            let names_rows = |check: usize| self.standings[check].is_some_and(|it| it.table == TableVerdict::Passed);
            let found = sent_evidence(sent, part);
            return Box::new(found.filter(move |found| found.as_ref().map_or(true, |found| names_rows(found.check))));
        }
        let Units { view, program, units, .. } = &self.units;
        let batches = match view.relation.read(part, program.columns()) {
            Ok(batches) => batches,
            Err(error) => return Box::new(std::iter::once(Err(error))),
        };
        let mut evaluator = Evaluator::new(program.clone());
        let found = batches.flat_map(move |batch| {
            let (index, rows) = match batch {
                Ok(batch) => (batch.index, Rows::of(batch)),
                Err(error) => return vec![Err(error)],
            };
            let gather = |standing: &Standing| {
                let evidence = units[standing.unit].as_ref().ok()?.evidence.as_ref()?;
                let failed = self.failed(standing, part, index).filter(|failed| !failed.is_empty())?;
                Some(Violations::gather(&self.units, evidence, part, failed, &mut evaluator, &rows))
            };
            self.standings
                .iter()
                .flatten()
                .filter(|standing| standing.table == TableVerdict::Passed)
                .filter_map(gather)
                .collect()
        });
        let changed = std::iter::once_with(|| self.table().verify_unchanged().err()).flatten();
        Box::new(found.chain(changed.map(|error| Err(error.into()))))
    }

    fn failed(&self, standing: &Standing, part: usize, batch: usize) -> Option<&RowSet> {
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
        (self.table().parts()[part].rows - batch * BATCH_ROWS).min(BATCH_ROWS)
    }
}
