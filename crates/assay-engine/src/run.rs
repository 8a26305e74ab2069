//! One run over a project: which tables, in which order, through which stages.

use std::sync::Arc;

use assay_model::{Body, Builtin, Check, Project, ReferenceRows, Table};
use indexmap::IndexSet;

use crate::bind::{BoundTable, Job, Shared};
use crate::cluster::{Driver, Fact};
use crate::context::Context;
use crate::error::{Cancelled, Error, Result};
use crate::explain::describe;
use crate::judge::{Judged, judge_table};
use crate::lookup::{Executor, Probe};
use crate::options::Options;
use crate::table::{Catalog, Needs};

/// Judges the monitored tables that `options` selects, and gives them in the project's order.
pub fn judge(project: &Project, options: &Options) -> Result<Vec<Judged>, Cancelled> {
    let judged = options.tuning.on_threads(|| judge_all(project, &Arc::new(Context::new(options))));
    if options.control.is_cancelled() { Err(Cancelled) } else { Ok(judged) }
}

fn judge_all(project: &Project, context: &Arc<Context>) -> Vec<Judged> {
    let (Bound { tables, catalog, probes }, options) = (bind(project, context), &context.options);
    let driver = options.cluster.as_ref().map(|cluster| Driver::new(cluster, project, context, &catalog, probes.len()));
    let unshared = driver.and_then(|driver| driver.map(|driver| drop(context.driver.set(driver))).err());
    // Each lookup is now freed with the last check that uses it.
    drop(probes);
    let rows = tables.iter().flat_map(|(_, bound)| bound).map(|bound| bound.view.relation.table.rows());
    options.control.expect_rows(rows.sum());

    let (executor, mut judged) = (Executor::new(context), Vec::new());
    for (number, (job, bound)) in tables.into_iter().enumerate() {
        let references = bound.as_ref().map(|bound| bound.references.clone()).unwrap_or_default();
        let mut result = bound.and_then(|bound| judge_table(number, &job, bound, &executor));
        if let (true, Ok(relation)) = (job.is_awaited, catalog.get(&job.table.name)) {
            let accepted = result.as_ref().map(|(_, rows)| rows.accepted()).map_err(Error::clone);
            if let Some(driver) = context.driver() {
                driver.announce(&Fact::Accepted(job.table.name.clone(), accepted.clone()));
            }
            drop(relation.accepted.set(accepted.map(Arc::new)));
        }
        if let (Ok((report, _)), Some(table)) = (&mut result, &unshared) {
            report
                .hints
                .push(format!("the cluster was not used, as workers can't read the same rows of {table} again"));
        }
        judged.extend(job.is_reported.then_some((job, result, references)));
    }
    judged.sort_by_key(|(job, ..)| project.tables.get_index_of(&job.table.name));
    judged.into_iter().map(|(job, result, references)| Judged::new(&job, result, &references, &catalog)).collect()
}

/// Describes how the tables would be judged.
pub fn explain(project: &Project, options: &Options) -> Result<String, Cancelled> {
    let text = options.tuning.on_threads(|| {
        let Bound { tables, .. } = bind(project, &Arc::new(Context::new(options)));
        tables.iter().map(|(job, bound)| describe(job, bound)).collect::<Vec<_>>().join("\n")
    });
    if options.control.is_cancelled() { Err(Cancelled) } else { Ok(text) }
}

/// A run's tables, in the order in which they are judged.
pub(crate) struct Bound<'a> {
    pub tables: Vec<(Job<'a>, Result<BoundTable>)>,
    pub catalog: Catalog,
    pub probes: Vec<Arc<Probe>>,
}

pub(crate) fn bind<'a>(project: &'a Project, context: &Arc<Context>) -> Bound<'a> {
    let jobs = jobs(project, &context.options);
    let mut needs = Needs::new(project, context);
    for job in &jobs {
        job.reads(&mut needs);
        if context.options.whole_rows && job.is_reported {
            needs.all_columns();
        }
    }
    let catalog = needs.load(context);
    // Every table is bound before any lookup is built, as a shared one must carry what all its users fetch.
    let shared = Shared::new(context, &catalog);
    let bound: Vec<_> = jobs.iter().map(|job| job.bind(project, &shared)).collect();
    let probes = shared.into_probes();
    Bound { tables: jobs.into_iter().zip(bound).collect(), catalog, probes }
}

/// The selected tables, each after those whose accepted rows it needs.
pub(crate) fn jobs<'a>(project: &'a Project, options: &Options) -> Vec<Job<'a>> {
    let is_chosen = |chosen: &[String], name: &String| chosen.is_empty() || chosen.contains(name);
    let selected =
        project.tables.values().filter(|table| table.is_monitored() && is_chosen(&options.tables, &table.name));
    let selected = selected.map(|table| Job {
        table,
        checks: table.checks.iter().filter(|check| is_chosen(&options.checks, &check.name)).collect(),
        analyzers: if options.checks.is_empty() { &table.analyzers } else { &[] },
        sample: options.sample,
        is_reported: true,
        is_awaited: false,
    });
    let mut selected: Vec<_> = selected.filter(|job| options.checks.is_empty() || !job.checks.is_empty()).collect();

    let mut awaited = IndexSet::new();
    selected.iter().for_each(|job| gather_awaited(project, &job.checks, &mut awaited));
    let is_whole = options.checks.is_empty() && options.sample.is_none();
    let awaited =
        awaited.into_iter().map(|name| match selected.iter().position(|job| is_whole && job.table.name == *name) {
            Some(place) => Job { is_awaited: true, ..selected.remove(place) },
            None => unreported(&project.tables[name]),
        });
    let mut jobs: Vec<_> = awaited.collect();
    jobs.append(&mut selected);
    jobs
}

fn unreported(table: &Table) -> Job<'_> {
    Job {
        table,
        checks: table.checks.iter().collect(),
        analyzers: &[],
        sample: None,
        is_reported: false,
        is_awaited: true,
    }
}

/// A valid project has no cycle of these.
fn gather_awaited<'a>(project: &'a Project, checks: &[&'a Check], awaited: &mut IndexSet<&'a String>) {
    for check in checks {
        if let Body::Builtin(Builtin::ForeignKey(key)) = &check.body
            && key.rows == ReferenceRows::Accepted
            && !awaited.contains(&key.table)
        {
            gather_awaited(project, &Vec::from_iter(&project.tables[&key.table].checks), awaited);
            awaited.insert(&key.table);
        }
    }
}
