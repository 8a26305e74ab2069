//! A worker's share of a lookup's building and shuffling.

use std::sync::Arc;

use arrow::compute::concat_batches;

use super::bucket::Bucket;
use super::build::{Attempt, Built, Finder};
use super::scatter::Scatter;
use super::shuffle::{Elsewhere, Weight};
use super::slab::put_by_part;
use super::{Lookup, Probe, Source};
use crate::cluster::{Failure, Holding, Lane, Then, encode};
use crate::error::{Error, Result};
use crate::spill::{Budget, Put, Shelf, piece};
use crate::table::Scan;

/// The partners of one lane's parts.
#[derive(Debug)]
pub(crate) struct Delivery {
    pub(super) lane: Lane,
    pub(super) partners: Result<Shelf>,
}

impl Lookup {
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
            Holding::Shuffled => Ok(Built::new(Finder::Elsewhere(Elsewhere::shuffled()))),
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
