//! One writer at a time. The system drops a lock when its process dies, so none is ever stale.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::WriteError;
use super::paths::is_same_file;

/// How long a run waits for another to finish with a destination.
pub const LOCK_PATIENCE: Duration = Duration::from_secs(30 * 60);
const RETRY_AFTER: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub(super) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub(super) fn acquire(path: PathBuf, is_cancelled: &dyn Fn() -> bool) -> Result<Self, WriteError> {
        let started = Instant::now();
        loop {
            let file = match OpenOptions::new().write(true).create(true).truncate(false).open(&path) {
                // Another user's lock can still be waited for.
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                    File::open(&path).map_err(|_| error)?
                }
                opened => opened?,
            };
            match file.try_lock() {
                // The holder before us removes the file as it leaves, and a lock on a removed file excludes nobody.
                Ok(()) => match (file.metadata()?, fs::metadata(&path)) {
                    (held, Ok(named)) if is_same_file(&held, &named) => return Ok(Self { path, _file: file }),
                    _ => continue,
                },
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) if is_cancelled() => return Err(WriteError::Cancelled),
                Err(TryLockError::WouldBlock) if started.elapsed() > LOCK_PATIENCE => {
                    let minutes = LOCK_PATIENCE.as_secs() / 60;
                    return Err(WriteError::new(format!("another run has held it for over {minutes} minutes")));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(RETRY_AFTER),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A lock file left behind is harmless: the next run takes it over.
        let _ = fs::remove_file(&self.path);
    }
}
