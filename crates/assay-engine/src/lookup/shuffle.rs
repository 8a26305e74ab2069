//! Lookups on a cluster. Each worker holds the whole of a small one, and a large one is met through a shuffle.

use std::sync::Arc;

use arrow::compute::concat_batches;
use serde::{Deserialize, Serialize};

use super::bucket::Bucket;
use super::build::{Attempt, Built, Finder};
use super::scatter::Scatter;
use super::slab::put_by_part;
use super::{Lookup, Probe, Source};
use crate::cluster::{Driver, Fact, Failure, Holding, Lane, PlanId, Task, Then, Work, decode, encode};
use crate::error::{Error, Result};
use crate::spill::{Budget, Put, Shelf, piece};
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

#[derive(Serialize, Deserialize)]
struct Weight {
    bytes: usize,
    /// `None` if it is too large to hold.
    has_unique_keys: Option<bool>,
}

/// The partners of one lane's parts.
#[derive(Debug)]
pub(crate) struct Delivery {
    pub(super) lane: Lane,
    pub(super) partners: Result<Shelf>,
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
            Source::PerRow { .. } => (Holding::Shuffled, 0),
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

    /// On a worker.
    pub(crate) fn build_as_told(&self, holding: Result<Holding>) {
        // The driver has found room for it.
        let room = Budget::new(usize::MAX).room();
        let built = holding.and_then(|holding| match holding {
            Holding::Read => match self.try_to_hold(&self.scan()?, room)? {
                Attempt::Held(built, _) => Ok(*built),
                Attempt::TooLarge(_) => Err(Error::Memory),
            },
            Holding::Given(pieces) => {
                let batches = pieces.into_iter().map(|piece| piece::rows(Ok(piece))).collect::<Result<Vec<_>>>()?;
                let first =
                    batches.first().ok_or_else(|| Error::Cluster("a lookup came without its columns".into()))?;
                self.hold_rows(&concat_batches(first.schema_ref(), &batches)?, room)
            }
            Holding::Shuffled => {
                Ok(Built::new(Finder::Elsewhere(Elsewhere { buckets: Some(0), ..Elsewhere::default() })))
            }
        });
        drop(self.built.set(built));
    }

    pub(crate) fn weigh(&self, most_bytes: usize, put: &Put) -> Result<()> {
        let weight = match self.try_to_hold(&self.scan()?, Budget::new(most_bytes).room())? {
            Attempt::Held(built, bytes) => {
                let is_unique = matches!(&built.finder, Finder::Index(index) if index.is_unique());
                Weight { bytes, has_unique_keys: Some(is_unique) }
            }
            Attempt::TooLarge(bytes) => Weight { bytes, has_unique_keys: None },
        };
        put(0, &encode(&weight)?)
    }

    pub(crate) fn scatter_rows(&self, lane: Lane, buckets: usize, put: &Put) -> Result<(), Failure> {
        self.scatter_lane(&self.rows_to_scatter(&self.scan()?), lane, buckets, put)
    }

    fn scatter_lane(&self, scan: &Scan, lane: Lane, buckets: usize, put: &Put) -> Result<(), Failure> {
        let selection = scan.view.select(&scan.outputs)?;
        lane.share(scan.view.relation.table.parts().len()).try_for_each(|part| {
            Scatter::new(self, buckets, put).part(&selection, part).map_err(|error| Failure(part, error))
        })
    }

    /// Sends its plan's rows where they are wanted.
    pub(crate) fn send_on(&self, rows: &Shelf, then: Then, put: &Put) -> Result<()> {
        let mut batches = rows.pieces(0).map(piece::rows);
        match (then, &self.source) {
            (Then::ToParts, Source::PerRow { view, .. }) => {
                batches.try_for_each(|batch| put_by_part(&view.relation.table, batch?.columns(), put))
            }
            (Then::ToBuckets(buckets), _) => {
                let mut scatter = Scatter::new(self, buckets, put);
                batches.try_for_each(|batch| scatter.add(batch?.columns(), None))?;
                scatter.flush()
            }
            _ => rows.pieces(0).try_for_each(|piece| put(0, &piece?)),
        }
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

    fn is_own_lookup(&self) -> bool {
        self.lookup.is_scanned() && matches!(self.lookup.source, Source::Duplicates { .. })
    }

    pub(crate) fn scatter_keys(&self, lane: Lane, buckets: usize, put: &Put) -> Result<(), Failure> {
        self.lookup.scatter_lane(&self.scan(), lane, buckets, put)
    }

    /// The first input has the lookup's rows, and the last has the probe's keys.
    pub(crate) fn meet_lane(
        &self,
        inputs: &[Shelf],
        mut buckets: impl Iterator<Item = usize>,
        put: &Put,
    ) -> Result<()> {
        let (theirs, ours) = inputs.first().zip(inputs.last()).ok_or_else(|| Error::rule("no keys came to meet"))?;
        buckets.try_for_each(|number| {
            let bucket = Bucket::read(theirs, number, self.lookup.types().len())?;
            bucket.meet(ours, number, self.is_own_lookup(), &self.from.relation.table, put)
        })
    }

    /// The lane's parts find these partners for as long as the result is kept.
    pub(crate) fn deliver(&self, lane: Lane, partners: Result<Shelf>) -> Arc<Delivery> {
        let (delivery, mut deliveries) = (Arc::new(Delivery { lane, partners }), self.deliveries.lock());
        deliveries.retain(|delivery| delivery.strong_count() > 0);
        deliveries.push(Arc::downgrade(&delivery));
        delivery
    }
}

/// Sends an empty piece if a key repeats in one of these buckets.
pub(crate) fn find_repeats(inputs: &[Shelf], buckets: impl Iterator<Item = usize>, put: &Put) -> Result<()> {
    let rows = inputs.first().ok_or_else(|| Error::rule("no keys came to be compared"))?;
    for bucket in buckets {
        if !Bucket::read(rows, bucket, 0)?.has_unique_keys() {
            return put(0, &[]);
        }
    }
    Ok(())
}
