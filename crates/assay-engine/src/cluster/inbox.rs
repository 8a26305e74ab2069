//! Parcels, and the count that shows that none was lost or doubled on the way.
//!
//! Each lane ends by telling every lane of the next stage how many pieces it sent there, or why it failed.

use foldhash::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Parcel;
use super::orders::{encode, unreadable};
use crate::error::{Error, Result};
use crate::spill::Shelf;

/// An error, and the part at which it arose. The earliest is the one that a single machine would report.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Failure(pub usize, pub Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(0, error)
    }
}

#[derive(Serialize, Deserialize)]
enum Label {
    /// The piece follows.
    Piece {
        from: usize,
        nth: u32,
        slot: usize,
    },
    End {
        from: usize,
        pieces: Result<u32, Failure>,
    },
}

/// What has come for some lanes of a stage.
#[derive(Default)]
pub struct Inbox {
    /// By lane and input.
    received: HashMap<(usize, usize), Received>,
}

#[derive(Default)]
struct Received {
    shelf: Shelf,
    /// Each as its sender and its place among that sender's.
    pieces: Vec<(usize, u32)>,
    ends: Vec<(usize, Result<u32, Failure>)>,
}

impl Inbox {
    /// Takes a parcel from one of the stage's inputs. A stage without any takes an empty one for each lane.
    pub fn add(&mut self, input: usize, parcel: &Parcel) -> Result<(), Error> {
        let received = self.received.entry((parcel.lane as usize, input)).or_default();
        if parcel.bytes.is_empty() {
            return Ok(());
        }
        match postcard::take_from_bytes(&parcel.bytes).map_err(unreadable)? {
            (Label::End { from, pieces }, _) => received.ends.push((from, pieces)),
            (Label::Piece { from, nth, slot }, piece) => {
                received.pieces.push((from, nth));
                received.shelf.put_ranked(slot, (from as u64) << 32 | u64::from(nth), piece)?;
            }
        }
        Ok(())
    }

    pub(super) fn lanes(&self) -> Vec<usize> {
        std::collections::BTreeSet::from_iter(self.received.keys().map(|&(lane, _)| lane)).into_iter().collect()
    }

    /// What an input's `senders` lanes sent to one lane, in the order of the senders.
    pub(super) fn take(&mut self, lane: usize, input: usize, senders: usize) -> Result<Shelf, Failure> {
        let Received { mut shelf, mut pieces, mut ends } = self.received.remove(&(lane, input)).unwrap_or_default();
        let incomplete = || Error::Cluster("some of the workers' results were lost or doubled on the way".into());
        ends.sort_by_key(|(from, _)| *from);
        if !ends.iter().map(|(from, _)| *from).eq(0..senders) {
            return Err(incomplete().into());
        }
        let failures = ends.iter().filter_map(|(_, pieces)| pieces.as_ref().err());
        if let Some(first) = failures.min_by_key(|Failure(part, error)| (!matches!(error, Error::Cluster(_)), *part)) {
            return Err(first.clone());
        }
        pieces.sort_unstable();
        let sent =
            ends.iter().flat_map(|(from, count)| (0..*count.as_ref().unwrap_or(&0)).map(move |nth| (*from, nth)));
        shelf.sort();
        if sent.eq(pieces) { Ok(shelf) } else { Err(incomplete().into()) }
    }
}

/// Sends one lane's pieces.
pub(super) struct Outbox<'a> {
    from: usize,
    /// By the next stage's lane.
    sent: Mutex<Vec<u32>>,
    send: &'a (dyn Fn(Parcel) -> Result<()> + Sync),
}

impl<'a> Outbox<'a> {
    pub fn new(from: usize, next_lanes: usize, send: &'a (dyn Fn(Parcel) -> Result<()> + Sync)) -> Self {
        Self { from, sent: Mutex::new(vec![0; next_lanes]), send }
    }

    pub fn put(&self, slot: usize, piece: &[u8]) -> Result<()> {
        let mut sent = self.sent.lock();
        let lane = slot % sent.len();
        let mut bytes = encode(&Label::Piece { from: self.from, nth: sent[lane], slot })?;
        bytes.extend_from_slice(piece);
        sent[lane] += 1;
        (self.send)(Parcel { lane: lane as u32, bytes })
    }

    pub fn end(self, outcome: &Result<(), Failure>) -> Result<()> {
        self.sent.into_inner().into_iter().zip(0..).try_for_each(|(count, lane)| {
            let bytes = encode(&Label::End { from: self.from, pieces: outcome.clone().map(|()| count) })?;
            (self.send)(Parcel { lane, bytes })
        })
    }
}
