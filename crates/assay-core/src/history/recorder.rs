//! A run's side of the history: earlier figures on the way in, its record on the way out.

use std::sync::OnceLock;

use assay_engine::records::violations;
use assay_io::write::RecordFile;
use assay_model::{Project, Report, TableReport};
use assay_store::{NewRun, NewTable, SourceColumn};
use chrono::{DateTime, Utc};

use super::definitions::describe;
use super::{Address, Connection};
use crate::Error;
use crate::violations::Tally;

pub(crate) struct Recorder {
    address: Address,
    now: DateTime<Utc>,
    connection: OnceLock<Result<Connection, String>>,
}

/// What is recorded besides the report. The lists have an entry for each of its tables.
pub(crate) struct Entry<'a> {
    pub project: &'a Project,
    pub command: &'static str,
    pub by: String,
    pub is_finished: bool,
    pub is_partial: bool,
    pub evidence: Option<String>,
    pub tallies: &'a [Tally],
    pub columns: &'a [Option<Vec<SourceColumn>>],
    /// Each source file's id as a load; none where they were not worked out.
    pub loads: &'a [Vec<String>],
}

impl Recorder {
    pub(crate) fn new(address: Address, now: DateTime<Utc>) -> Self {
        Self { address, now, connection: OnceLock::new() }
    }

    /// Connects on the first call.
    pub(crate) fn connection(&self) -> Result<&Connection, Error> {
        let connection = self.connection.get_or_init(|| {
            self.address
                .connect()
                .map_err(|error| format!("{error}; --store names another, and --no-history does without"))
        });
        connection.as_ref().map_err(|cause| Error::Io(cause.clone()))
    }

    pub(crate) fn start_evidence(&self, name: &str) -> Result<RecordFile, Error> {
        let connection = self.connection()?;
        connection.make_evidence_folder()?;
        Ok(RecordFile::create(&connection.evidence_file(name), violations::schema())?)
    }

    pub(crate) fn record(&self, report: &Report, entry: Entry) -> Result<(), Error> {
        let tables = report.tables.iter().zip(entry.tallies).zip(entry.loads);
        let table =
            |((report, tally), loads): ((&TableReport, _), &Vec<_>)| describe(entry.project, report, tally, loads);
        let root = entry.project.root.join(".");
        let run = NewRun {
            report,
            command: entry.command.into(),
            by: entry.by,
            project: root.canonicalize().unwrap_or(root).display().to_string(),
            is_finished: entry.is_finished,
            is_partial: entry.is_partial,
            evidence: entry.evidence,
            tables: tables
                .map(table)
                .zip(entry.columns)
                .map(|(table, it)| NewTable { columns: it.clone(), ..table })
                .collect(),
        };
        let connection = self.connection()?;
        connection.call(connection.store.record(&run))
    }

    pub(crate) fn finish(&self, report: &Report) -> Result<(), Error> {
        let connection = self.connection()?;
        connection.call(connection.store.finish(report))
    }
}

impl assay_engine::History for Recorder {
    fn last(&self, table: &str, metric: &str, count: usize) -> Result<Vec<f64>, String> {
        let figures = self.connection().and_then(|it| it.call(it.store.last(table, metric, count, self.now)));
        figures.map_err(|error| error.to_string())
    }
}

/// The name of the account that this process runs as.
pub(crate) fn current_user() -> String {
    whoami::username().unwrap_or_else(|_| "unknown".into())
}
