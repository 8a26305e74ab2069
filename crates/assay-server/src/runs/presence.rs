//! Which servers of this project folder are alive. Each holds a lock on a file, which the system frees when it dies.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

pub(super) struct Presence {
    pub server: String,
    folder: PathBuf,
    _lock: Option<File>,
}

impl Presence {
    /// Where files can't be locked, others go by this server's heartbeats alone.
    pub(super) fn announce(root: &Path, store: &str) -> Self {
        let server = uuid::Uuid::new_v4().simple().to_string();
        let folder = root.join(".assay/servers").join(Path::new(store).file_name().unwrap_or_default());
        Self { _lock: lock(&folder, &server).ok(), server, folder }
    }

    /// The servers that died without a word.
    pub(super) fn dead(&self) -> Vec<String> {
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let others = names.filter_map(|entry| entry.file_name().into_string().ok());
        let is_free =
            |name: &String| File::open(self.folder.join(name)).is_ok_and(|file| file.try_lock_shared().is_ok());
        others.filter(|name| *name != self.server && !name.starts_with('.')).filter(is_free).collect()
    }

    pub(super) fn forget(&self, server: &str) {
        let _ = fs::remove_file(self.folder.join(server));
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.forget(&self.server);
    }
}

/// The file gets its name only once it is locked, or it would pass for a dead server's.
fn lock(folder: &Path, server: &str) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = NamedTempFile::new_in(folder)?;
    file.as_file().try_lock()?;
    Ok(file.persist(folder.join(server))?)
}
