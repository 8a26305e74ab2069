//! A file that appears whole or not at all, and is on disk before it appears.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::paths::beside;

/// Syncing as it goes lets the disk work while rows are still being encoded.
const SYNC_EVERY_BYTES: usize = 16 << 20;
const PARTS_SUFFIX: &str = "-parts";

/// Who may read a new file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    /// Those who could read the file that it replaces; else as the umask says.
    Usual,
    /// Its owner alone.
    Owner,
}

/// A hidden file beside its target. Dropping it removes it.
#[derive(Debug)]
pub struct StagedFile {
    file: File,
    path: TempPath,
    target: PathBuf,
    unsynced: usize,
}

impl StagedFile {
    /// Stages under a random name, so that it needs no lock.
    pub fn new(target: &Path, readers: Readers) -> io::Result<Self> {
        let name = format!("assay-{:016x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()));
        Self::at(beside(target, &name), target, readers)
    }

    /// Stages under a fixed name, which the caller must have locked. What a killed run left there is removed.
    pub(super) fn replacing_leftover(path: PathBuf, target: &Path, readers: Readers) -> io::Result<Self> {
        remove_if_present(&path)?;
        Self::at(path, target, readers)
    }

    fn at(path: PathBuf, target: &Path, readers: Readers) -> io::Result<Self> {
        let inherited = fs::metadata(target).ok().filter(|_| readers == Readers::Usual).map(|old| old.permissions());
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        if readers == Readers::Owner || inherited.is_some() {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let file = options.write(true).create_new(true).open(&path)?;
        let path = TempPath::try_from_path(path)?;
        if let Some(permissions) = inherited {
            file.set_permissions(permissions)?;
        }
        Ok(Self { file, path, target: target.into(), unsynced: 0 })
    }

    /// Where other machines may leave its pieces.
    pub(super) fn parts_folder(&self) -> PathBuf {
        parts_folder(&self.path)
    }

    /// Puts the bytes on disk. A full disk shows here at the latest.
    pub fn sync(&mut self) -> io::Result<()> {
        if self.unsynced > 0 {
            self.file.sync_all()?;
            self.unsynced = 0;
        }
        Ok(())
    }

    /// Moves the file onto its target.
    pub fn commit(mut self) -> io::Result<()> {
        self.sync()?;
        self.path.persist(&self.target).map_err(|failure| failure.error)?;
        sync_parent(&self.target)
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced >= SYNC_EVERY_BYTES {
            self.sync()?;
        }
        let written = self.file.write(bytes)?;
        self.unsynced += written;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Makes a folder and those above it, durably.
pub fn make_folder(folder: &Path) -> io::Result<()> {
    let missing: Vec<_> = folder.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.exists()).collect();
    fs::create_dir_all(folder)?;
    missing.into_iter().try_for_each(sync_parent)
}

/// Removes a file, unless it is gone already.
pub fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

pub(super) fn parts_folder(staged: &Path) -> PathBuf {
    let mut name = staged.as_os_str().to_owned();
    name.push(PARTS_SUFFIX);
    name.into()
}

/// Removes a file that a killed run left, or the folder of its pieces.
pub fn remove_leftover(path: &Path) -> io::Result<()> {
    let is_parts = path.as_os_str().as_encoded_bytes().ends_with(PARTS_SUFFIX.as_bytes()) && path.is_dir();
    if is_parts { fs::remove_dir_all(path) } else { remove_if_present(path) }
}

/// A new name survives a power cut only once its folder is synced.
fn sync_parent(path: &Path) -> io::Result<()> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if cfg!(unix) { File::open(parent)?.sync_all() } else { Ok(()) }
}
