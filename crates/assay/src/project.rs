use std::path::Path;

use crate::{Diagnostic, Error};

/// A valid project: its tables, checks and rules. Loading one reads no data, and printing one shows only its tables'
/// names.
#[derive(Debug, Clone)]
pub struct Project(pub(crate) assay_core::Project);

impl Project {
    /// Loads a project file, or the `assay.yaml` in a folder. [`Error::Invalid`] holds all of its mistakes.
    ///
    /// Rules that its files don't define come from the registry in the store beside it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        assay_core::Project::load(path).map(Self)
    }

    /// Like [`Project::load`], with the registry in the store at this URL.
    pub fn load_with_store(path: impl AsRef<Path>, store: &str) -> Result<Self, Error> {
        assay_core::Project::load_with_store(path, Some(store)).map(Self)
    }

    /// What is allowed in it, but probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.0.warnings()
    }
}
