//! Gives every row of a table its outcome under every check.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arrow::array::Array;
use arrow::buffer::BooleanBuffer;
use assay_io::BATCH_ROWS;
use parking_lot::Mutex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::evidence::Violations;
use super::units::{Test, Unit, Units};
use super::why::Causes;
use crate::bind::Tally;
use crate::cluster::{Task, UnitsId};
use crate::error::{Error, Result};
use crate::evaluate::{Evaluator, Rows, true_rows};
use crate::table::RowSet;

pub(super) struct Pass {
    pub parts: Vec<PartOutcomes>,
    /// By unit.
    pub causes: Vec<Mutex<Causes>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PartOutcomes {
    pub staged: u64,
    /// By batch, the rows that the table's filter keeps.
    pub kept: Vec<RowSet>,
    /// By unit.
    pub units: Vec<UnitOutcomes>,
    /// `None` if it didn't fit in memory, and must be read again when it is wanted.
    #[serde(skip)]
    pub evidence: Option<Vec<Violations>>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct UnitOutcomes {
    pub tally: Tally,
    pub error: Option<Error>,
    /// By batch, up to an error.
    pub batches: Vec<Marks>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Marks {
    pub evaluated: RowSet,
    pub failed: RowSet,
    pub unknown: RowSet,
}

impl Pass {
    /// Fails only if the table can't be read or filtered.
    pub fn run(units: &mut Units, id: &UnitsId) -> Result<Self> {
        loop {
            let pass = match units.view.relation.context.driver() {
                Some(driver) => {
                    let broken = (0..units.units.len()).filter(|&unit| units.units[unit].is_err()).collect();
                    Self::run_on(driver, units, Task::Judge { units: id.clone(), broken })?
                }
                None => Self::run_once(units)?,
            };
            // Rows that an operand marked before it broke may have marked its composite's, so those are judged again.
            let broken: Vec<_> = units
                .units
                .iter()
                .flatten()
                .filter(|unit| matches!(unit.test, Test::Combined(_)))
                .flat_map(|unit| &unit.operands)
                .filter_map(|&operand| Some((operand, pass.error(operand)?.clone())))
                .collect();
            if broken.is_empty() {
                return Ok(pass);
            }
            broken.into_iter().for_each(|(operand, error)| units.units[operand] = Err(error));
        }
    }

    /// The error at the unit's earliest row.
    pub fn error(&self, unit: usize) -> Option<&Error> {
        self.parts.iter().find_map(|part| part.units[unit].error.as_ref())
    }

    fn run_once(units: &Units) -> Result<Self> {
        let judge = Judge::new(units, &[]);
        let parts = (0..units.view.relation.table.parts().len()).into_par_iter().with_max_len(1);
        let parts: Vec<_> = parts.map(|part| judge.part(part)).collect();
        Ok(Self { parts: parts.into_iter().collect::<Result<_>>()?, causes: judge.causes })
    }
}

pub(super) struct Judge<'a> {
    units: &'a Units,
    /// Units to leave out, in rising order.
    broken: &'a [usize],
    pub causes: Vec<Mutex<Causes>>,
    evidence_bytes: AtomicUsize,
}

impl<'a> Judge<'a> {
    pub fn new(units: &'a Units, broken: &'a [usize]) -> Self {
        let causes = units.units.iter().map(|_| Mutex::default()).collect();
        Self { units, broken, causes, evidence_bytes: AtomicUsize::new(0) }
    }

    pub fn part(&self, part: usize) -> Result<PartOutcomes> {
        let Units { view, program, table_filters, units, .. } = self.units;
        let (control, length) = (&view.relation.context.options.control, view.relation.table.parts()[part].rows);
        let mut outcomes = PartOutcomes {
            staged: 0,
            kept: Vec::with_capacity(length.div_ceil(BATCH_ROWS)),
            units: units.iter().map(|_| UnitOutcomes::default()).collect(),
            evidence: Some(Vec::new()),
        };
        let subset = view.subset_of(part)?;
        if subset.is_some_and(|batches| batches.iter().all(RowSet::is_empty)) {
            control.advance(length);
            return Ok(outcomes);
        }
        let mut evaluator = Evaluator::new(program.clone());
        for batch in view.relation.read(part, program.columns())? {
            let batch = batch?;
            let (count, staged) = (batch.rows, subset.map(|batches| batches[batch.index].bits(batch.rows)));
            outcomes.staged += staged.as_ref().map_or(count, BooleanBuffer::count_set_bits) as u64;
            let mut rows = Rows::of(batch);
            let kept = evaluator.narrow(staged, table_filters, &mut rows)?;
            outcomes.kept.push(kept.as_ref().map_or(RowSet::Full, RowSet::of));
            self.batch(part, kept, &mut evaluator, &mut rows, &mut outcomes);
            control.advance(count);
        }
        Ok(outcomes)
    }

    fn batch(
        &self,
        part: usize,
        kept: Option<BooleanBuffer>,
        evaluator: &mut Evaluator,
        rows: &mut Rows,
        outcomes: &mut PartOutcomes,
    ) {
        let mut scopes: Vec<Option<Result<Option<BooleanBuffer>>>> = vec![None; self.units.scopes.len()];
        for (place, unit) in self.units.units.iter().enumerate() {
            let (Ok(unit), None, Err(_)) = (unit, &outcomes.units[place].error, self.broken.binary_search(&place))
            else {
                continue;
            };
            let scope = &self.units.scopes[unit.scope];
            let applies = scopes[unit.scope].get_or_insert_with(|| evaluator.narrow(kept.clone(), scope, rows)).clone();
            let judged = applies.and_then(|applies| {
                let (tally, marks) = mark(unit, applies.as_ref(), &outcomes.units, evaluator, rows)?;
                let is_wanted = || outcomes.evidence.is_some() || self.causes[place].lock().wants(rows.first_row());
                if let Some(evidence) = unit.evidence.as_ref().filter(|_| tally.failed > 0 && is_wanted()) {
                    let violations = Violations::gather(self.units, evidence, part, &marks.failed, evaluator, rows)?;
                    self.causes[place].lock().add(evidence, &violations, rows.first_row());
                    self.keep(violations, &mut outcomes.evidence);
                }
                Ok((tally, marks))
            });
            let outcomes = &mut outcomes.units[place];
            match judged {
                Ok((tally, marks)) => {
                    outcomes.tally += tally;
                    outcomes.batches.push(marks);
                }
                Err(error) => outcomes.error = Some(error),
            }
        }
    }

    fn keep(&self, violations: Violations, evidence: &mut Option<Vec<Violations>>) {
        let Some(kept) = evidence else { return };
        let (bytes, room) = (violations.memory_size(), self.units.view.relation.context.options.tuning.evidence_bytes);
        if self.evidence_bytes.fetch_add(bytes, Relaxed) + bytes <= room {
            kept.push(violations);
        } else {
            *evidence = None;
        }
    }
}

fn mark(
    unit: &Unit,
    applies: Option<&BooleanBuffer>,
    earlier: &[UnitOutcomes],
    evaluator: &mut Evaluator,
    rows: &mut Rows,
) -> Result<(Tally, Marks)> {
    let count = rows.count();
    let (failed, unknown) = match &unit.test {
        Test::WholeTable => (None, None),
        Test::Combined(combine) => {
            // An operand that has broken has no marks for this batch.
            let marks = |operand: usize| earlier[operand].batches.last().filter(|_| earlier[operand].error.is_none());
            let failed = |&operand: &usize| RowSet::union(marks(operand).map(|marks| &marks.failed), count);
            (Some(combine(&Vec::from_iter(unit.operands.iter().map(failed)))), None)
        }
        Test::Rows(verdict) => {
            let verdicts = evaluator.verdicts(applies, verdict, rows)?;
            match verdicts.nulls().filter(|valid| valid.null_count() > 0).map(|valid| !valid.inner()) {
                Some(unknown) if unit.nulls_fail => (Some(verdicts.values() | &unknown), None),
                unknown => (Some(true_rows(&verdicts)), unknown),
            }
        }
    };
    let among_evaluated = |bits: Option<BooleanBuffer>| match (bits, applies) {
        (None, _) => RowSet::Empty,
        (Some(bits), None) => RowSet::of(&bits),
        (Some(bits), Some(applies)) => RowSet::of(&(&bits & applies)),
    };
    let marks = Marks {
        evaluated: applies.map_or(RowSet::Full, RowSet::of),
        failed: among_evaluated(failed),
        unknown: among_evaluated(unknown),
    };
    let [evaluated, failed, unknown] =
        [&marks.evaluated, &marks.failed, &marks.unknown].map(|set| set.len(count) as u64);
    Ok((Tally { evaluated, failed, unknown }, marks))
}
