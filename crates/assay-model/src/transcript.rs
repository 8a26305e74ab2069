//! What resolving a project asked of the outside world, so that another machine can resolve the same one.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::definition::RuleDefinition;
use crate::{Diagnostics, Files, Project};

/// A project's text, and every file, variable and registry rule that it names. The variables may hold secrets.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Transcript {
    path: PathBuf,
    text: String,
    files: BTreeMap<PathBuf, Vec<u8>>,
    globs: BTreeMap<String, Vec<PathBuf>>,
    variables: BTreeMap<String, String>,
    /// By the name and version asked for: the version found, and its definition as JSON.
    rules: BTreeMap<(String, Option<u32>), (u32, String)>,
    given: BTreeSet<String>,
}

impl Transcript {
    /// The same project again, without reading anything.
    pub fn replay(&self) -> Result<Project, Diagnostics> {
        Project::parse(&self.path, &self.text, self)
    }
}

impl fmt::Debug for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transcript").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Files for Transcript {
    fn read(&self, path: &Path, _most: u64) -> io::Result<Vec<u8>> {
        self.files.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn glob(&self, _root: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
        Ok(self.globs.get(pattern).cloned().unwrap_or_default())
    }

    fn env(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }

    fn registry_rule(&self, name: &str, version: Option<u32>) -> Result<Option<(u32, RuleDefinition)>, String> {
        let Some((version, json)) = self.rules.get(&(name.to_owned(), version)) else { return Ok(None) };
        Ok(Some((*version, serde_json::from_str(json).map_err(|error| error.to_string())?)))
    }

    fn is_given(&self, table: &str) -> bool {
        self.given.contains(table)
    }
}

/// Passes questions on, and keeps the answers.
pub(crate) struct Recorder<'a> {
    files: &'a dyn Files,
    transcript: RefCell<Transcript>,
}

impl<'a> Recorder<'a> {
    pub fn new(path: &Path, text: &str, files: &'a dyn Files) -> Self {
        Self { files, transcript: Transcript { path: path.into(), text: text.into(), ..Transcript::default() }.into() }
    }

    pub fn transcript(&self) -> Transcript {
        self.transcript.take()
    }
}

impl Files for Recorder<'_> {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        let bytes = self.files.read(path, most)?;
        self.transcript.borrow_mut().files.insert(path.into(), bytes.clone());
        Ok(bytes)
    }

    fn glob(&self, root: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
        let paths = self.files.glob(root, pattern)?;
        self.transcript.borrow_mut().globs.insert(pattern.into(), paths.clone());
        Ok(paths)
    }

    fn env(&self, name: &str) -> Option<String> {
        let value = self.files.env(name)?;
        self.transcript.borrow_mut().variables.insert(name.into(), value.clone());
        Some(value)
    }

    fn registry_rule(&self, name: &str, asked: Option<u32>) -> Result<Option<(u32, RuleDefinition)>, String> {
        let Some((version, rule)) = self.files.registry_rule(name, asked)? else { return Ok(None) };
        let json = serde_json::to_string(&rule).map_err(|error| error.to_string())?;
        self.transcript.borrow_mut().rules.insert((name.into(), asked), (version, json));
        Ok(Some((version, rule)))
    }

    fn is_given(&self, table: &str) -> bool {
        let is_given = self.files.is_given(table);
        self.transcript.borrow_mut().given.extend(is_given.then(|| table.to_owned()));
        is_given
    }
}
