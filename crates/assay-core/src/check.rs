//! Judging a project without publishing.

use assay_engine::JudgedRows;
use assay_model::Report;

use crate::session::{Command, Session};
use crate::{Error, Options, Project, loads, sample, selection};

/// A check records its files' digests only where that costs next to nothing.
const MAX_DIGESTED_BYTES: u64 = 16 << 20;

/// Judges a project's tables and records the run. Nothing is published.
///
/// Bad data, and sources that can't be read, are in the report: see [`Report::exit_code`].
pub fn check(project: &Project, options: &Options) -> Result<Report, Error> {
    let project = project.model();
    if options.sample.is_some() {
        return sample::check(project, options);
    }
    let session = Session::new(project, options)?;
    let (mut report, rows) = session.judge(false)?;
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
    Ok(report)
}

/// How each table's checks would be evaluated.
pub fn explain(project: &Project, options: &Options) -> Result<String, Error> {
    selection::validate(project.model(), options)?;
    assay_engine::explain(project.model(), &options.for_engine()).map_err(|_| Error::Cancelled)
}
