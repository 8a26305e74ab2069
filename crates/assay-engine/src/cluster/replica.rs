//! A worker's copy of a run: the same tables and bound checks as the driver's.

use std::sync::Arc;

use assay_model::Project;
use parking_lot::Mutex;
use rayon::ThreadPool;

use super::orders::{Briefing, PinnedSource, digest};
use super::{Fact, Failure, Lane, PlanId, Task, UnitsId, decode};
use crate::bind::{BoundTable, Figures};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::judge::{Units, judge_lane};
use crate::lookup::{Executor, Figure, FigureId, Lookup, Probe, find_repeats};
use crate::options::{History, Options, Tuning};
use crate::run::{Bound, bind, jobs};
use crate::spill::{Put, Shelf, piece};
use crate::table::Catalog;

pub(super) struct Replica {
    pub threads: ThreadPool,
    project: Project,
    context: Arc<Context>,
    catalog: Catalog,
    probes: Vec<Arc<Probe>>,
    figures: Vec<Figures>,
    tables: Vec<Mutex<TableState>>,
    executor: Executor,
    facts_known: Mutex<usize>,
}

struct TableState {
    bound: Option<BoundTable>,
    /// What is made of that by the first lane to judge the table.
    units: Result<Arc<Units>>,
}

/// Binding asks only whether there is a history. It is the driver that reads it.
struct DriversHistory;

impl History for DriversHistory {
    fn last(&self, _: &str, _: &str, _: usize) -> Result<Vec<f64>, String> {
        Err("a worker has no history".into())
    }
}

fn unlike_driver() -> Error {
    Error::Cluster("a worker binds the checks differently; every machine needs the same build of Assay".into())
}

fn verify(source: &PinnedSource, catalog: &Catalog) -> Result<()> {
    let found = catalog.get(&source.table).map(|relation| digest(&relation.table));
    if found.as_ref().ok() == source.digest.as_ref() {
        return Ok(());
    }
    let cause =
        found.map_or_else(|error| error.to_string(), |_| "its files are not those that the run began with".into());
    Err(Error::Cluster(format!(
        "a worker can't read table `{}`: {cause}. Every worker needs the same files at the same paths",
        source.table
    )))
}

impl Replica {
    pub fn new(briefing: Briefing, seed: u64, tuning: Tuning) -> Result<Self> {
        let Briefing { project, sources, tables, checks, now, plan, sample, whole_rows, .. } = briefing;
        // Any worker may be asked for a part's evidence, so none keeps it.
        let tuning = Tuning { evidence_bytes: 0, ..tuning };
        let history = briefing.has_history.then(|| Arc::new(DriversHistory) as _);
        let options = Options { tables, checks, now, plan, sample, whole_rows, history, tuning, ..Options::default() };
        let context = Arc::new(Context::for_worker(&options, seed));
        let threads = tuning.threads().map_err(|error| Error::Cluster(format!("cannot start threads: {error}")))?;

        let mut project = project.replay().map_err(|_| unlike_driver())?;
        for pinned in &sources {
            let source = &mut project.tables.get_mut(&pinned.table).ok_or_else(unlike_driver)?.source;
            source.root.clone_from(&pinned.root);
            source.access.version = pinned.delta_version.or(source.access.version);
        }
        let Bound { tables, catalog, probes } = bind(&project, &context);
        sources.iter().try_for_each(|source| verify(source, &catalog))?;
        if probes.len() != briefing.probes {
            return Err(unlike_driver());
        }
        let figures = tables.iter().flat_map(|(_, bound)| bound).map(|bound| bound.figures.clone()).collect();
        let state =
            |(_, bound): (_, Result<_>)| Mutex::new(TableState { bound: bound.ok(), units: Err(unlike_driver()) });
        let (tables, executor) = (tables.into_iter().map(state).collect(), Executor::new(&context));
        Ok(Self { threads, project, context, catalog, probes, figures, tables, executor, facts_known: Mutex::new(0) })
    }

