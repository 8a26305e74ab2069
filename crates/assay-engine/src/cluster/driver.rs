//! The side that asks for work.

use std::sync::{Arc, OnceLock};

use assay_io::Table;
use assay_model::{Project, Service, SourceSpec};
use parking_lot::Mutex;

use super::orders::{Briefing, Input, Orders, PinnedSource, VERSION, digest};
use super::{Cluster, Fact, Inbox, Stage, Task, encode};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::lookup::Probe;
use crate::options::Control;
use crate::spill::Shelf;
use crate::table::Catalog;

/// Every lane writes to every lane of the next stage, so they grow in number far more slowly than the parts do.
const USUAL_LANES: usize = 32;
const MOST_LANES: usize = 512;
const PARTS_PER_LANE: usize = 64;

pub(crate) struct Driver {
    cluster: Arc<dyn Cluster>,
    control: Arc<Control>,
    seed: u64,
    briefing: Result<Vec<u8>>,
    facts: Mutex<Vec<Vec<u8>>>,
    /// Once the cluster itself has failed, so does every table that is left: no check alone is to blame.
    failure: OnceLock<Error>,
}

/// A task, with the work whose results it takes.
pub(crate) struct Work {
    task: Task,
    lanes: usize,
    /// Each with the probe whose partners it gives, if it does.
    inputs: Vec<(Option<usize>, Work)>,
}

impl Work {
    /// A task that is shared out over so many parts or buckets.
    pub fn over(count: usize, task: Task) -> Self {
        let lanes = (count / PARTS_PER_LANE).clamp(USUAL_LANES, MOST_LANES).min(count).max(1);
        Self { task, lanes, inputs: Vec::new() }
    }

    pub fn taking(mut self, input: Self) -> Self {
        self.inputs.push((None, input));
        self
    }

    /// Adds the shuffles that these probes need.
    pub fn probing<'a>(mut self, probes: impl IntoIterator<Item = &'a Arc<Probe>>) -> Result<Self> {
        for probe in probes {
            if probe.is_by_part() && !self.inputs.iter().any(|(known, _)| *known == Some(probe.id)) {
                self.inputs.push((Some(probe.id), probe.shuffle()?));
            }
        }
        Ok(self)
    }
}

/// Whether a worker that opens the source finds the same rows in the same order.
fn is_repeatable(source: &SourceSpec, table: Option<&Table>) -> bool {
    let is_database = source.access.driver.is_some() || Service::of(&source.location).is_some_and(Service::is_database);
    let is_file = |table: &Table| table.files().iter().all(|file| file.modified.is_some());
    let is_stream = source.location == "-" || table.is_some_and(|it| it.delta_version().is_none() && !is_file(it));
    !is_database && !is_stream && source.given.is_none()
}

impl Driver {
    /// The error names a table that workers can't read.
    pub fn new(
        cluster: &Arc<dyn Cluster>,
        project: &Project,
        context: &Context,
        catalog: &Catalog,
        probes: usize,
    ) -> Result<Self, String> {
        let mut sources = Vec::new();
        for (name, relation) in catalog.relations() {
            let (source, table) = (&project.tables[name].source, relation.as_ref().ok().map(|it| &*it.table));
            if !is_repeatable(source, table) {
                return Err(name.clone());
            }
            sources.push(PinnedSource {
                table: name.clone(),
                root: std::path::absolute(&source.root).unwrap_or_else(|_| source.root.clone()),
                delta_version: table.and_then(Table::delta_version).map(|version| version as i64),
                digest: table.map(digest),
            });
        }
        let options = &context.options;
        let briefing = Briefing {
            project: project.transcript.clone(),
            sources,
            tables: options.tables.clone(),
            checks: options.checks.clone(),
            now: options.now,
            plan: options.plan,
            sample: options.sample,
            whole_rows: options.whole_rows,
            has_history: options.history.is_some(),
            probes,
        };
        Ok(Self {
            cluster: cluster.clone(),
            control: options.control.clone(),
            seed: context.seed,
            briefing: encode(&briefing),
            facts: Mutex::default(),
            failure: OnceLock::new(),
        })
    }

    /// Tells all later work.
    pub fn announce(&self, fact: &Fact) {
        match encode(fact) {
            Ok(fact) => self.facts.lock().push(fact),
            Err(error) => drop(self.failure.set(error)),
        }
    }

    /// The pieces that the work sends.
    pub fn run(&self, work: Work) -> Result<Shelf> {
        self.control.proceed()?;
        self.failure.get().map_or(Ok(()), |failure| Err(failure.clone()))?;
        let (senders, mut inbox) = (work.lanes, Inbox::default());
        let stage = match work.task {
            // A worker that has forgotten the run would build its lookups again, only to copy rows.
            Task::WriteRows(_) => self.stage(work, 1, &[]),
            _ => self.stage(work, 1, &self.facts.lock()),
        };
        let ran = stage.and_then(|stage| self.cluster.run(&stage, &self.control, &mut |parcel| inbox.add(0, &parcel)));
        match ran.and_then(|()| inbox.take(0, 0, senders).map_err(|failure| failure.1)) {
            Err(Error::Cluster(cause)) => Err(self.failure.get_or_init(|| Error::Io(cause)).clone()),
            result => result,
        }
    }

    fn stage(&self, Work { task, lanes, inputs }: Work, next_lanes: usize, facts: &[Vec<u8>]) -> Result<Stage> {
        let orders = Orders {
            seed: self.seed,
            briefing: self.briefing.as_ref().map_err(Error::clone)?,
            facts: facts.iter().map(Vec::as_slice).collect(),
            task,
            lanes,
            next_lanes,
            inputs: inputs.iter().map(|(probe, work)| Input { lanes: work.lanes, probe: *probe }).collect(),
        };
        let inputs = inputs.into_iter().map(|(_, work)| self.stage(work, lanes, facts)).collect::<Result<_>>()?;
        Ok(Stage { orders: encode(&(VERSION, orders))?, lanes: lanes as u32, inputs })
    }
}
