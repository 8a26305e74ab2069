//! All the checks of one table, bound.

use std::sync::Arc;

use assay_dqdl::Analyzer;
use assay_model::{Check, Project, Table};
use datafusion::logical_expr::Expr;
use indexmap::{IndexMap, IndexSet};

use super::summary::Summary;
use super::{Binder, Scoped, Shared, Verdict, body};
use crate::error::{Error, Result};
use crate::lookup::{Executor, Figure, FigureId, Probe, prepare, probes_in};
use crate::table::{Needs, View};
use crate::{dqdl, sql};

/// One table to judge.
pub(crate) struct Job<'a> {
    pub table: &'a Table,
    pub checks: Vec<&'a Check>,
    pub analyzers: &'a [Analyzer],
    pub sample: Option<u64>,
    pub is_reported: bool,
    /// Another table needs its accepted rows.
    pub is_awaited: bool,
}

pub(crate) struct BoundTable {
    /// The rows that are staged, and the table's filter.
    pub view: View,
    pub filter_reads_sensitive: bool,
    /// The job's checks, and then its analyzers.
    pub entries: Vec<Entry>,
    /// The other tables that they read or tried to.
    pub references: IndexSet<String>,
    columns: IndexSet<usize>,
    pub figures: Figures,
    /// For each verdict that has a fallback, whether that was used.
    pub fallbacks: Vec<bool>,
}

/// The whole-table figures that a table's checks need.
#[derive(Clone)]
pub(crate) struct Figures {
    single: Vec<Arc<Figure>>,
    summaries: Vec<Arc<Summary>>,
}

impl Figures {
    pub fn all(&self) -> Vec<Arc<Figure>> {
        self.summaries.iter().filter_map(|summary| summary.figure()).chain(self.single.iter().cloned()).collect()
    }

    pub fn find(&self, id: FigureId) -> Option<Arc<Figure>> {
        match (self.summaries.iter().find(|summary| summary.number == id.0), id.1) {
            (Some(summary), None) => summary.figure(),
            (Some(summary), Some(section)) => summary.apart().get(section)?.clone().ok(),
            (None, _) => self.single.iter().find(|figure| figure.id == id).cloned(),
        }
    }
}

pub(crate) struct Entry {
    pub bound: Result<Scoped>,
    /// The columns that its evidence shows.
    pub evidence: Vec<usize>,
    pub reads_sensitive: bool,
}

impl<'a> Job<'a> {
    /// Names the columns to load.
    pub fn reads(&self, needs: &mut Needs<'a>) {
        needs.monitor(self.table);
        needs.columns(&self.table.key);
        self.table.filter.iter().for_each(|filter| needs.sql(filter, &IndexMap::new()));
        self.checks.iter().for_each(|check| body::reads(check, needs));
        self.analyzers.iter().for_each(|analyzer| dqdl::analyzer_reads(analyzer, needs));
    }

    /// Fails only if the table can't be read or filtered. A check's error stays in its entry.
    pub fn bind(&self, project: &Project, shared: &Shared) -> Result<BoundTable> {
        let relation = shared.catalog.get(&self.table.name)?;
        let staged =
            self.sample.map_or_else(|| View::whole(relation.clone()), |rows| View::sample(relation.clone(), rows));
        let mut binder = Binder::new(project, self.table, staged, shared);
        if let Some(filter) = &self.table.filter {
            let keep =
                sql::predicate(&mut binder, filter, &IndexMap::new()).and_then(|keep| binder.keeping_doubtful(keep));
            binder.view = binder.view.filtered(keep.map_err(|error| error.in_table_filter(binder.reads_sensitive))?);
            binder.table_filters = 1;
        }
        let filter_reads_sensitive = binder.reads_sensitive;
        let mut entry = |bind: &dyn Fn(&mut Binder) -> Result<super::BoundCheck>| {
            binder.evidence.clear();
            binder.reads_sensitive = filter_reads_sensitive;
            let bound = binder.scoped(bind);
            Entry {
                bound,
                evidence: binder.evidence.iter().copied().collect(),
                reads_sensitive: binder.reads_sensitive,
            }
        };
        let mut entries: Vec<_> = self.checks.iter().map(|check| entry(&|binder| body::bind(check, binder))).collect();
        entries.extend(self.analyzers.iter().map(|analyzer| entry(&|binder| dqdl::bind_analyzer(analyzer, binder))));
        let Binder { view, columns, references, figures, summaries, .. } = binder;
        Ok(BoundTable {
            view,
            filter_reads_sensitive,
            entries,
            references,
            columns,
            figures: Figures { single: figures, summaries },
            fallbacks: Vec::new(),
        })
    }
}

impl BoundTable {
    /// Builds the lookups and figures, and settles which verdicts need their fallbacks.
    pub fn prepare(&mut self, executor: &Executor) -> Result<(), Error> {
        self.view.relation.expect(&Vec::from_iter(self.columns.iter().copied()));
        prepare(&self.probes(), &self.figures.all(), executor);
        let mut fallbacks = Vec::new();
        self.settle(&mut |probes| *fallbacks.push_mut(!probes.iter().all(|probe| probe.lookup.has_unique_keys())));
        self.fallbacks = fallbacks;
        let retries: Vec<_> = self.figures.summaries.iter().flat_map(|summary| summary.retries()).collect();
        prepare(&self.probes(), &retries, executor);
        self.view.relation.context.options.control.proceed()
    }

    /// Asks of each verdict that has a fallback whether to use it, given the probes whose keys must not repeat.
    pub fn settle(&mut self, falls_back: &mut dyn FnMut(&[Arc<Probe>]) -> bool) {
        self.entries.iter_mut().flat_map(|entry| &mut entry.bound).for_each(|scoped| settle(scoped, falls_back));
    }

    pub fn probes(&self) -> Vec<Arc<Probe>> {
        let mut expressions: Vec<_> = self.view.filters.iter().collect();
        self.entries.iter().flat_map(|entry| &entry.bound).for_each(|scoped| gather(scoped, &mut expressions));
        probes_in(expressions)
    }
}

fn gather<'a>(scoped: &'a Scoped, expressions: &mut Vec<&'a Expr>) {
    expressions.extend(scoped.filters.iter().chain(&scoped.check.detail));
    if let Verdict::Rows(verdict) = &scoped.check.verdict {
        expressions.push(verdict);
    }
    scoped.check.operands.iter().flatten().for_each(|operand| gather(operand, expressions));
}

fn settle(scoped: &mut Scoped, falls_back: &mut dyn FnMut(&[Arc<Probe>]) -> bool) {
    if let Some(fallback) = scoped.check.fallback.take()
        && falls_back(&fallback.unless_unique)
    {
        scoped.check.verdict = Verdict::Rows(fallback.verdict);
    }
    scoped.check.operands.iter_mut().flatten().for_each(|operand| settle(operand, falls_back));
}
