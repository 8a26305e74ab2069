//! The store behind blocking calls, and the folder of its evidence.

use std::fs::{self, DirBuilder};
use std::path::{Path, PathBuf};

use assay_store::{Location, Store, StoreError};
use tokio::runtime::{Builder, Runtime};

use crate::{Error, Options};

const FOLDER: &str = ".assay";

/// Where a project's history is. Working it out touches nothing.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    location: Location,
    /// `.assay` beside the project.
    folder: PathBuf,
}

#[derive(Debug)]
pub(crate) struct Connection {
    pub store: Store,
    address: Address,
    /// Taken only to shut it down.
    runtime: Option<Runtime>,
}

impl Address {
    pub(crate) fn new(root: &Path, store: Option<&str>) -> Result<Self, Error> {
        let folder = root.join(FOLDER);
        let location = match store {
            Some(url) => url.parse().map_err(|error: StoreError| Error::Usage(error.to_string()))?,
            None => Location::Sqlite(folder.join("history.sqlite")),
        };
        Ok(Self { location, folder })
    }

    /// `None` if the run keeps no history.
    pub(crate) fn for_run(root: &Path, options: &Options) -> Result<Option<Self>, Error> {
        (!options.no_history).then(|| Self::new(root, options.store.as_deref())).transpose()
    }

    /// False for a SQLite file that no run has made yet.
    pub(crate) fn may_exist(&self) -> bool {
        !matches!(&self.location, Location::Sqlite(file) if matches!(file.try_exists(), Ok(false)))
    }

    pub(crate) fn connect(&self) -> Result<Connection, Error> {
        let open = || {
            if matches!(&self.location, Location::Sqlite(file) if file.starts_with(&self.folder)) {
                self.make_folder()?;
            }
            let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
            let store = wait(&runtime, Store::open(&self.location));
            match store {
                Ok(store) => Ok(Connection { store, address: self.clone(), runtime: Some(runtime) }),
                Err(error) => {
                    runtime.shutdown_background();
                    Err(error)
                }
            }
        };
        open().map_err(|error| self.explain(error))
    }

    /// The folder holds values of failing rows, so it is private and stays out of version control.
    fn make_folder(&self) -> std::io::Result<()> {
        if self.folder.is_dir() {
            return Ok(());
        }
        make_private(&self.folder)?;
        fs::write(self.folder.join(".gitignore"), "*\n")
    }

    fn explain(&self, error: StoreError) -> Error {
        match error {
            StoreError::Address(why) | StoreError::NoSuchRun(why) => Error::Usage(why),
            other => Error::Io(format!("cannot use the history in {}: {other}", self.location)),
        }
    }
}

/// Where the store of the project in `root` is, with the folder `.assay` made.
pub fn store_location(root: &Path, store: Option<&str>) -> Result<Location, Error> {
    let address = Address::new(root, store)?;
    address.make_folder().map_err(|error| address.explain(error.into()))?;
    Ok(address.location)
}

impl Connection {
    /// Waits for a call on [`Self::store`].
    pub(crate) fn call<T: Send>(&self, call: impl Future<Output = Result<T, StoreError>> + Send) -> Result<T, Error> {
        let runtime = self.runtime.as_ref().expect("the runtime lives as long as the connection");
        wait(runtime, call).map_err(|error| self.address.explain(error))
    }

    /// Where this store's evidence files are.
    pub(crate) fn evidence_folder(&self) -> PathBuf {
        self.address.folder.join("evidence").join(file_name(self.store.id()))
    }

    pub(crate) fn evidence_file(&self, name: &str) -> PathBuf {
        self.evidence_folder().join(file_name(name))
    }

    pub(crate) fn make_evidence_folder(&self) -> Result<(), Error> {
        let folder = self.evidence_folder();
        let made = self.address.make_folder().and_then(|()| make_private(&folder));
        made.map_err(|error| Error::Io(format!("cannot make {}: {error}", folder.display())))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            wait(&runtime, self.store.close());
            runtime.shutdown_background();
        }
    }
}

/// Names come from a store that others may share, and must not lead out of the evidence folder.
fn file_name(name: &str) -> &std::ffi::OsStr {
    Path::new(name).file_name().unwrap_or("unnamed".as_ref())
}

/// Tokio forbids blocking on a thread that runs async code, so such a caller's wait is moved to another.
fn wait<T: Send>(runtime: &Runtime, future: impl Future<Output = T> + Send) -> T {
    if tokio::runtime::Handle::try_current().is_err() {
        return runtime.block_on(future);
    }
    let outcome = std::thread::scope(|scope| scope.spawn(|| runtime.block_on(future)).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn make_private(folder: &Path) -> std::io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
