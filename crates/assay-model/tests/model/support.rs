use std::io;
use std::path::{Path, PathBuf};

use assay_model::{Check, Diagnostics, Files, Project, Table};

/// Files by their paths from the project's folder. A glob is a path whose one `*` matches anything.
pub struct Memory<'a>(pub &'a [(&'a str, &'a [u8])]);

impl Files for Memory<'_> {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        let found = self.0.iter().find(|(name, _)| path.ends_with(name)).ok_or(io::ErrorKind::NotFound)?;
        Ok(found.1[..found.1.len().min(most as usize)].to_vec())
    }

    fn glob(&self, root: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
        let (start, end) = pattern.split_once('*').unwrap_or((pattern, ""));
        let names = self.0.iter().map(|(name, _)| name).filter(|name| name.starts_with(start) && name.ends_with(end));
        Ok(names.map(|name| root.join(name)).collect())
    }

    fn env(&self, name: &str) -> Option<String> {
        (name == "DROP").then(|| "/drop/${NOT_AGAIN}".to_owned())
    }
}

pub fn load(project: impl AsRef<[u8]>) -> Result<Project, Diagnostics> {
    Project::load(Path::new("assay.yaml"), &Memory(&[("assay.yaml", project.as_ref())]))
}

#[track_caller]
pub fn valid(project: &str) -> Project {
    load(project).unwrap_or_else(|mistakes| panic!("{mistakes}"))
}

/// The table `t` with these keys, in a project that also has the table `other`.
#[track_caller]
pub fn table(keys: &str) -> Table {
    valid(&format!("version: 1\ntables:\n  t: {{source: t.csv, {keys}}}\n  other: {{source: o.csv}}\n")).tables["t"]
        .clone()
}

#[track_caller]
pub fn check(keys: &str) -> Check {
    table(&format!("checks: [{{{keys}}}]")).checks.remove(0)
}
