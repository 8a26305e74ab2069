//! Loading a project from disk.

use std::fmt;
use std::path::{Path, PathBuf};

use assay_model::definition::{RuleDefinition, WrittenProject};
use assay_model::{Diagnostic, Table};
use serde_json::json;

use crate::Error;
use crate::disk::Disk;
use crate::history::Address;

/// The project file that a folder is expected to hold.
const FILE_NAME: &str = "assay.yaml";
/// The name of the project file that `from_dqdl` makes up.
const ARGUMENTS: &str = "<arguments>";
const DATA_EXTENSIONS: [&str; 8] = ["csv", "tsv", "jsonl", "parquet", "arrow", "xlsx", "gz", "zst"];

/// A valid project: its tables, checks and rules. Loading one reads no data.
#[derive(Clone)]
pub struct Project(assay_model::Project);

/// Its URLs may hold passwords.
impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Project").field("tables", &self.0.tables.keys()).finish_non_exhaustive()
    }
}

impl Project {
    /// Loads a project file, or the `assay.yaml` in a folder. A project with nothing to check is invalid.
    ///
    /// Rules that its files don't define come from the registry in the store beside it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with_store(path, None)
    }

    /// Like [`Project::load`], with the registry in the store at this URL.
    pub fn load_with_store(path: impl AsRef<Path>, store: Option<&str>) -> Result<Self, Error> {
        let project = Self::load_unchecked(path, store)?;
        project.0.require_checks().map_err(Error::Invalid)?;
        Ok(project)
    }

    /// Like [`Project::load_with_store`], but the project needs no checks: it may be a library of rules.
    pub fn load_unchecked(path: impl AsRef<Path>, store: Option<&str>) -> Result<Self, Error> {
        let path = path.as_ref();
        refuse_data_file(path)?;
        let path = project_file(path);
        let registry = Address::new(path.parent().unwrap_or(&path), store)?;
        assay_model::Project::load(&path, &Disk::new(registry, &[])).map(Self).map_err(Error::Invalid)
    }

    /// A project that checks one source against a DQDL ruleset. Each reference is an alias and its source. Paths are
    /// relative to the working folder.
    pub fn from_dqdl(source: &str, ruleset: &str, references: &[(String, String)]) -> Result<Self, Error> {
        // Such a URL may hold a secret.
        let is_private = source.contains("://") && source.contains(['@', '?']);
        let stem = Path::new(source)
            .file_prefix()
            .filter(|_| !is_private)
            .map(|stem| stem.to_string_lossy().replace('.', "_"));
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
        let parsed = assay_model::Project::parse(Path::new(ARGUMENTS), &text, &Disk::default());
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

/// The project file that `path` means: itself, or the one in that folder.
pub fn project_file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() }
}

/// A project's tables and rules as they are written, for a registry.
pub fn written_project(path: &Path) -> Result<WrittenProject, Error> {
    WrittenProject::load(&project_file(path), &Disk::default()).map_err(Error::Invalid)
}

/// One of a project's rules as it is written.
pub fn written_rule(path: &Path, name: &str) -> Result<RuleDefinition, Error> {
    let rules = written_project(path)?.rules;
    rules.get(name).cloned().ok_or_else(|| crate::selection::unknown("the project has no rule", name, rules.keys()))
}

/// A project that was resolved by other means than files.
pub fn project_of(model: assay_model::Project) -> Project {
    Project(model)
}

/// A project's resolved tables and rules.
pub fn model_of(project: &Project) -> &assay_model::Project {
    &project.0
}

pub(crate) fn refuse_data_file(path: &Path) -> Result<(), Error> {
    if path.extension().is_some_and(|extension| DATA_EXTENSIONS.iter().any(|data| extension.eq_ignore_ascii_case(data)))
    {
        let path = path.display();
        return Err(Error::Usage(format!(
            "{path} is data, not a project file; to check it without one, add --dqdl RULES"
        )));
    }
    Ok(())
}
