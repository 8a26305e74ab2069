//! What earlier runs found.

mod connection;
mod definitions;
mod prune;
mod recorder;

use std::path::Path;

use assay_store::{RunFilter, RunSummary, StoredRun, TableRun};
use chrono::{DateTime, Utc};

pub use connection::store_location;
pub(crate) use connection::{Address, Connection};
pub(crate) use definitions::source_columns;
pub use prune::{Pruned, Retention};
pub(crate) use recorder::{Entry, Recorder, current_user};

use crate::Error;

/// Stands for the newest run wherever a run is named.
pub(crate) const LAST: &str = "last";

/// A project's recorded runs and their violations.
#[derive(Debug)]
pub struct History {
    /// `None` until a first run has made the store.
    connection: Option<Connection>,
}

/// Which runs to list. By default, the newest 20.
#[derive(Clone, Debug)]
pub struct RunQuery(RunFilter);

impl Default for RunQuery {
    fn default() -> Self {
        Self(RunFilter { limit: 20, ..RunFilter::default() })
    }
}

impl RunQuery {
    /// Only runs that judged this table.
    pub fn table(mut self, name: impl Into<String>) -> Self {
        self.0.table = Some(name.into());
        self
    }

    /// Only runs older than this one: the next page.
    pub fn before(mut self, run: impl Into<String>) -> Self {
        self.0.before = Some(run.into());
        self
    }

    /// At most this many.
    pub fn limit(mut self, runs: u32) -> Self {
        self.0.limit = runs;
        self
    }
}

impl History {
    /// Opens the history of the project at `path`, its file or its folder: in `store` if that is given, else beside it.
    ///
    /// The project file is not read, so the history opens even when the project no longer loads.
    pub fn open(path: impl AsRef<Path>, store: Option<&str>) -> Result<Self, Error> {
        let path = path.as_ref();
        let root = match path.metadata() {
            Ok(found) if found.is_dir() => path,
            Ok(_) => path.parent().unwrap_or(path),
            Err(error) => return Err(Error::Usage(format!("cannot find the project {}: {error}", path.display()))),
        };
        Self::at(&Address::new(root, store)?)
    }

    pub(crate) fn at(address: &Address) -> Result<Self, Error> {
        Ok(Self { connection: address.may_exist().then(|| address.connect()).transpose()? })
    }

    /// Runs, newest first.
    pub fn runs(&self, query: &RunQuery) -> Result<Vec<RunSummary>, Error> {
        let Some(connection) = &self.connection else { return Ok(Vec::new()) };
        let mut filter = query.0.clone();
        filter.before = filter.before.map(|run| self.find(&run, None).map(|run| run.run_id)).transpose()?;
        connection.call(connection.store.runs(&filter))
    }

    /// One run as it read then, whatever has been edited since. `run` is its id, the start of that, or `last`.
    pub fn show(&self, run: &str) -> Result<StoredRun, Error> {
        let connection = self.connection()?;
        connection.call(connection.store.details(self.find(run, None)?))
    }

    /// A table's newest `limit` runs from `since` on, newest first, each with its violations by check and by source.
    pub fn table(&self, name: &str, since: Option<DateTime<Utc>>, limit: u32) -> Result<Vec<TableRun>, Error> {
        let connection = self.connection()?;
        let runs = connection.call(connection.store.history(name, since, limit))?;
        if runs.is_empty() {
            self.find(LAST, Some(name))?;
        }
        Ok(runs)
    }

    /// `last` is the newest run of `table`, where one is given.
    pub(crate) fn find(&self, run: &str, table: Option<&str>) -> Result<RunSummary, Error> {
        let connection = self.connection()?;
        if run != LAST {
            return connection.call(connection.store.find_run(run));
        }
        let newest = RunFilter { table: table.map(str::to_owned), before: None, limit: 1 };
        connection.call(connection.store.runs(&newest))?.pop().ok_or_else(|| match table {
            Some(table) => Error::Usage(format!("no recorded run has a table `{table}`")),
            None => no_runs(),
        })
    }

    pub(crate) fn connection(&self) -> Result<&Connection, Error> {
        self.connection.as_ref().ok_or_else(no_runs)
    }
}

fn no_runs() -> Error {
    Error::Usage("no run has been recorded yet; `assay check` and `assay run` record theirs".into())
}
