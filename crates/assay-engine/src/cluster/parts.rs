//! The pieces of one file, which workers write beside it for the driver to join.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::orders::{encode, unreadable};
use crate::error::{Error, Result};

/// A job's pieces wait on disk until it ends, so a large table takes several jobs.
pub(super) const SLOTS_PER_JOB: usize = 512;

/// A hidden folder that only this user can open. Dropping it removes it, with whatever a lost worker left there.
pub(crate) struct PartsFolder(Place);

/// Where workers leave pieces. `None` if they are to send them.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Place(Option<String>);

#[derive(Serialize, Deserialize)]
enum Receipt {
    Written {
        name: u128,
        bytes: usize,
    },
    /// The piece itself follows.
    Sent,
}

impl PartsFolder {
    pub fn new(path: Option<&Path>) -> Self {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        Self(Place(path.and_then(Path::to_str).filter(|path| builder.create(path).is_ok()).map(str::to_owned)))
    }

    pub fn place(&self) -> Place {
        self.0.clone()
    }

    /// The piece that a worker [handed over](Place::hand_over).
    pub fn collect(&self, receipt: Result<Vec<u8>>) -> Result<Vec<u8>> {
        let receipt = receipt?;
        let (path, bytes) = match postcard::take_from_bytes(&receipt).map_err(unreadable)? {
            (Receipt::Sent, piece) => return Ok(piece.to_vec()),
            (Receipt::Written { name, bytes }, _) => (self.0.path(name).unwrap_or_default(), bytes),
        };
        match fs::read(&path).and_then(|piece| fs::remove_file(&path).map(|()| piece)) {
            Ok(piece) if piece.len() == bytes => Ok(piece),
            Ok(_) => Err(Error::Io("a part that a worker wrote is not whole".into())),
            Err(cause) => Err(Error::Io(format!("a part that a worker wrote can't be read: {cause}"))),
        }
    }
}

impl Drop for PartsFolder {
    fn drop(&mut self) {
        let _ = self.0.0.as_ref().map(fs::remove_dir_all);
    }
}

impl Place {
    /// Writes a piece, and returns its receipt. A worker that can't write there sends the piece with it: the
    /// destination may be on a disk of the driver's own.
    pub fn hand_over(&self, piece: &[u8]) -> Result<Vec<u8>> {
        // A task that is run again must not meet the files of its first try.
        let name = Uuid::new_v4().as_u128();
        match self.path(name).map(|path| write(&path, piece)) {
            Some(Ok(())) => encode(&Receipt::Written { name, bytes: piece.len() }),
            _ => Ok([&encode(&Receipt::Sent)?, piece].concat()),
        }
    }

    fn path(&self, name: u128) -> Option<PathBuf> {
        Some(Path::new(self.0.as_ref()?).join(format!("{name:032x}")))
    }
}

/// On a network's disk, only a sync shows that the bytes arrived.
fn write(path: &Path, piece: &[u8]) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(piece).and_then(|()| file.sync_data()).inspect_err(|_| drop(fs::remove_file(path)))
}
