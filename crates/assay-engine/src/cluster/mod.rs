//! Judging on other machines.
//!
//! No expression travels. Each worker reads the project's transcript, opens the same files and binds the same checks,
//! so a number is enough to name a lookup or a plan. The driver (the process that was asked for the run) describes work
//! as [`Stage`]s, and a [`Cluster`] schedules them and shuffles what they send.

mod driver;
mod inbox;
mod orders;
mod parts;
mod publishing;
mod recording;
mod replica;
mod worker;

pub(crate) use driver::{Driver, Work};
pub(crate) use inbox::Failure;
pub use inbox::Inbox;
pub(crate) use orders::{Fact, Holding, PlanId, Task, Then, UnitsId, decode, encode};
pub use publishing::Selection;
pub use worker::Worker;

use crate::{Control, Error};

/// A task that runs once in each of its lanes, after the stages that send it parcels.
#[derive(Debug)]
pub struct Stage {
    /// For [`Worker::perform`].
    pub orders: Vec<u8>,
    pub lanes: u32,
    pub inputs: Vec<Stage>,
}

/// Bytes for one lane of the next stage.
pub struct Parcel {
    pub lane: u32,
    pub bytes: Vec<u8>,
}

/// Machines that run stages.
pub trait Cluster: Send + Sync {
    /// Runs a stage after its inputs, and hands over the parcels that it sends, in any order.
    fn run(
        &self,
        stage: &Stage,
        control: &Control,
        take: &mut dyn FnMut(Parcel) -> Result<(), Error>,
    ) -> Result<(), Error>;
}

/// One of the shares into which a stage's work is divided.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lane {
    pub number: usize,
    pub of: usize,
}

impl Lane {
    /// Its share of so many parts or buckets.
    pub fn share(self, count: usize) -> std::iter::StepBy<std::ops::Range<usize>> {
        (self.number..count).step_by(self.of)
    }

    pub fn has(self, slot: usize) -> bool {
        slot % self.of == self.number
    }
}
