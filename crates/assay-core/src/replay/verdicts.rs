//! Judging corrected rows: first each on its own, then the survivors among the published rows.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use assay_engine::JudgedRows;
use assay_io::write::{Columns, Contents, Destination, Placement, Readers};
use assay_model::{Body, Builtin, Check, Gate, Project, ReferenceRows, SourceSpec, Status, Table, TableReport};
use assay_sql::find_column;
use roaring::RoaringTreemap;

use super::corrections::{open, written_by_assay};
use crate::reach::Reach;
use crate::run::routes::{Role, Routes};
use crate::{Error, Options, loads};

pub(super) struct Trial<'a> {
    pub project: &'a Project,
    pub table: &'a Table,
    pub routes: &'a Routes,
    pub destination: &'a Destination,
    pub contents: &'a Contents,
    pub scratch: &'a Path,
    pub options: &'a Options,
}

/// Pending rows, by their place from 1. Those that are neither good nor rejected are filtered.
#[derive(Default)]
pub(super) struct Verdicts {
    pub good: RoaringTreemap,
    pub rejected: RoaringTreemap,
    /// For each check that judged them.
    failures: HashMap<String, RoaringTreemap>,
    pub skipped: Vec<String>,
}

impl Verdicts {
    pub(super) fn fails(&self, check: &str, row: u64) -> bool {
        self.failures.get(check).is_some_and(|rows| rows.contains(row))
    }

    /// Neither holds if the check could not judge the rows.
    pub(super) fn passes(&self, check: &str, row: u64) -> bool {
        self.failures.get(check).is_some_and(|rows| !rows.contains(row))
    }

    fn add(&mut self, check: &str, gate: Gate, failed: RoaringTreemap) {
        if gate != Gate::Warn {
            self.good -= &failed;
            self.rejected |= &failed;
        }
        self.failures.insert(check.into(), failed);
    }
}

