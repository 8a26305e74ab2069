//! A run's side of the history: earlier figures on the way in, its record on the way out.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use assay_model::{Project, Report, TableReport};
use assay_store::{NewCheck, NewRun, NewSource, NewTable, SourceColumn};
use chrono::{DateTime, Utc};
use serde_json::json;

use super::{Address, Connection};
use crate::Error;
use crate::violations::{self, RecordFile, Tally};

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
        RecordFile::create(&connection.evidence_file(name), violations::schema())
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

fn describe(project: &Project, report: &TableReport, tally: &Tally, loads: &[String]) -> NewTable {
    let table = &project.tables[&report.name];
    let by_name: std::collections::HashMap<_, _> = table.checks.iter().map(|check| (&check.name, check)).collect();
    let checks = report.checks.iter().zip(&tally.by_check).map(|(reported, &violations)| {
        let definition = by_name.get(&reported.name).map(|check| {
            json!({
                "definition": check.definition,
                "filter": check.filter.as_ref().map(|filter| filter.text()),
                "nulls": check.nulls,
                "reads": masks(project, check.references.iter().chain([&table.name])),
            })
        });
        NewCheck { definition: definition.unwrap_or_default(), violations }
    });
    let sources = (0..report.sources.len()).map(|file| {
        let counts = tally.by_file.range((file, 0)..(file + 1, 0));
        NewSource {
            digest: loads.get(file).cloned(),
            violations: counts.map(|(&(_, check), &count)| (report.checks[check].name.clone(), count)).collect(),
        }
    });
    // The source's location is left out, as a URL can hold a password. Its files are recorded.
    let definition = json!({
        "key": table.key,
        "filter": table.filter.as_ref().map(|filter| filter.text()),
        "columns": table.columns,
        "max_rejected": table.max_rejected,
        "publish_mode": table.publish.as_ref().map(|publish| publish.mode),
    });
    NewTable { definition, columns: None, checks: checks.collect(), sources: sources.collect() }
}

/// A source's columns. Text has no sizes of number, so a load with only whole amounts is of the same type as any.
pub(crate) fn source_columns(table: &assay_io::Table) -> Vec<SourceColumn> {
    let column = |(place, name): (usize, &String)| {
        let column_type = table.column(place).filter(|info| !info.all_null).map(|info| match &info.data_type {
            found if info.inferred && found.is_numeric() => "number".to_owned(),
            found => assay_io::convert::type_name(found),
        });
        SourceColumn { name: name.clone(), column_type }
    };
    table.names().iter().enumerate().map(column).collect()
}

/// Each table with its sensitive columns, from which a later reader can tell what a check's figures may give away.
fn masks<'a>(project: &'a Project, tables: impl Iterator<Item = &'a String>) -> BTreeMap<&'a String, Vec<&'a String>> {
    let sensitive = |name: &String| {
        let columns = project.tables.get(name).into_iter().flat_map(|table| &table.columns);
        columns.filter(|(_, settings)| settings.sensitive).map(|(column, _)| column).collect()
    };
    tables.map(|name| (name, sensitive(name))).collect()
}
