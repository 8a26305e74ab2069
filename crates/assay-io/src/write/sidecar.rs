//! The ledger of a CSV file, which has no room for one of its own.
//!
//! Two files can't change in one step. So the sidecar is written first, with the ledgers from before and after,
//! and the CSV file's digest tells which of the two holds.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::WriteError;
use super::digest::digest;
use super::ledger::{Ledger, unreadable};
use super::paths::beside;
use super::staging::{Readers, StagedFile};

/// One version of a CSV file, and what it holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Version {
    pub sha256: String,
    pub ledger: Ledger,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Sidecar {
    pub before: Version,
    pub after: Version,
    /// Settles it when something else has edited the CSV file, so that neither digest matches.
    pub committed: bool,
}

impl Sidecar {
    /// The version that `csv`, which must exist, is in now.
    pub(super) fn current(csv: &Path) -> Result<Version, WriteError> {
        let sha256 = digest(fs::File::open(csv)?)?;
        let sidecar: Self = match fs::read(path(csv)) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(unreadable)?,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Version { sha256, ..Version::default() }),
            Err(error) => return Err(error.into()),
        };
        let is_after = sidecar.after.sha256 == sha256 || (sidecar.committed && sidecar.before.sha256 != sha256);
        Ok(Version { sha256, ledger: if is_after { sidecar.after.ledger } else { sidecar.before.ledger } })
    }

    pub(super) fn stage(&self, csv: &Path) -> Result<StagedFile, WriteError> {
        let mut file = StagedFile::replacing_leftover(staging_path(csv), &path(csv), Readers::Usual)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.sync()?;
        Ok(file)
    }
}

fn path(csv: &Path) -> PathBuf {
    beside(csv, "assay-ledger")
}

pub(super) fn staging_path(csv: &Path) -> PathBuf {
    beside(csv, "assay-ledger-staged")
}
