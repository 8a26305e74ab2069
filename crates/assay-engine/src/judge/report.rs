//! Takes a bound table through its lookups and its pass, to its report.

use assay_model::{CheckReport, Gate, Measurement, RowCounts, Table, TableReport};
use assay_sql::find_column;
use indexmap::IndexSet;
use rayon::prelude::*;

use super::conclude::conclude;
use super::pass::Pass;
use super::rows::{JudgedRows, Standing};
use super::units::Units;
use super::why::listed;
use crate::bind::{BoundTable, Concluded, Job, TableVerdict};
use crate::cluster::UnitsId;
use crate::error::{Error, Result};
use crate::lookup::Executor;
use crate::table::Catalog;

/// The result for one table.
pub struct Judged {
    pub report: TableReport,
    /// `None` if the table could not be read or filtered.
    pub rows: Option<JudgedRows>,
}

/// `number` is the table's place in the run.
pub(crate) fn judge_table(
    number: usize,
    job: &Job,
    mut bound: BoundTable,
    executor: &Executor,
) -> Result<(TableReport, JudgedRows)> {
    bound.prepare(executor)?;
    let (filter_is_sensitive, id) =
        (bound.filter_reads_sensitive, UnitsId { table: number, fallbacks: bound.fallbacks.clone() });
    let sensitive: Vec<_> = bound.entries.iter().map(|entry| entry.reads_sensitive).collect();
    let mut units = Units::compile(job, bound).map_err(|error| error.in_table_filter(filter_is_sensitive))?;
    let pass = Pass::run(&mut units, &id).map_err(|error| error.in_table_filter(filter_is_sensitive))?;
    let table = units.view.relation.table.clone();

    let (mut checks, mut standings, mut metrics, mut hints) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (place, &unit) in units.tops.iter().enumerate() {
        let concluded = conclude(&units, &pass, unit, &mut metrics).map_err(|error| error.for_report(sensitive[place]));
        let Some(check) = job.checks.get(place) else {
            let name = &job.analyzers[place - job.checks.len()].name;
            hints.extend(
                concluded
                    .err()
                    .map(|error| format!("the analyzer {name} could not measure everything: {}", error.message)),
            );
            continue;
        };
        let standing = |concluded: &Concluded| Standing {
            unit,
            table: concluded.conclusion.table,
            rejects: check.gate != Gate::Warn,
        };
        standings.push(concluded.as_ref().ok().map(standing));
        checks.push(CheckReport::decide(check, concluded.map(|concluded| measurement(&units, &pass, unit, concluded))));
    }
    let mut seen = IndexSet::new();
    metrics.retain(|metric| seen.insert(metric.name.clone()));

    let rows = JudgedRows { units, id, parts: pass.parts, standings };
    let mut report = TableReport::decide(job.table, count_rows(&rows), checks);
    report.hints = table.hints().iter().cloned().chain(absent_columns(job.table, table.names())).chain(hints).collect();
    report.metrics = metrics;
    report.sources = table.files().to_vec();
    report.sampled_from = job.sample.map(|_| table.rows());
    Ok((report, rows))
}

fn measurement(units: &Units, pass: &Pass, place: usize, Concluded { tally, conclusion }: Concluded) -> Measurement {
    let unit = units.units[place].as_ref().ok();
    let names_rows = conclusion.table == TableVerdict::Passed && tally.failed > 0;
    let why = unit.and_then(|unit| unit.evidence.as_ref()).filter(|_| names_rows);
    let why = why.map(|evidence| {
        std::mem::take(&mut *pass.causes[place].lock()).why(evidence, units.view.relation.table.files())
    });
    let culprits = conclusion.culprits.zip(why.as_ref().and_then(listed));
    Measurement {
        evaluated: tally.evaluated,
        failed: tally.failed,
        unknown: tally.unknown,
        whole_table_failed: conclusion.table == TableVerdict::Failed,
        condition_met: conclusion.condition_met,
        observed: conclusion.observed,
        missing: conclusion.missing,
        failure: unit.map(|unit| unit.failure.clone()).unwrap_or_default(),
        notes: culprits
            .map(|(heading, list)| format!("{heading}: {list}"))
            .into_iter()
            .chain(conclusion.notes)
            .collect(),
        why,
    }
}

fn count_rows(rows: &JudgedRows) -> RowCounts {
    let fates = (0..rows.parts.len())
        .into_par_iter()
        .flat_map_iter(|part| rows.batches(part).map(move |batch| rows.fate(part, batch)));
    let counts = fates.map(|fate| (fate.accepted.count_set_bits() as u64, fate.rejected.count_set_bits() as u64));
    let (accepted, rejected) = counts.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    let staged = rows.parts.iter().map(|part| part.staged).sum::<u64>() + rows.table().left_out();
    RowCounts::new(staged, staged - accepted - rejected, accepted, rejected)
}

/// Settings that do nothing, because the source lacks their column. A declared type fails its own check instead.
fn absent_columns<'a>(table: &'a Table, names: &'a [String]) -> impl Iterator<Item = String> + 'a {
    let untyped = table.columns.iter().filter(|(_, settings)| settings.column_type.is_none());
    let named = table.key.iter().map(|name| ("key", name)).chain(untyped.map(|(name, _)| ("columns", name)));
    named.filter_map(|(setting, name)| find_column(names, name).err().map(|error| format!("`{setting}`: {error}")))
}

impl Judged {
    /// Call it when the run has read all it will: a verdict stands only if its sources have stayed as they were.
    pub(crate) fn new(
        job: &Job,
        result: Result<(TableReport, JudgedRows)>,
        references: &IndexSet<String>,
        catalog: &Catalog,
    ) -> Self {
        let read = references.iter().chain([&job.table.name]).filter_map(|name| catalog.get(name).ok());
        let unchanged = read
            .map(|relation| relation.table.verify_unchanged())
            .try_for_each(|verified| verified.map_err(Error::from));
        match unchanged.and(result) {
            Ok((mut report, rows)) => {
                for (name, reference) in
                    references.iter().filter(|name| **name != job.table.name).map(|name| (name, catalog.get(name)))
                {
                    match reference {
                        Ok(reference) => {
                            report.hints.extend(reference.table.hints().iter().map(|hint| format!("in {name}, {hint}")))
                        }
                        Err(error) => drop(report.error.get_or_insert(error.to_string())),
                    }
                }
                Self { report, rows: Some(rows) }
            }
            Err(error) => {
                let mut report = TableReport::unreadable(job.table, error.to_string());
                report.checks.retain(|reported| job.checks.iter().any(|check| check.name == reported.name));
                if !matches!(error, Error::Io(_)) {
                    report.reasons = vec!["the table's filter could not be evaluated".to_owned()];
                }
                Self { report, rows: None }
            }
        }
    }
}
