//! Judging a project without publishing.

use assay_engine::JudgedRows;
use assay_model::Report;

use crate::session::{Command, Session};
use crate::{Error, Judgement, Options, Project, loads, sample, selection};

/// A check records its files' digests only where that costs next to nothing.
const MAX_DIGESTED_BYTES: u64 = 16 << 20;

/// Judges a project's tables and records the run. Nothing is published.
///
/// Bad data, and sources that can't be read, are in the report: see [`Report::exit_code`].
pub fn check(project: &Project, options: &Options) -> Result<Report, Error> {
    judge(project, options, false).map(|judgement| judgement.report)
}

/// Like [`check`], but every column is read, and the rows stay at hand unless only a sample of them is judged.
pub fn check_with_rows(project: &Project, options: &Options) -> Result<Judgement, Error> {
    judge(project, options, true)
}

fn judge(project: &Project, options: &Options, whole_rows: bool) -> Result<Judgement, Error> {
    let project = project.model();
    if options.sample.is_some() {
        return sample::check(project, options).map(Judgement::from);
    }
    let session = Session::new(project, options)?;
    let (mut report, rows) = session.judge(whole_rows)?;
    let mut written = session.write_violations(&report, &rows)?;
    report.errors.append(&mut written.errors);

    let is_small =
        |rows: &&JudgedRows| rows.table().files().iter().map(|file| file.bytes).sum::<u64>() <= MAX_DIGESTED_BYTES;
    let ids = report.tables.iter().zip(&rows).map(|(table, rows)| {
        let rows = rows.as_ref().filter(|_| session.has_history()).filter(is_small);
        rows.and_then(|rows| loads::ids(&project.tables[&table.name], rows.table()).ok()).unwrap_or_default()
    });
    if let Err(error) = session.record(Command::Check, &report, &written, &ids.collect::<Vec<_>>()) {
        report.errors.push(error.to_string());
    }
    Ok(Judgement { report, rows })
}

/// How each table's checks would be evaluated.
pub fn explain(project: &Project, options: &Options) -> Result<String, Error> {
    selection::validate(project.model(), options)?;
    assay_engine::explain(project.model(), &options.for_engine()).map_err(|_| Error::Cancelled)
}