    /// Takes in the facts that are new to it. Call it from outside its threads, which must never wait for its lock.
    pub fn learn(&self, facts: &[&[u8]]) -> Result<()> {
        let mut known = self.facts_known.lock();
        while let Some(fact) = facts.get(*known) {
            self.threads.install(|| self.learn_one(decode(fact)?))?;
            *known += 1;
        }
        Ok(())
    }

    fn learn_one(&self, fact: Fact) -> Result<()> {
        match fact {
            Fact::Lookup(id, holding) => self.lookup(id)?.build_as_told(holding),
            Fact::Figure(id, rows) => self.figure(id)?.settle(piece::rows(rows)),
            Fact::Accepted(table, rows) => self
                .catalog
                .get(&table)
                .into_iter()
                .for_each(|table| drop(table.accepted.set(rows.clone().map(Arc::new)))),
        }
        Ok(())
    }

    pub fn probe(&self, id: usize) -> Result<&Probe> {
        self.probes.get(id).map(Arc::as_ref).ok_or_else(unlike_driver)
    }

    fn lookup(&self, id: usize) -> Result<&Lookup> {
        self.probes.iter().map(|probe| &*probe.lookup).find(|lookup| lookup.id == id).ok_or_else(unlike_driver)
    }

    fn figure(&self, id: FigureId) -> Result<Arc<Figure>> {
        self.figures.iter().find_map(|figures| figures.find(id)).ok_or_else(unlike_driver)
    }

    fn plan(&self, id: PlanId) -> Result<datafusion::logical_expr::LogicalPlan> {
        match id {
            PlanId::Lookup(id) => self.executor.optimize(&self.lookup(id)?.logical_plan()?),
            PlanId::Figure(id) => self.executor.optimize(&self.figure(id)?.plan),
        }
    }

    fn units(&self, &UnitsId { table, ref fallbacks }: &UnitsId) -> Result<Arc<Units>> {
        let mut state = self.tables.get(table).ok_or_else(unlike_driver)?.lock();
        if let Some(mut bound) = state.bound.take() {
            let mut fallbacks = fallbacks.iter();
            bound.settle(&mut |_| fallbacks.next() == Some(&true));
            state.units = Units::compile(&jobs(&self.project, &self.context.options)[table], bound).map(Arc::new);
        }
        state.units.clone()
    }

    /// `inputs` are those that the task reads itself.
    pub fn perform(&self, task: &Task, lane: Lane, mut inputs: Vec<Shelf>, put: &Put) -> Result<(), Failure> {
        match *task {
            Task::Weigh { lookup, most_bytes } => self.lookup(lookup)?.weigh(most_bytes, put)?,
            Task::ScatterRows { lookup, buckets } => self.lookup(lookup)?.scatter_rows(lane, buckets, put)?,
            Task::ScatterKeys { probe, buckets } => self.probe(probe)?.scatter_keys(lane, buckets, put)?,
            Task::Meet { probe, buckets } => self.probe(probe)?.meet_lane(&inputs, lane.share(buckets), put)?,
            Task::FindRepeats { buckets } => find_repeats(&inputs, lane.share(buckets), put)?,
            Task::StartPlan(id) => self.executor.start(&self.plan(id)?, lane, put)?,
            Task::FinishPlan(id, then) => {
                let rows = self.executor.finish(&self.plan(id)?, inputs.pop().ok_or_else(unlike_driver)?)?;
                match id {
                    PlanId::Lookup(id) => self.lookup(id)?.send_on(&rows, then, put)?,
                    PlanId::Figure(_) => rows.pieces(0).try_for_each(|piece| put(0, &piece?))?,
                }
            }
            Task::Judge { ref units, ref broken } => judge_lane(&*self.units(units)?, broken, lane, put)?,
            Task::WriteRows(ref request) => request.perform(&self.catalog.get(&request.table)?.table, lane, put)?,
            Task::WriteRecords(ref request) => request.perform(&*self.units(&request.units)?, lane, put)?,
        }
        Ok(())
    }
}
