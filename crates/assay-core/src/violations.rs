//! A run's violations, written to files and counted.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::sync_channel;

use arrow::array::RecordBatch;
use assay_engine::records::violations::{Labels, Records};
use assay_engine::{Control, JudgedRows};
use assay_io::write::{RecordFile, RecordForm, is_read_by, real_path};
use assay_model::{Project, Report, TableReport};

use crate::{Error, Options};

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

impl Tally {
    fn of(table: &TableReport) -> Self {
        Self { by_check: vec![0; table.checks.len()], ..Self::default() }
    }

    fn add(&mut self, check: usize, file: Option<usize>, count: u64) {
        self.by_check[check] += count;
        if let Some(file) = file {
            *self.by_file.entry((file, check)).or_default() += count;
        }
    }
}

/// Refuses, before anything runs, a file that records can't go to.
pub(crate) fn validate(path: &Path, project: &Project) -> Result<(), Error> {
    RecordForm::of(path).map_err(Error::Usage)?;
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

/// Writes every violation of a run to each file that is open. A file that fails becomes its error.
/// `rows` has an entry for each of the report's tables.
pub(crate) fn write(
    report: &Report,
    rows: &[Option<JudgedRows>],
    options: &Options,
    files: &mut [Option<Result<RecordFile, Error>>],
) -> Result<Vec<Tally>, Error> {
    if rows.iter().flatten().any(JudgedRows::has_workers) {
        // Asking for shuffles compiles expressions, which takes the stacks of such threads.
        return options.tuning().on_threads(|| write_on_workers(report, rows, files));
    }
    std::thread::scope(|scope| {
        let mut outboxes = Vec::new();
        for slot in files.iter_mut().flatten() {
            let (outbox, inbox) = sync_channel::<RecordBatch>(BACKLOG);
            outboxes.push(outbox);
            scope.spawn(move || {
                if let Ok(file) = slot
                    && let Err(error) = inbox.iter().try_for_each(|records| file.write(&records))
                {
                    *slot = Err(error.into());
                }
            });
        }
        stream(report, rows, &options.control, |records| outboxes.retain(|outbox| outbox.send(records.clone()).is_ok()))
    })
}

fn write_on_workers(
    report: &Report,
    rows: &[Option<JudgedRows>],
    files: &mut [Option<Result<RecordFile, Error>>],
) -> Result<Vec<Tally>, Error> {
    let mut open: Vec<_> = files.iter_mut().flatten().filter(|slot| slot.is_ok()).collect();
    let forms = open.iter().flat_map(|slot| slot.as_ref()).map(|file| (file.form(), file.parts_folder().into()));
    let forms: Vec<_> = forms.collect();
    let mut take = |place: usize, piece| {
        if let Ok(Err(error)) = open[place].as_mut().map(|file| file.append(piece)) {
            *open[place] = Err(error.into());
        }
    };
    let mut tallies = Vec::new();
    for (table, rows) in report.tables.iter().zip(rows) {
        let mut tally = Tally::of(table);
        if let Some(rows) = rows {
            let recorded = rows.record_from_workers(&Labels::of(report, table), &forms, &mut take);
            recorded.map_err(|it| unreadable(table, it))?.iter().for_each(|it| tally.add(it.check, it.file, it.count));
        }
        tallies.push(tally);
    }
    Ok(tallies)
}

pub(crate) fn stream(
    report: &Report,
    rows: &[Option<JudgedRows>],
    control: &Control,
    mut take: impl FnMut(&RecordBatch),
) -> Result<Vec<Tally>, Error> {
    let mut tallies = Vec::new();
    for (table, rows) in report.tables.iter().zip(rows) {
        let (labels, mut tally) = (Labels::of(report, table), Tally::of(table));
        let mut records = Records::new(&labels);
        for found in rows.iter().flat_map(JudgedRows::violations) {
            let found = found.map_err(|error| unreadable(table, error))?;
            tally.add(found.check, found.file, records.add(&found));
            if records.is_full() {
                if control.is_cancelled() {
                    return Err(Error::Cancelled);
                }
                records.take().iter().for_each(&mut take);
            }
        }
        records.take().iter().for_each(&mut take);
        tallies.push(tally);
    }
    Ok(tallies)
}

fn unreadable(table: &TableReport, error: assay_engine::Error) -> Error {
    match error {
        assay_engine::Error::Cancelled => Error::Cancelled,
        error => Error::Io(format!("the violations of `{}` can't be read: {error}", table.name)),
    }
}
