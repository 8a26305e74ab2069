//! The pass on a cluster: workers judge parts, and the driver gathers their outcomes.

use parking_lot::Mutex;

use super::pass::{Judge, PartOutcomes, Pass};
use super::units::Units;
use super::why::Causes;
use crate::cluster::{Driver, Failure, Lane, Task, Work, decode, encode};
use crate::error::Result;
use crate::spill::Put;

/// The slots that a lane fills: its causes, and then each part's outcomes.
const CAUSES: usize = 0;
const FIRST_PART: usize = 1;

pub(crate) fn judge_lane(units: &Units, broken: &[usize], lane: Lane, put: &Put) -> Result<(), Failure> {
    let judge = Judge::new(units, broken);
    for part in lane.share(units.view.relation.table.parts().len()) {
        let outcomes = judge.part(part).map_err(|error| Failure(part, error))?;
        put(FIRST_PART + part, &encode(&outcomes)?)?;
    }
    Ok(put(CAUSES, &encode(&Vec::from_iter(judge.causes.into_iter().map(Mutex::into_inner)))?)?)
}

impl Pass {
    pub(super) fn run_on(driver: &Driver, units: &Units, task: Task) -> Result<Self> {
        let (table, options) = (&units.view.relation.table, &units.view.relation.context.options);
        let sent = driver.run(Work::over(table.parts().len(), task).probing(units.program.probes())?)?;
        options.control.advance(table.rows() as usize);
        let part = |part| decode::<PartOutcomes>(&sent.get(FIRST_PART + part, 0).transpose()?.unwrap_or_default());
        let parts = (0..table.parts().len()).map(part).collect::<Result<_>>()?;
        let mut causes: Vec<Mutex<Causes>> = units.units.iter().map(|_| Mutex::default()).collect();
        for of_lane in sent.pieces(CAUSES) {
            causes.iter_mut().zip(decode::<Vec<Causes>>(&of_lane?)?).for_each(|(all, more)| all.get_mut().merge(more));
        }
        Ok(Self { parts, causes })
    }
}
