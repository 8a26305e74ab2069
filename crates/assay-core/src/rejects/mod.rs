//! The reject table: every recorded violation, and what people decided about it.

mod evidence;
mod query;
mod veil;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use assay_io::write::{RecordFile, RecordForm, json_lines, real_path};
use assay_model::Report;
use assay_store::{Decision, Disposition, Overrule, RunFilter, RunSummary};
use chrono::{DateTime, Utc};
use indexmap::IndexMap;
use roaring::RoaringTreemap;
use serde::{Deserialize, Serialize};

pub(crate) use evidence::Evidence;
pub use query::RejectQuery;
pub use veil::Veil;

use crate::history::current_user;
use crate::selection::unknown;
use crate::{Error, History, Project, violations};

const RUNS_PER_PAGE: u32 = 500;

/// One row's failure of one check in one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reject {
    /// Its place among its run's violations, from 1.
    pub id: u64,
    /// The run that found it.
    pub run_id: String,
    /// The table.
    pub table: String,
    /// The check's name.
    pub check: String,
    /// The check's rule.
    pub rule: String,
    /// The rule's version in that run.
    pub rule_version: String,
    /// The source file. None for a whole-table verdict.
    pub file: Option<String>,
    /// The row's place in its file, from 1. None for a whole-table verdict.
    pub row: Option<u64>,
    /// The row's values of the table's `key`, if it has one.
    pub key: Option<IndexMap<String, Option<String>>>,
    /// The values that the check read, as they arrived; masked where sensitive.
    pub values: Option<IndexMap<String, Option<String>>>,
    /// The row's figure, or what differs.
    pub detail: Option<String>,
    /// The run's time.
    pub detected_at: DateTime<Utc>,
    /// Where it stands.
    pub disposition: Disposition,
    /// Who said so.
    pub decided_by: Option<String>,
    /// When they did.
    pub decided_at: Option<DateTime<Utc>>,
    /// Why.
    pub reason: Option<String>,
}

/// The first of the violations that a query matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Rejects {
    /// How many it matches.
    pub total: u64,
    /// Newest run first, and by id within a run.
    pub rejects: Vec<Reject>,
}

impl History {
    /// Counts the violations that `query` matches, and lists up to `limit` of them.
    pub fn rejects(&self, query: &RejectQuery, limit: usize) -> Result<Rejects, Error> {
        Veil::default().rejects(self, query, 0, limit)
    }

    /// Writes all that `query` matches to a `.jsonl`, `.csv` or `.parquet` file, and returns how many.
    ///
    /// In CSV, a cell that a spreadsheet would run as a formula starts with an apostrophe.
    pub fn export_rejects(&self, query: &RejectQuery, path: impl AsRef<Path>) -> Result<u64, Error> {
        Veil::default().export(self, query, path.as_ref())
    }

    /// Gives all that `query` matches a disposition, and returns how many. `by` is this process's user unless given.
    ///
    /// It is a record, and moves no row.
    pub fn set_disposition(
        &self,
        query: &RejectQuery,
        disposition: Disposition,
        reason: &str,
        by: Option<&str>,
    ) -> Result<u64, Error> {
        if reason.trim().is_empty() {
            return Err(Error::Usage("a disposition needs a reason".into()));
        }
        let (connection, by, at) = (self.connection()?, by.map_or_else(current_user, str::to_owned), Utc::now());
        let mut total = 0;
        self.each_match(query, |run, _, records| {
            let decision = Decision { disposition, by: by.clone(), at, reason: reason.into(), records };
            total += connection.call(connection.store.decide(&run.run_id, decision, Overrule::Yes))?;
            Ok(())
        })?;
        Ok(total)
    }

    fn each_match(
        &self,
        query: &RejectQuery,
        mut take: impl FnMut(&RunSummary, &Evidence, RoaringTreemap) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.each_run(query, |run| match Evidence::of(self.connection()?, run)? {
            Some(evidence) => take(run, &evidence, query.select(&evidence)?),
            None => Ok(()),
        })
    }

    fn each_run(
        &self,
        query: &RejectQuery,
        mut take: impl FnMut(&RunSummary) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if let Some(run) = &query.run {
            let run = self.find(run, query.table.as_deref())?;
            self.refuse_mistakes(query, &run)?;
            return take(&run);
        }
        if !query.ids.is_empty() {
            return Err(Error::Usage("ids count within one run, so they can't be used with all runs".into()));
        }
        let connection = self.connection()?;
        let mut filter = RunFilter { table: query.table.clone(), before: None, limit: RUNS_PER_PAGE };
        // The names that the runs have, until the check's is among them.
        let mut known = query.check.as_ref().map(|_| BTreeSet::new());
        loop {
            let runs = connection.call(connection.store.runs(&filter))?;
            let Some(oldest) = runs.last() else { break };
            filter.before = Some(oldest.run_id.clone());
            for run in &runs {
                if let Some(names) = &mut known {
                    names.extend(self.checks_and_rules(run)?);
                    known = known.filter(|names| query.check.iter().any(|name| !names.contains(name)));
                }
                if run.evidence.is_some() {
                    take(run)?;
                }
            }
        }
        match (&query.table, query.check.as_ref().zip(known)) {
            (Some(table), _) if filter.before.is_none() => Err(Error::Usage(format!("no run has a table `{table}`"))),
            (_, Some((check, known))) => Err(unknown("no run has a check or rule", check, &known)),
            _ => Ok(()),
        }
    }

