//! The work on data that profiles, suggestions and drafts need.

use assay_core::Error;
use assay_core::insight::{self, Profile, Suggestions};
use assay_model::definition::{RuleDefinition, WrittenProject, WrittenTable};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::worker::{Context, Task};

#[derive(Serialize, Deserialize)]
pub(crate) struct TakeProfile {
    pub project: WrittenProject,
    pub table: String,
}

impl Task for TakeProfile {
    const NAME: &'static str = "profile";
    type Output = Profile;

    fn run(self, context: &Context) -> Result<Profile, Error> {
        insight::profile(&context.project(&self.project)?, &self.table, &context.options())
    }
}

/// What a language model is told of a table and its references.
#[derive(Serialize, Deserialize)]
pub(crate) struct DescribeTables {
    pub project: WrittenProject,
    pub table: String,
    pub references: Vec<String>,
}

impl Task for DescribeTables {
    const NAME: &'static str = "describe";
    type Output = Vec<Profile>;

    fn run(self, context: &Context) -> Result<Vec<Profile>, Error> {
        insight::describe_for_model(&context.project(&self.project)?, &self.table, &self.references, &context.options())
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Suggest {
    pub project: WrittenProject,
    pub table: String,
    /// More tables to look for links in.
    pub others: IndexMap<String, WrittenTable>,
    pub rules: IndexMap<String, RuleDefinition>,
}

impl Task for Suggest {
    const NAME: &'static str = "suggest";
    type Output = Suggestions;

    fn run(mut self, context: &Context) -> Result<Suggestions, Error> {
        let mut notes = Vec::new();
        // One table whose source names an unset variable must not spoil the rest.
        for (name, table) in self.others {
            let alone = WrittenProject { tables: [(name.clone(), table)].into(), ..WrittenProject::default() };
            match context.project(&alone) {
                Ok(_) => self.project.tables.extend(alone.tables),
                Err(_) => notes.push(format!("no links to {name} were looked for: its source is not set up")),
            }
        }
        let mut found =
            insight::suggest(&context.project(&self.project)?, &self.table, &self.rules, &context.options())?;
        found.notes.append(&mut notes);
        Ok(found)
    }
}
