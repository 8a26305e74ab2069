//! From written values to a project, by the way that files go.

use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::WrittenProject;
use crate::{Diagnostics, Files, Project};

const FILE: &str = "<registry>";

impl WrittenProject {
    /// The project that these values make in the folder `root`. No file is read.
    pub fn resolve(&self, root: &Path, env: &dyn Fn(&str) -> Option<String>) -> Result<Project, Diagnostics> {
        let (text, rulesets) = self.to_files();
        let parsed = Project::parse(Path::new(FILE), &text, &InMemory { rulesets, env });
        let mut project = parsed.map_err(|mistakes| mistakes.without_excerpts_of(FILE))?;
        for warning in &mut project.warnings {
            warning.location.take_if(|location| location.file == FILE);
        }
        for table in project.tables.values_mut() {
            let publish = table.publish.iter_mut().map(|it| &mut it.root);
            let quarantine = table.quarantine.iter_mut().map(|it| &mut it.root);
            publish.chain(quarantine).chain([&mut table.source.root]).for_each(|it| *it = root.to_owned());
        }
        Ok(Project { root: root.to_owned(), ..project })
    }
}

struct InMemory<'a> {
    rulesets: IndexMap<String, String>,
    env: &'a dyn Fn(&str) -> Option<String>,
}

impl Files for InMemory<'_> {
    fn read(&self, path: &Path, _most: u64) -> io::Result<Vec<u8>> {
        let text = path.file_name().and_then(|name| self.rulesets.get(name.to_str()?));
        text.map(|text| text.clone().into_bytes()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn glob(&self, _root: &Path, _pattern: &str) -> Result<Vec<PathBuf>, String> {
        Ok(Vec::new())
    }

    fn env(&self, name: &str) -> Option<String> {
        (self.env)(name)
    }
}
