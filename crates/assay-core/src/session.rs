//! The steps that `check` and `run` share: judge, write the violations, record.

use std::sync::Arc;

use assay_engine::JudgedRows;
use assay_engine::records::violations::schema;
use assay_io::write::RecordFile;
use assay_model::{Project, Report};
use chrono::{DateTime, Utc};

use crate::history::{Address, Entry, Recorder, source_columns};
use crate::violations::{self, Tally};
use crate::{Error, Options};

pub(crate) struct Session<'a> {
    project: &'a Project,
    options: &'a Options,
    now: DateTime<Utc>,
    recorder: Option<Arc<Recorder>>,
}

/// What came of writing a run's violations.
#[derive(Default)]
pub(crate) struct Written {
    /// One for each table. `None` unless the history has the evidence.
    tallies: Option<Vec<Tally>>,
    columns: Vec<Option<Vec<assay_store::SourceColumn>>>,
    evidence: Option<String>,
    pub errors: Vec<String>,
}

impl<'a> Session<'a> {
    /// Refuses options that make no sense, before any data is read.
    pub(crate) fn new(project: &'a Project, options: &'a Options) -> Result<Self, Error> {
        crate::selection::validate(project, options)?;
        crate::memory::validate(options.memory_limit)?;
        if let Some(path) = &options.violations {
            violations::validate(path, project)?;
        }
        let now = options.time();
        let address = Address::for_run(&project.root, options)?;
        Ok(Self { project, options, now, recorder: address.map(|address| Arc::new(Recorder::new(address, now))) })
    }

    /// The report, and for each of its tables the rows that were judged.
    pub(crate) fn judge(&self, whole_rows: bool) -> Result<(Report, Vec<Option<JudgedRows>>), Error> {
        let history = self.recorder.clone().map(|recorder| recorder as _);
        let cluster = self.options.cluster.as_deref().map(crate::cluster::client).transpose()?;
        let options =
            assay_engine::Options { now: self.now, whole_rows, history, cluster, ..self.options.for_engine() };
        let judged = std::thread::scope(|scope| {
            if let Some(recorder) = &self.recorder {
                // Opening the store is mostly waiting. A failure is kept, and comes up when the run is recorded.
                scope.spawn(|| recorder.connection().is_ok());
            }
            assay_engine::judge(self.project, &options).map_err(|_| Error::Cancelled)
        })?;
        let (tables, rows) = judged.into_iter().map(|judged| (judged.report, judged.rows)).unzip();
        Ok((Report::new(uuid::Uuid::now_v7().to_string(), self.now, tables), rows))
    }

    /// Writes the file that was asked for, and the history's evidence. Either can fail without the other.
    pub(crate) fn write_violations(&self, report: &Report, rows: &[Option<JudgedRows>]) -> Result<Written, Error> {
        if self.options.violations.is_none() && self.recorder.is_none() {
            return Ok(Written::default());
        }
        let mut checks = report.tables.iter().flat_map(|table| &table.checks);
        let has_violations = checks.any(|check| check.failed > 0 || check.whole_table_failed);
        let evidence_name = format!("{}.parquet", report.run_id);
        let asked = self.options.violations.as_ref().map(|path| Ok(RecordFile::create(path, schema())?));
        let evidence = self.recorder.as_ref().filter(|_| has_violations).map(|it| it.start_evidence(&evidence_name));

        let mut files = [asked, evidence];
        let tallies = match violations::write(report, rows, self.options, &mut files) {
            Err(Error::Io(cause)) => return Ok(Written { errors: vec![cause], ..Written::default() }),
            other => other?,
        };
        let [asked, evidence] = files.map(|file| file.map(|file| file.and_then(|file| Ok(file.commit()?))));
        Ok(Written {
            tallies: (!matches!(evidence, Some(Err(_)))).then_some(tallies),
            columns: rows.iter().map(|rows| Some(source_columns(rows.as_ref()?.table()))).collect(),
            evidence: evidence.is_some().then_some(evidence_name),
            errors: [asked, evidence].into_iter().flatten().filter_map(Result::err).map(|it| it.to_string()).collect(),
        })
    }

    pub(crate) fn has_history(&self) -> bool {
        self.recorder.is_some()
    }

    /// Records the run, if there is a history. `loads` has each table's ids of its files, where they are known.
    pub(crate) fn record(
        &self,
        command: Command,
        report: &Report,
        written: &Written,
        loads: &[Vec<String>],
    ) -> Result<(), Error> {
        let (Some(recorder), Some(tallies)) = (&self.recorder, &written.tallies) else { return Ok(()) };
        let (command, is_finished) = match command {
            Command::Check => ("check", true),
            Command::Run => ("run", false),
        };
        let (by, evidence) = (self.options.actor(), written.evidence.clone());
        let (project, is_partial) = (self.project, !self.options.checks.is_empty());
        recorder.record(
            report,
            Entry {
                project,
                command,
                by,
                is_finished,
                is_partial,
                evidence,
                tallies,
                columns: &written.columns,
                loads,
            },
        )
    }

    /// Records how the commits of a recorded [`Command::Run`] went.
    pub(crate) fn finish(&self, report: &Report, written: &Written) -> Result<(), Error> {
        self.recorder.iter().filter(|_| written.tallies.is_some()).try_for_each(|recorder| recorder.finish(report))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Command {
    Check,
    Run,
}
