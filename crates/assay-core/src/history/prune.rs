//! Retention by age.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use assay_io::write::{remove_if_present, remove_leftover};
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::{Connection, History};
use crate::Error;

/// A file that no run claims may belong to one that is still going. After this long, it belongs to one that was killed.
const ORPHAN_AGE: Duration = Duration::from_secs(24 * 3600);

/// What to forget. By default, nothing.
#[derive(Clone, Debug, Default)]
pub struct Retention {
    evidence_before: Option<DateTime<Utc>>,
    runs_before: Option<DateTime<Utc>>,
    dry_run: bool,
}

impl Retention {
    /// Forgets the failing rows of runs older than `time`, and keeps their counts.
    pub fn evidence_before(self, time: DateTime<Utc>) -> Self {
        Self { evidence_before: Some(time), ..self }
    }

    /// Forgets runs older than `time` altogether.
    pub fn runs_before(self, time: DateTime<Utc>) -> Self {
        Self { runs_before: Some(time), ..self }
    }

    /// Only counts what would go.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }
}

/// What was forgotten, or would be.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Pruned {
    /// Whole runs.
    pub runs: u64,
    /// Violations whose evidence went.
    pub violations: u64,
    /// Whether it is all still there.
    pub dry_run: bool,
}

impl History {
    /// Forgets what is older than `retention` allows. Published and quarantined rows are never touched.
    pub fn prune(&self, retention: &Retention) -> Result<Pruned, Error> {
        let mut pruned = Pruned { dry_run: retention.dry_run, ..Pruned::default() };
        let (Some(connection), Some(evidence_before)) =
            (&self.connection, retention.evidence_before.max(retention.runs_before))
        else {
            return Ok(pruned);
        };
        let store = &connection.store;
        pruned.violations = connection.call(store.expired(evidence_before))?.violations;
        if let Some(time) = retention.runs_before {
            pruned.runs = connection.call(store.expired(time))?.runs;
        }
        if retention.dry_run {
            return Ok(pruned);
        }
        // Files go first: if this is interrupted, the store still names those that are left.
        for name in connection.call(store.evidence_before(evidence_before))? {
            let file = connection.evidence_file(&name);
            remove_if_present(&file).map_err(|error| cannot_remove(&file, error))?;
        }
        connection.call(store.prune_evidence(evidence_before))?;
        if let Some(time) = retention.runs_before {
            connection.call(store.prune_runs(time))?;
        }
        remove_orphans(connection)?;
        Ok(pruned)
    }
}

fn remove_orphans(connection: &Connection) -> Result<(), Error> {
    let claimed: HashSet<_> =
        connection.call(connection.store.evidence_before(DateTime::<Utc>::MAX_UTC))?.into_iter().collect();
    let folder = connection.evidence_folder();
    let sweep = || {
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            let age = entry.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
            if age > Some(ORPHAN_AGE) && !claimed.contains(&*entry.file_name().to_string_lossy()) {
                remove_leftover(&entry.path())?;
            }
        }
        io::Result::Ok(())
    };
    match sweep() {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(cannot_remove(&folder, error)),
        _ => Ok(()),
    }
}

fn cannot_remove(path: &Path, error: io::Error) -> Error {
    Error::Io(format!("cannot remove the evidence in {}: {error}", path.display()))
}
