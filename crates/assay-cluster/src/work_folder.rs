//! Where Ballista keeps a worker's shuffles. They hold rows, and must have names.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::{NamedTempFile, TempDir};

const PREFIX: &str = "assay-worker-";
const LOCK: &str = "lock";

/// A folder that only its owner can read. It goes when this is dropped, or after a crash when the next one is made.
pub(crate) struct WorkFolder {
    _lock: File,
    folder: TempDir,
}

impl WorkFolder {
    pub fn new() -> io::Result<Self> {
        Self::new_in(&std::env::temp_dir()).map_err(|error| {
            io::Error::other(format!("cannot make a folder for shuffles ({error}); TMPDIR says where it goes"))
        })
    }

    fn new_in(parent: &Path) -> io::Result<Self> {
        let others =
            fs::read_dir(parent)?.flatten().filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
        for other in others.map(|entry| entry.path()) {
            if File::open(other.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
                // What can't be removed is no reason not to work.
                let _ = fs::remove_dir_all(other);
            }
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        // It gets its name once it is held, so that a worker which starts just now can't take it for abandoned.
        let lock = NamedTempFile::new_in(&folder)?;
        lock.as_file().lock()?;
        Ok(Self { _lock: lock.persist(folder.path().join(LOCK))?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
