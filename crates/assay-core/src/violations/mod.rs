//! One record for each row and check that failed: the form of `--violations`, of stored evidence, and of exports.

mod file;
mod records;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::sync_channel;

use arrow::array::RecordBatch;
use assay_engine::{Control, JudgedRows};
use assay_io::write::{is_read_by, real_path};
use assay_model::{Project, Report};

pub(crate) use file::{FORMAT, FORMAT_KEY, RecordFile, json_lines};
pub(crate) use records::{schema, time_type};

use crate::Error;
use records::Records;

/// How many batches may wait for a file.
const BACKLOG: usize = 4;

/// One table's violations, counted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// By the check's place in the report.
    pub by_check: Vec<u64>,
    /// By the places of the file and the check.
    pub by_file: BTreeMap<(usize, usize), u64>,
}

/// Refuses, before anything runs, a file that records can't go to.
pub(crate) fn validate(path: &Path, project: &Project) -> Result<(), Error> {
    RecordFile::validate(path)?;
    let real = real_path(path);
    for table in project.tables.values() {
        let mut destinations = table.publish.iter().map(|it| &it.to).chain(table.quarantine.iter().map(|it| &it.to));
        let clash = match destinations.any(|to| real.starts_with(real_path(&project.root.join(to)))) {
            true => "writes its rows there",
            false if is_read_by(path, &table.source) => "reads it, and sources are only ever read",
            false => continue,
        };
        return Err(Error::Usage(format!(
            "{} can't take the violations: table `{}` {clash}",
            path.display(),
            table.name
        )));
    }
    Ok(())
}

/// Writes every violation of a run to each file that is open, on a thread of its own. A file that fails becomes its
/// error. `rows` has an entry for each of the report's tables.
pub(crate) fn write(
    report: &Report,
    rows: &[Option<JudgedRows>],
    control: &Control,
    files: &mut [Option<Result<RecordFile, Error>>],
) -> Result<Vec<Tally>, Error> {
    std::thread::scope(|scope| {
        let mut outboxes = Vec::new();
        for slot in files.iter_mut().flatten() {
            let (outbox, inbox) = sync_channel::<RecordBatch>(BACKLOG);
            outboxes.push(outbox);
            scope.spawn(move || {
                if let Ok(file) = slot
                    && let Err(error) = inbox.iter().try_for_each(|records| file.write(&records))
                {
                    *slot = Err(error);
                }
            });
        }
        stream(report, rows, control, |records| outboxes.retain(|outbox| outbox.send(records.clone()).is_ok()))
    })
}

pub(crate) fn stream(
    report: &Report,
    rows: &[Option<JudgedRows>],
    control: &Control,
    mut take: impl FnMut(&RecordBatch),
) -> Result<Vec<Tally>, Error> {
    let mut records = Records::new(report);
    let mut tallies = Vec::new();
    for (table, rows) in report.tables.iter().zip(rows) {
        let mut tally = Tally { by_check: vec![0; table.checks.len()], ..Tally::default() };
        for found in rows.iter().flat_map(JudgedRows::violations) {
            let found = found
                .map_err(|error| Error::Io(format!("the violations of `{}` can't be read: {error}", table.name)))?;
            let count = records.add(table, &found);
            tally.by_check[found.check] += count;
            if let Some(file) = found.file {
                *tally.by_file.entry((file, found.check)).or_default() += count;
            }
            if records.is_full() {
                if control.is_cancelled() {
                    return Err(Error::Cancelled);
                }
                take(&records.finish());
            }
        }
        tallies.push(tally);
    }
    let rest = records.finish();
    if rest.num_rows() > 0 {
        take(&rest);
    }
    Ok(tallies)
}
