//! Where a cluster's driver puts lookups. Each worker holds the whole of a small one, and a large one is met through a
//! shuffle.

use serde::{Deserialize, Serialize};

use super::build::{Built, Finder};
use super::{Lookup, Probe, Source};
use crate::cluster::{Driver, Fact, Holding, PlanId, Task, Then, Work, decode};
use crate::error::{Error, Result};
use crate::spill::Shelf;
use crate::table::Scan;

/// Past this, it is quicker to shuffle a lookup than for every worker to build it.
const MOST_HELD_BYTES: usize = 256 << 20;
/// A plan's rows up to this size travel with every task.
const MOST_GIVEN_BYTES: usize = 1 << 20;
/// Each part sends a piece to each bucket, so buckets grow in size once there are many.
const BUCKET_BYTES: [usize; 2] = [32 << 20, 512 << 20];
const MOST_SMALL_BUCKETS: usize = 256;
/// A guess, for a lookup that can't be weighed without a shuffle of its own.
const BYTES_PER_VALUE: usize = 96;

/// What the driver knows of a lookup.
#[derive(Default)]
pub(super) struct Elsewhere {
    /// `None` if each worker holds it.
    pub buckets: Option<usize>,
    has_unique_keys: Option<bool>,
    scans: Vec<Scan>,
}

impl Elsewhere {
    /// All that a worker needs to know of one that it doesn't hold.
    pub fn shuffled() -> Self {
        Self { buckets: Some(0), ..Self::default() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Weight {
    pub bytes: usize,
    /// `None` if it is too large to hold.
    pub has_unique_keys: Option<bool>,
}

fn buckets_for(bytes: usize) -> usize {
    let [small, large] = BUCKET_BYTES.map(|size| bytes / size);
    small.min(MOST_SMALL_BUCKETS).max(large).clamp(2, super::MOST_BUCKETS)
}

/// A task that reads these scans' parts.
fn reading(scans: &[Scan], task: Task) -> Result<Work> {
    let parts = scans.iter().map(|scan| scan.view.relation.table.parts().len()).max().unwrap_or(0);
    scans.iter().try_fold(Work::over(parts, task), |work, scan| work.probing(scan.view.select(&scan.outputs)?.probes()))
}

/// A plan with these scans.
pub(super) fn planning(plan: PlanId, scans: &[Scan], then: Then) -> Result<Work> {
    Ok(Work::over(1, Task::FinishPlan(plan, then)).taking(reading(scans, Task::StartPlan(plan))?))
}

impl Lookup {
    /// On the driver: decides how the workers come by it, and tells them.
    pub(super) fn place(&self, driver: &Driver, scans: Result<Vec<Scan>>) -> Result<Built> {
        let (holding, built) = match scans.and_then(|scans| self.choose_holding(driver, scans)) {
            Ok((holding, built)) => (Ok(holding), Ok(built)),
            Err(error) => (Err(error.clone()), Err(error)),
        };
        driver.announce(&Fact::Lookup(self.id, holding));
        built
    }

    fn choose_holding(&self, driver: &Driver, scans: Vec<Scan>) -> Result<(Holding, Built)> {
        let (mut room, mut rows, mut has_unique_keys) = (self.context.lookup_memory.room(), Shelf::default(), None);
        let (holding, bytes) = match &self.source {
            // Scans that don't compile are this lookup's error, and must not come up later as the pass's.
            Source::PerRow { .. } => {
                reading(&scans, Task::StartPlan(PlanId::Lookup(self.id))).map(|_| (Holding::Shuffled, 0))?
            }
            _ if self.is_scanned() => {
                let weight = self.weight(driver, &scans[0])?;
                has_unique_keys = weight.has_unique_keys;
                let is_held = has_unique_keys.is_some() && room.resize(weight.bytes);
                (if is_held { Holding::Read } else { Holding::Shuffled }, weight.bytes)
            }
            _ => {
                rows = driver.run(planning(PlanId::Lookup(self.id), &scans, Then::Return)?)?;
                match self.context.is_tuned() && rows.bytes() <= MOST_GIVEN_BYTES {
                    true => (Holding::Given(rows.pieces(0).collect::<Result<_>>()?), 0),
                    false => (Holding::Shuffled, 3 * rows.bytes()),
                }
            }
        };
        let buckets = matches!(holding, Holding::Shuffled).then(|| buckets_for(bytes));
        let finder = Finder::Elsewhere(Elsewhere { buckets, has_unique_keys, scans });
        Ok((holding, Built { overflow: rows, _room: Some(room), ..Built::new(finder) }))
    }

    fn weight(&self, driver: &Driver, scan: &Scan) -> Result<Weight> {
        if scan.view.select(&scan.outputs)?.probes().any(|probe| probe.is_by_part()) {
            let bytes = scan.view.relation.table.rows() as usize * scan.outputs.len() * BYTES_PER_VALUE;
            return Ok(Weight { bytes, has_unique_keys: None });
        }
        let most_bytes = self.context.options.tuning.lookup_bytes.min(MOST_HELD_BYTES);
        let answer = driver.run(Work::over(1, Task::Weigh { lookup: self.id, most_bytes }))?;
        decode(&answer.get(0, 0).transpose()?.unwrap_or_default())
    }

    fn rows_to_buckets(&self, known: &Elsewhere, buckets: usize) -> Result<Work> {
        match self.is_scanned() {
            true => reading(&known.scans, Task::ScatterRows { lookup: self.id, buckets }),
            false => planning(PlanId::Lookup(self.id), &known.scans, Then::ToBuckets(buckets)),
        }
    }

    /// False if that can't be found out.
    pub(super) fn has_unique_keys_elsewhere(&self, known: &Elsewhere) -> bool {
        let ask = || {
            let (driver, buckets) = (self.context.driver()?, known.buckets.filter(|_| self.is_scanned())?);
            let rows = self.rows_to_buckets(known, buckets).ok()?;
            let repeats = driver.run(Work::over(buckets, Task::FindRepeats { buckets }).taking(rows)).ok()?;
            Some(repeats.get(0, 0).is_none())
        };
        known.has_unique_keys.or_else(ask).unwrap_or(false)
    }
}

impl Probe {
    /// On the driver: the work that sends each part its partners.
    pub(crate) fn shuffle(&self) -> Result<Work> {
        let lookup = &self.lookup;
        let Finder::Elsewhere(known @ Elsewhere { buckets: Some(buckets), .. }) = &lookup.built()?.finder else {
            return Err(Error::rule("a lookup was shuffled before it was placed"));
        };
        if let Source::PerRow { .. } = lookup.source {
            return planning(PlanId::Lookup(lookup.id), &known.scans, Then::ToParts);
        }
        let (probe, buckets) = (self.id, *buckets);
        let meet = Work::over(buckets, Task::Meet { probe, buckets }).taking(lookup.rows_to_buckets(known, buckets)?);
        match self.is_own_lookup() {
            true => Ok(meet),
            false => Ok(meet.taking(reading(&[self.scan()], Task::ScatterKeys { probe, buckets })?)),
        }
    }

    pub(super) fn is_own_lookup(&self) -> bool {
        self.lookup.is_scanned() && matches!(self.lookup.source, Source::Duplicates { .. })
    }
}
