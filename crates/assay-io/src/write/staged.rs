//! A destination's next version, complete and waiting for its commit.

use super::sidecar::Sidecar;
use super::staging::StagedFile;
use super::tables::{self, Staging};
use super::{Locked, WriteError};

/// Rows that are ready to appear.
#[derive(Debug)]
pub struct Staged<'a> {
    pub(super) locked: &'a Locked,
    pub(super) ready: Ready<'a>,
    pub(super) rows: u64,
}

#[derive(Debug)]
pub(super) enum Ready<'a> {
    /// A hidden file, safe on disk.
    File(StagedFile, Option<Box<(Sidecar, StagedFile)>>),
    Table(Staging<'a>),
}

impl Staged<'_> {
    /// The rows that were added, as the destination's writer counted them.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Whether one transaction holds both, which must then go through one call of [`Self::commit_together`].
    pub fn commits_with(&self, other: &Self) -> bool {
        matches!((&self.ready, &other.ready), (Ready::Table(one), Ready::Table(other)) if one.commits_with(other))
    }

    /// Makes the rows appear.
    pub fn commit(self) -> Result<(), WriteError> {
        let destination = &self.locked.destination;
        let outcome = match self.ready {
            Ready::Table(Staging::Postgres(table)) => tables::commit_together(&[&table]).map_err(|(_, error)| error),
            Ready::Table(Staging::Delta(table)) => table.commit(),
            Ready::File(file, None) => file.commit().map_err(WriteError::new),
            Ready::File(file, Some(sidecar)) => {
                let (sidecar, sidecar_file) = *sidecar;
                sidecar_file.commit().and_then(|()| file.commit()).map_err(WriteError::new).inspect(|()| {
                    // The rows are published, and the digests say so. The mark only matters if the file is edited later.
                    let _ = Sidecar { committed: true, ..sidecar }.stage(&destination.path).map(StagedFile::commit);
                })
            }
        };
        outcome.map_err(|error| error.at(&destination.shown))
    }

    /// Commits the tables of one transaction, each given after those that it refers to. The error has the place of
    /// the one at fault. Nothing has changed then, and the others may be tried without it.
    ///
    /// # Panics
    /// Unless each [`Self::commits_with`] the others.
    pub fn commit_together(staged: &[&Self]) -> Result<(), (usize, WriteError)> {
        let tables = staged.iter().map(|it| match &it.ready {
            Ready::Table(Staging::Postgres(table)) if it.commits_with(staged[0]) => table,
            _ => panic!("only the tables of one transaction commit together"),
        });
        let outcome = tables::commit_together(&tables.collect::<Vec<_>>());
        outcome.map_err(|(place, error)| (place, error.at(&staged[place].locked.destination.shown)))
    }
}
