//! Delta Lake tables, on disk or in an object store. Delta Kernel reads and writes their logs.

mod source;

use std::path::Path;
use std::sync::Arc;

use delta_kernel::{KernelError, Snapshot, SnapshotRef};
use delta_kernel_default_engine::executor::tokio::TokioMultiThreadExecutor;
use delta_kernel_default_engine::{DefaultEngine, DefaultEngineBuilder};
use futures::TryStreamExt;
use object_store::local::LocalFileSystem;
use object_store::{ObjectStore, ObjectStoreExt};
use url::Url;

pub(crate) use self::source::DeltaSource;
use crate::files::{GLOB_MARKS, local_path};
use crate::objects::{Bucket, Prefix};
use crate::waiting::{runtime, wait};
use crate::{BATCH_ROWS, IoError};

const LOG: &str = "_delta_log";

/// Where a Delta table is, or may come to be.
pub(crate) struct DeltaFolder {
    /// It ends in a slash.
    pub url: Url,
    pub store: Arc<dyn ObjectStore>,
    pub engine: Arc<DefaultEngine<TokioMultiThreadExecutor>>,
    bucket: Option<Arc<Bucket>>,
}

impl DeltaFolder {
    pub fn local(path: &Path) -> Result<Self, String> {
        let path = std::fs::canonicalize(path).map_err(|error| error.to_string())?;
        let url = Url::from_directory_path(path).map_err(|()| "its path can't be written as a URL")?;
        Ok(Self::new(url, Arc::new(LocalFileSystem::new()), None))
    }

    pub fn in_bucket(prefix: &Prefix) -> Result<Self, String> {
        let mut url = Url::parse(&prefix.bucket.url).map_err(|error| error.to_string())?;
        let parts = prefix.key.split('/').filter(|part| !part.is_empty()).chain([""]);
        url.path_segments_mut().map_err(|()| "this is not a valid URL")?.extend(parts);
        Ok(Self::new(url, prefix.bucket.store.clone(), Some(prefix.bucket.clone())))
    }

    /// `None` if there is no Delta table there. For a local path, that is found without starting anything.
    pub fn find(location: &str, root: &Path, options: &[(String, String)]) -> Result<Option<Self>, IoError> {
        let failed = |cause| IoError::new(location, cause);
        let Some(prefix) = Prefix::of(location, options)? else {
            let path = root.join(local_path(location)?);
            let is_table = !location.trim().is_empty() && path.join(LOG).is_dir();
            return is_table.then(|| Self::local(&path)).transpose().map_err(failed);
        };
        // Reading one object must not take the right to list its bucket.
        if prefix.key.contains(GLOB_MARKS) || Self::is_object(&prefix) {
            return Ok(None);
        }
        let folder = Self::in_bucket(&prefix).map_err(failed)?;
        Ok(folder.has_log().map_err(failed)?.then_some(folder))
    }

    fn is_object(prefix: &Prefix) -> bool {
        let key = prefix.path(&prefix.key).ok().filter(|_| !prefix.key.is_empty() && !prefix.key.ends_with('/'));
        key.is_some_and(|key| wait(prefix.bucket.store.head(&key)).is_ok_and(|meta| meta.size > 0))
    }

    fn new(url: Url, store: Arc<dyn ObjectStore>, bucket: Option<Arc<Bucket>>) -> Self {
        let executor = Arc::new(TokioMultiThreadExecutor::new(runtime().handle().clone()));
        let builder = DefaultEngineBuilder::new(store.clone()).with_task_executor(executor);
        let engine = builder.with_batch_size(BATCH_ROWS.try_into().expect("a batch has rows")).build();
        Self { url, store, engine: engine.into(), bucket }
    }

    /// The same place, in a store that holds nothing.
    pub fn over_nothing(&self) -> Self {
        Self::new(self.url.clone(), Arc::new(object_store::memory::InMemory::new()), None)
    }

    pub fn has_log(&self) -> Result<bool, String> {
        let log = self.path(LOG)?;
        let first = wait(async { self.store.list(Some(&log)).try_next().await });
        let explain = |error| self.bucket.as_ref().map_or_else(|| format!("{error}"), |bucket| bucket.explain(&error));
        first.map(|first| first.is_some()).map_err(explain)
    }

    /// The store's name for a file of the table. `file` is relative, and spelled as in a URL.
    pub fn path(&self, file: &str) -> Result<object_store::path::Path, String> {
        let url = self.url.join(file).map_err(|error| error.to_string())?;
        object_store::path::Path::from_url_path(url.path()).map_err(|error| error.to_string())
    }

    pub fn snapshot(&self, version: Option<u64>) -> Result<SnapshotRef, String> {
        let builder = Snapshot::builder_for(&self.url);
        let builder = if let Some(version) = version { builder.at_version(version) } else { builder };
        builder.build(&*self.engine).map_err(|error| self.explain(error))
    }

    pub fn explain(&self, error: KernelError) -> String {
        match (error, &self.bucket) {
            (KernelError::Backtraced { source, .. }, _) => self.explain(*source),
            (error, Some(bucket)) => bucket.hide(error),
            (error, None) => error.to_string(),
        }
    }
}
