//! Projects whose text, or some of whose tables, the caller holds in memory.

use std::path::Path;
use std::sync::Arc;

use assay_model::GivenRows;
use serde_json::Value;

use crate::disk::Disk;
use crate::history::Address;
use crate::project::refuse_data_file;
use crate::{Error, Project, Rows, project_file, project_of, selection};

/// What diagnostics call a project that is no file.
const NAME: &str = "<project>";

/// Where a project is written down.
pub enum ProjectSource<'a> {
    /// A project file, or its folder.
    Path(&'a Path),
    /// What such a file would hold. Its paths are relative to the working folder.
    Value(&'a Value),
}

/// A valid project that waits for the rows of some of its tables.
pub struct Awaiting(assay_model::Project);

impl Awaiting {
    /// Loads a project in which the `given` tables need no `source`, and any that they have is ignored.
    pub fn load(source: ProjectSource, given: &[String], store: Option<&str>) -> Result<Self, Error> {
        let path = match source {
            ProjectSource::Path(path) => refuse_data_file(path).map(|()| project_file(path))?,
            ProjectSource::Value(_) => NAME.into(),
        };
        let disk = Disk::new(Address::new(path.parent().unwrap_or(&path), store)?, given);
        let project = match source {
            ProjectSource::Path(_) => assay_model::Project::load(&path, &disk),
            ProjectSource::Value(value) => assay_model::Project::parse(&path, &assay_model::to_yaml(value), &disk),
        };
        let project = project.map_err(Error::Invalid)?;
        // A mistyped name would have the table's file judged in the place of the rows that were meant.
        match given.iter().find(|name| !project.tables.contains_key(*name)) {
            Some(name) => Err(selection::unknown("the project has no table", name, project.tables.keys())),
            None => Ok(Self(project)),
        }
    }

    /// Gives each of those tables its rows.
    pub fn with_rows(mut self, given: impl IntoIterator<Item = (String, Rows)>) -> Project {
        for (name, Rows { schema, batches }) in given {
            let rows = GivenRows { name: format!("{name} (in memory)"), schema, batches };
            self.0.tables[&name].source.given = Some(Arc::new(rows));
        }
        project_of(self.0)
    }
}
