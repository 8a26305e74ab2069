//! The side that does the work.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::inbox::Outbox;
use super::orders::{Orders, VERSION, unreadable};
use super::replica::Replica;
use super::{Failure, Inbox, Lane, Parcel, Task, decode};
use crate::error::{Error, Result};
use crate::options::Tuning;
use crate::spill::Put;

/// Nobody says when a run is over. One that was forgotten too soon is just bound again.
const IDLE: Duration = Duration::from_secs(60);
const MOST_IDLE_RUNS: usize = 4;

/// Performs stages, and keeps the runs that they belong to.
pub struct Worker {
    tuning: Tuning,
    runs: Mutex<HashMap<u64, Run>>,
}

struct Run {
    replica: Arc<OnceLock<Result<Replica>>>,
    last_used: Instant,
}

impl Worker {
    pub fn new(tuning: Tuning) -> Self {
        Self { tuning, runs: Mutex::default() }
    }

    /// Does a stage's task in each lane for which `inbox` has parcels. It says what that was, if there was any.
    pub fn perform(
        &self,
        orders: &[u8],
        mut inbox: Inbox,
        send: &(dyn Fn(Parcel) -> Result<(), Error> + Sync),
    ) -> Result<Option<&'static str>, Error> {
        let (version, orders): (&str, _) = postcard::take_from_bytes(orders).map_err(unreadable)?;
        if version != VERSION {
            return Err(Error::Cluster(format!("a worker has Assay {VERSION}, and the run has {version}")));
        }
        let (orders, lanes): (Orders, _) = (postcard::from_bytes(orders).map_err(unreadable)?, inbox.lanes());
        for &number in &lanes {
            let (lane, outbox) = (Lane { number, of: orders.lanes }, Outbox::new(number, orders.next_lanes, send));
            let outcome = self.lane(&orders, lane, &mut inbox, &|slot, piece| outbox.put(slot, piece));
            outbox.end(&outcome)?;
        }
        Ok((!lanes.is_empty()).then_some(match orders.task {
            Task::Weigh { .. } => "weighed a lookup",
            Task::ScatterRows { .. } | Task::ScatterKeys { .. } => "scattered keys",
            Task::Meet { .. } | Task::FindRepeats { .. } => "matched keys",
            Task::StartPlan(_) => "started a plan",
            Task::FinishPlan(..) => "finished a plan",
            Task::Judge { .. } => "judged rows",
            Task::WriteRows(_) => "wrote rows",
            Task::WriteRecords(_) => "wrote violations",
        }))
    }

    fn lane(&self, orders: &Orders, lane: Lane, inbox: &mut Inbox, put: &Put) -> Result<(), Failure> {
        let replica = self.run(orders.seed);
        let bind = || Replica::new(decode(orders.briefing)?, orders.seed, self.tuning);
        let replica = replica.get_or_init(|| self.tuning.on_threads(bind));
        let replica = replica.as_ref().map_err(Error::clone)?;
        replica.learn(&orders.facts)?;
        let (mut inputs, mut deliveries) = (Vec::new(), Vec::new());
        for (place, input) in orders.inputs.iter().enumerate() {
            match (inbox.take(lane.number, place, input.lanes), input.probe) {
                (Err(failure @ Failure(_, Error::Cluster(_))), _) => return Err(failure),
                (shelf, None) => inputs.push(shelf?),
                // A probe's failure is the error of just those checks that use it.
                (shelf, Some(probe)) => deliveries.push(replica.probe(probe)?.deliver(lane, shelf.map_err(|it| it.1))),
            }
        }
        let outcome = replica.threads.install(|| replica.perform(&orders.task, lane, inputs, put));
        self.run(orders.seed);
        outcome
    }

    /// Counts as a use of it.
    fn run(&self, seed: u64) -> Arc<OnceLock<Result<Replica>>> {
        let mut runs = self.runs.lock();
        let run = runs.entry(seed).or_insert_with(|| Run { replica: Arc::default(), last_used: Instant::now() });
        run.last_used = Instant::now();
        run.replica.clone()
    }

    /// Lets go of the runs that seem to be over. Call it every few seconds.
    pub fn tidy(&self) {
        let mut runs = self.runs.lock();
        let idle = runs.iter().filter(|(_, run)| Arc::strong_count(&run.replica) == 1);
        let mut idle: Vec<_> = idle.map(|(&seed, run)| (run.last_used.elapsed(), seed)).collect();
        idle.sort_unstable();
        let over = idle.iter().enumerate().filter(|&(rank, (age, _))| rank >= MOST_IDLE_RUNS || *age > IDLE);
        for run in over.filter_map(|(_, (_, seed))| runs.remove(seed)) {
            // Its expressions are dropped by recursion, which needs the stacks of such threads.
            self.tuning.on_threads(|| drop(run));
        }
    }
}