    fn checks_and_rules(&self, run: &RunSummary) -> Result<Vec<String>, Error> {
        let checks = self.show(&run.run_id)?.report.tables.into_iter().flat_map(|table| table.checks);
        Ok(checks.flat_map(|check| [check.name, check.rule]).collect())
    }

    /// An empty answer must mean that nothing failed, and not that a name was mistyped or the evidence is gone.
    fn refuse_mistakes(&self, query: &RejectQuery, run: &RunSummary) -> Result<(), Error> {
        let id = &run.run_id;
        if run.violations > 0 && run.evidence.is_none() {
            return Err(Error::Usage(format!(
                "the evidence of run {id} has been pruned; `assay show` still has its counts"
            )));
        }
        if let Some(name) = query.table.as_ref().filter(|name| run.tables.iter().all(|table| table.name != **name)) {
            return Err(unknown(&format!("run {id} has no table"), name, run.tables.iter().map(|table| &table.name)));
        }
        if let Some(name) = &query.check {
            let known = self.checks_and_rules(run)?;
            if !known.contains(name) {
                return Err(unknown(&format!("run {id} has no check or rule"), name, &known));
            }
        }
        match query.ids.iter().find(|&&wanted| wanted == 0 || wanted > run.violations) {
            Some(wanted) => Err(Error::Usage(format!("run {id} has no violation with the id {wanted}"))),
            None => Ok(()),
        }
    }
}

impl Veil {
    /// [`History::rejects`] under this veil, passing over the first `offset`.
    pub fn rejects(&self, history: &History, query: &RejectQuery, offset: u64, limit: usize) -> Result<Rejects, Error> {
        let mut found = Rejects::default();
        history.each_match(query, |_, evidence, mut ids| {
            let first = ids.select(offset.saturating_sub(found.total));
            found.total += ids.len();
            let Some(first) = first else { return Ok(()) };
            ids.remove_range(..first);
            evidence.rejects(&ids.iter().take(limit - found.rejects.len()).collect(), |batch| {
                let mut lines = Vec::new();
                json_lines(&self.cover(batch)?, &mut lines).map_err(damaged)?;
                for reject in serde_json::Deserializer::from_slice(&lines).into_iter() {
                    found.rejects.push(reject.map_err(damaged)?);
                }
                Ok(())
            })
        })?;
        Ok(found)
    }

    /// [`History::export_rejects`] under this veil.
    pub fn export(&self, history: &History, query: &RejectQuery, path: &Path) -> Result<u64, Error> {
        RecordForm::of(path).map_err(Error::Usage)?;
        history.connection()?;
        let (mut file, mut total) = (RecordFile::create(path, evidence::schema())?, 0);
        let mut projects = HashSet::new();
        history.each_run(query, |run| {
            let connection = history.connection()?;
            if path.exists() {
                let report = connection.call(connection.store.details(run.clone()))?.report;
                refuse_to_replace(path, Path::new(&run.project), &report)?;
                // A report doesn't name its references' files. The project does, if it still loads.
                let project = projects.insert(run.project.clone()).then(|| Project::load_unchecked(&run.project, None));
                project.into_iter().flatten().try_for_each(|project| violations::validate(path, project.model()))?;
            }
            let Some(evidence) = Evidence::of(connection, run)? else { return Ok(()) };
            let ids = query.select(&evidence)?;
            total += ids.len();
            evidence.rejects(&ids, |batch| Ok(file.write(&self.cover(batch)?)?))
        })?;
        file.commit()?;
        Ok(total)
    }
}

fn refuse_to_replace(path: &Path, root: &Path, report: &Report) -> Result<(), Error> {
    let holds = |name: &String| real_path(path).starts_with(real_path(&root.join(name)));
    for table in &report.tables {
        let clash = match table.publish.iter().chain(&table.quarantine).any(|delivery| holds(&delivery.to)) {
            true => format!("holds rows of table `{}`", table.name),
            false if table.sources.iter().any(|it| holds(&it.path)) => {
                "is a source, and sources are only ever read".into()
            }
            false => continue,
        };
        return Err(Error::Usage(format!("{} {clash}", path.display())));
    }
    Ok(())
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Io(format!("the evidence is damaged: {cause}"))
}