impl Trial<'_> {
    /// The pending rows as they were judged, and how they came out.
    pub(super) fn judge(&self, pending: SourceSpec) -> Result<(Arc<assay_io::Table>, Verdicts), Error> {
        let mut verdicts = Verdicts::default();
        let checks = |reach| self.table.checks.iter().filter(move |check| Reach::of(check, &self.table.name) == reach);
        verdicts.skipped = checks(Reach::WholeTable).map(|check| check.name.clone()).collect();

        // All checks run, as a table needs some to be judged at all. Only those on single rows count here.
        let (report, rows) = self.run(Table { source: pending, ..self.table.clone() })?;
        for place in loads::batches(rows.table()) {
            let fate = rows.fate(place.part, place.batch);
            loads::add_rows(&mut verdicts.good, place.first_row, &(&fate.accepted | &fate.rejected));
        }
        let mut failures = failures_in(&rows, 0);
        for check in checks(Reach::OwnRow) {
            let Some(place) = evaluated(&report, check)? else { continue };
            verdicts.add(&check.name, check.gate, failures.remove(&place).unwrap_or_default());
        }

        let together: Vec<_> = checks(Reach::OtherRows).cloned().collect();
        if !together.is_empty() && !verdicts.good.is_empty() {
            self.judge_among_published(rows.table(), together, &mut verdicts)?;
        }
        Ok((rows.table().clone(), verdicts))
    }

    fn judge_among_published(
        &self,
        data: &assay_io::Table,
        checks: Vec<Check>,
        verdicts: &mut Verdicts,
    ) -> Result<(), Error> {
        let survivors: Vec<u64> = verdicts.good.iter().collect();
        let mut table =
            Table { source: self.gather(data, &verdicts.good)?, filter: None, checks, ..self.table.clone() };
        if !self.destination.is_text() {
            // The values have their types already.
            table.columns.values_mut().for_each(|settings| (settings.column_type, settings.format) = (None, None));
        }
        let (report, rows) = self.run(table.clone())?;
        let mut failures = failures_in(&rows, rows.table().files().len() - 1);
        for check in &table.checks {
            let Some(place) = evaluated(&report, check)? else { continue };
            if report.checks[place].whole_table_failed {
                verdicts.skipped.push(check.name.clone());
                continue;
            }
            let failed = failures.remove(&place).unwrap_or_default();
            verdicts.add(&check.name, check.gate, failed.iter().map(|row| survivors[row as usize - 1]).collect());
        }
        Ok(())
    }

    /// A folder with the published files, and last of all one with `rows`.
    fn gather(&self, data: &assay_io::Table, rows: &RoaringTreemap) -> Result<SourceSpec, Error> {
        let extension = self.destination.path().extension().filter(|_| self.destination.is_text());
        let extension = extension.map_or("parquet".into(), |extension| extension.to_string_lossy());
        let folder = self.scratch.join("together");
        let destination = Destination::new(&folder, &format!("with-corrections.{extension}")).map_err(Error::Io)?;
        // What doesn't fit here is what wouldn't fit there.
        let destination = destination.shown_as(self.destination.name());
        let locked = destination.lock(&|| false)?;
        let exported = self.destination.table().map(|table| self.export(table, data)).transpose()?;
        let contents = exported.as_ref().unwrap_or(self.contents);
        let columns = Columns::accepted(data, &destination, contents.schema.as_ref())?;
        let mut writer = locked.stage(columns.schema([]), Placement::Replace, Readers::Owner)?;
        super::write_rows(data, rows, &columns, &mut writer, self.options)?;
        writer.finish(None)?.commit()?;

        for (place, file) in contents.files.iter().enumerate() {
            let linked = link(file, &folder.join(format!("published-{place:08}.{extension}")));
            linked.map_err(|error| Error::Io(format!("cannot read {}: {error}", self.destination.name())))?;
        }
        Ok(SourceSpec { location: folder.display().to_string(), ..written_by_assay(&destination, self.table) })
    }

    /// A table's published rows as a file, in the columns that the corrected rows have.
    fn export(&self, table: &SourceSpec, corrected: &assay_io::Table) -> Result<Contents, Error> {
        let published = open(table.clone(), self.table).map_err(|error| Error::Io(error.to_string()))?;
        let file = Destination::new(self.scratch, "published.parquet").map_err(Error::Io)?;
        let is_corrected = |name: &str| find_column(corrected.names(), name).is_ok();
        let (locked, columns) = (file.lock(&|| false)?, Columns::accepted(&published, &file, None)?.only(is_corrected));
        let mut writer = locked.stage(columns.schema([]), Placement::Replace, Readers::Owner)?;
        let mut all = RoaringTreemap::new();
        all.insert_range(1..=published.rows());
        super::write_rows(&published, &all, &columns, &mut writer, self.options)?;
        writer.finish(None)?.commit()?;
        Ok(locked.contents()?)
    }

    fn run(&self, mut table: Table) -> Result<(TableReport, JudgedRows), Error> {
        let mut project = self.project.clone();
        table.analyzers.clear();
        table.checks.iter_mut().for_each(|check| self.look_at_published(check, &mut project));
        let options =
            assay_engine::Options { tables: vec![table.name.clone()], whole_rows: true, ..self.options.for_engine() };
        project.tables.insert(table.name.clone(), table);
        let judged = assay_engine::judge(&project, &options).map_err(|_| Error::Cancelled)?.pop();
        match judged.map(|judged| (judged.report, judged.rows)) {
            Some((report, Some(rows))) if report.error.is_none() => Ok((report, rows)),
            other => {
                let cause =
                    other.and_then(|(report, _)| report.error).unwrap_or_else(|| "the table has no checks".into());
                Err(Error::Io(format!("the corrected rows can't be checked: {cause}")))
            }
        }
    }

    /// `rows: accepted` keeps published rows from pointing at rejected ones, so here it means the published rows.
    fn look_at_published(&self, check: &mut Check, project: &mut Project) {
        let Body::Builtin(Builtin::ForeignKey(rule)) = &mut check.body else { return };
        let destination = self.routes.get(&rule.table, Role::Publish).filter(|_| rule.rows == ReferenceRows::Accepted);
        let (Some(destination), Some(reference)) = (destination, self.project.tables.get(&rule.table)) else { return };
        let name = format!("{} (published)", rule.table);
        let mut columns = reference.columns.clone();
        if !destination.is_text() {
            columns.values_mut().for_each(|settings| (settings.column_type, settings.format) = (None, None));
        }
        let source = written_by_assay(destination, reference);
        project.tables.insert(name.clone(), Table { name: name.clone(), source, columns, ..Table::default() });
        check.references.push(name.clone());
        (rule.table, rule.rows) = (name, ReferenceRows::All);
    }
}

/// The check's place in the report. One that could not be evaluated stops the replay, unless it only warns.
fn evaluated(report: &TableReport, check: &Check) -> Result<Option<usize>, Error> {
    let found = report.checks.iter().enumerate().find(|(_, result)| result.name == check.name);
    match found {
        Some((place, result)) if result.status != Status::Error => Ok(Some(place)),
        Some(_) if check.gate == Gate::Warn => Ok(None),
        _ => {
            let cause = found.map_or("it did not run", |(_, result)| &result.message);
            Err(Error::Io(format!("nothing was replayed, because {} could not be evaluated: {cause}", check.name)))
        }
    }
}

/// The failing rows of one file, by the check's place in the report.
fn failures_in(rows: &JudgedRows, file: usize) -> HashMap<usize, RoaringTreemap> {
    let mut failures = HashMap::new();
    for place in loads::batches(rows.table()).filter(|place| place.file == file) {
        for (check, failed) in rows.failures(place.part, place.batch) {
            loads::add_rows(failures.entry(check).or_default(), place.first_row, &failed);
        }
    }
    failures
}

fn link(file: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if std::os::unix::fs::symlink(file, link).is_ok() {
        return Ok(());
    }
    fs::copy(file, link).map(drop)
}
