//! The pass on a cluster: workers judge parts, and the driver gathers their outcomes.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::evidence::Violations;
use super::pass::{Judge, PartOutcomes, Pass};
use super::units::Units;
use super::why::Causes;
use crate::cluster::{Driver, Failure, Lane, Task, Work, decode, encode};
use crate::error::{Error, Result};
use crate::spill::{Put, Shelf, piece};

/// The slots that a lane fills: its causes, and then each part's outcomes and evidence.
const CAUSES: usize = 0;

fn outcomes_slot(part: usize) -> usize {
    1 + 2 * part
}

fn evidence_slot(part: usize) -> usize {
    2 + 2 * part
}

/// What precedes the columns of some [`Violations`].
#[derive(Serialize, Deserialize)]
struct Heading {
    check: usize,
    file: Option<usize>,
    key: Vec<String>,
    values: Vec<String>,
}

pub(crate) fn judge_lane(units: &Units, broken: &[usize], lane: Lane, put: &Put) -> Result<(), Failure> {
    let judge = Judge::new(units, broken);
    for part in lane.share(units.view.relation.table.parts().len()) {
        let outcomes = judge.part(part).map_err(|error| Failure(part, error))?;
        put(outcomes_slot(part), &encode(&outcomes)?)?;
        for found in outcomes.evidence.into_iter().flatten() {
            let ((key, key_texts), (values, value_texts)): ((_, Vec<_>), (_, Vec<_>)) =
                (found.key.into_iter().unzip(), found.values.into_iter().unzip());
            let texts = key_texts.into_iter().chain(value_texts).chain(found.detail).map(|it| Arc::new(it) as ArrayRef);
            let columns = piece::of_columns([Arc::new(found.rows) as ArrayRef].into_iter().chain(texts))?;
            put(evidence_slot(part), &encode(&Heading { check: found.check, file: found.file, key, values })?)?;
            put(evidence_slot(part), &columns)?;
        }
    }
    Ok(put(CAUSES, &encode(&Vec::from_iter(judge.causes.into_iter().map(Mutex::into_inner)))?)?)
}

impl Pass {
    pub(super) fn run_on(driver: &Driver, units: &Units, task: Task) -> Result<Self> {
        let (table, options) = (&units.view.relation.table, &units.view.relation.context.options);
        let sent = driver.run(Work::over(table.parts().len(), task).probing(units.program.probes())?)?;
        options.control.advance(table.rows() as usize);
        let part = |part| decode::<PartOutcomes>(&sent.get(outcomes_slot(part), 0).transpose()?.unwrap_or_default());
        let parts = (0..table.parts().len()).map(part).collect::<Result<_>>()?;
        let mut causes: Vec<Mutex<Causes>> = units.units.iter().map(|_| Mutex::default()).collect();
        for of_lane in sent.pieces(CAUSES) {
            causes.iter_mut().zip(decode::<Vec<Causes>>(&of_lane?)?).for_each(|(all, more)| all.get_mut().merge(more));
        }
        Ok(Self { parts, causes, sent_evidence: options.wants_violations.then_some(sent) })
    }
}

/// The evidence that a worker sent of one part.
pub(super) fn sent_evidence(sent: &Shelf, part: usize) -> impl Iterator<Item = Result<Violations>> {
    let mut pieces = sent.pieces(evidence_slot(part));
    std::iter::from_fn(move || Some((pieces.next()?, pieces.next()?))).map(|(heading, columns)| {
        let (Heading { check, file, key, values }, batch) = (decode(&heading?)?, piece::rows(columns)?);
        let (rows, texts) = batch.columns().split_first().ok_or_else(|| Error::rule("evidence came without rows"))?;
        let mut texts = texts.iter().map(|texts| texts.as_string_view().clone());
        let [key, values] = [key, values].map(|names| names.into_iter().zip(texts.by_ref()).collect());
        Ok(Violations { check, file, rows: rows.as_primitive().clone(), key, values, detail: texts.next() })
    })
}
