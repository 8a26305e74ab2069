//! What a project names outside its own text: files, variables and the registry's rules.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use assay_model::Files;
use assay_model::definition::RuleDefinition;

use crate::history::{Address, Connection};

#[derive(Default)]
pub(crate) struct Disk {
    given: Vec<String>,
    registry: Option<Address>,
    /// Opened for the first rule that the project doesn't define.
    connection: OnceCell<Result<Connection, String>>,
}

impl Disk {
    pub(crate) fn new(registry: Address, given: &[String]) -> Self {
        Self { given: given.to_vec(), registry: Some(registry), connection: OnceCell::new() }
    }
}

impl Files for Disk {
    fn is_given(&self, table: &str) -> bool {
        self.given.iter().any(|given| given == table)
    }

    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn glob(&self, root: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
        let pattern = Path::new(&glob::Pattern::escape(&root.to_string_lossy())).join(pattern);
        // Editors keep lock and backup files under names that start with a dot.
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let paths = glob::glob_with(&pattern.to_string_lossy(), options).map_err(|error| error.msg.to_owned())?;
        paths.map(|path| path.map_err(|error| error.to_string())).collect()
    }

    fn env(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn registry_rule(&self, name: &str, version: Option<u32>) -> Result<Option<(u32, RuleDefinition)>, String> {
        let Some(address) = self.registry.as_ref().filter(|address| address.may_exist()) else { return Ok(None) };
        let connection = self.connection.get_or_init(|| address.connect().map_err(|error| error.to_string()));
        let connection = connection.as_ref().map_err(String::clone)?;
        connection.call(connection.store.approved_rule(name, version)).map_err(|error| error.to_string())
    }
}
