//! Loading a project from disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use assay_model::{Diagnostic, Files, Table};
use serde_json::json;

use crate::Error;

/// The project file that a folder is expected to hold.
const FILE_NAME: &str = "assay.yaml";
/// The name of the project file that `from_dqdl` makes up.
const ARGUMENTS: &str = "<arguments>";
const DATA_EXTENSIONS: [&str; 8] = ["csv", "tsv", "jsonl", "parquet", "arrow", "xlsx", "gz", "zst"];

/// A valid project: its tables, checks and rules. Loading one reads no data.
#[derive(Debug, Clone)]
pub struct Project(assay_model::Project);

impl Project {
    /// Loads a project file, or the `assay.yaml` in a folder. A project with nothing to check is invalid.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let project = Self::load_unchecked(path)?;
        project.0.require_checks().map_err(Error::Invalid)?;
        Ok(project)
    }

    /// Like [`Project::load`], but the project needs no checks: it may be a library of rules.
    pub fn load_unchecked(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if path
            .extension()
            .is_some_and(|extension| DATA_EXTENSIONS.iter().any(|data| extension.eq_ignore_ascii_case(data)))
        {
            let path = path.display();
            return Err(Error::Usage(format!(
                "{path} is data, not a project file; to check it without one, add --dqdl RULES"
            )));
        }
        let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        assay_model::Project::load(&path, &Disk).map(Self).map_err(Error::Invalid)
    }

    /// A project that checks one source against a DQDL ruleset. Each reference is an alias and its source. Paths are
    /// relative to the working folder.
    pub fn from_dqdl(source: &str, ruleset: &str, references: &[(String, String)]) -> Result<Self, Error> {
        let stem = Path::new(source).file_prefix().map(|stem| stem.to_string_lossy().replace('.', "_"));
        let mut name = stem.filter(|stem| stem.contains(char::is_alphanumeric)).unwrap_or_else(|| "data".to_owned());
        while references.iter().any(|(alias, _)| alias.eq_ignore_ascii_case(&name)) {
            name += "_checked";
        }
        let mut tables = serde_json::Map::from_iter([(name, json!({"source": source, "dqdl": ruleset}))]);
        for (alias, source) in references {
            if tables.insert(alias.clone(), json!({"source": source})).is_some() {
                return Err(Error::Usage(format!("the reference `{alias}` is given twice")));
            }
        }
        // JSON is YAML, so this goes the way of every other project.
        let text = format!("{:#}", json!({"version": 1, "tables": tables}));
        let parsed = assay_model::Project::parse(Path::new(ARGUMENTS), &text, &Disk);
        parsed.map(Self).map_err(|mistakes| Error::Invalid(mistakes.without_excerpts_of(ARGUMENTS)))
    }

    /// What is allowed in it, but probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The monitored tables' names, each with its checks' names, in report order.
    pub fn checks(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        let monitored = self.0.tables.values().filter(|table| Table::is_monitored(table));
        monitored.map(|table| (table.name.as_str(), table.checks.iter().map(|check| check.name.as_str()).collect()))
    }

    pub(crate) fn model(&self) -> &assay_model::Project {
        &self.0
    }
}

/// The JSON Schema of a project file, for editors.
pub fn json_schema() -> String {
    format!("{:#}\n", assay_model::json_schema())
}

struct Disk;

impl Files for Disk {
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
}
