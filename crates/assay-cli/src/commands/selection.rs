//! Arguments that say what to judge, and how.

use std::path::Path;

use assay_core::{Error, Options, Plan, Project};
use chrono::{DateTime, Utc};
use clap::{Args, ValueEnum};

use super::history::StoreArg;
use super::parsers::{size, timestamp};
use crate::terminal;

/// Where the project is.
#[derive(Args)]
pub struct ProjectArgs {
    /// A project file, or a folder with an assay.yaml; with --dqdl, the data to check [default: assay.yaml]
    project: Option<String>,
    /// Check one source against this DQDL ruleset, without a project file
    #[arg(long, value_name = "RULESET", requires = "project")]
    dqdl: Option<String>,
    /// A reference table for --dqdl; may be repeated
    #[arg(long = "ref", value_name = "ALIAS=SOURCE", requires = "dqdl", value_parser = reference)]
    references: Vec<(String, String)>,
    #[command(flatten)]
    store: StoreArg,
}

impl ProjectArgs {
    pub fn load(&self) -> Result<Project, Error> {
        let path = self.project.as_deref().unwrap_or(".");
        match &self.dqdl {
            Some(ruleset) => Project::from_dqdl(path, ruleset, &self.references),
            None => Project::load_with_store(Path::new(path), self.store.url()),
        }
    }
}

/// Which of a project's checks to run, and how.
#[derive(Args)]
pub struct Selection {
    #[command(flatten)]
    project: ProjectArgs,
    /// Only this table; may be repeated
    #[arg(long = "table", value_name = "NAME")]
    tables: Vec<String>,
    /// Only this check; may be repeated. `run` refuses it
    #[arg(long = "check", value_name = "NAME")]
    checks: Vec<String>,
    /// The run's time, such as 2026-01-31T09:30:00Z; UTC unless it has an offset [default: now]
    #[arg(long, value_name = "TIMESTAMP", value_parser = timestamp)]
    now: Option<DateTime<Utc>>,
    /// How rows meet their references; both ways give the same answers
    #[arg(long, value_enum, default_value = "tuned")]
    plan: PlanName,
    /// Spill to temporary files past this size, such as 256MB or 8GiB [default: half the machine's memory]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum PlanName {
    /// Probe in-memory indexes
    Tuned,
    /// Use ordinary joins
    Plain,
}

impl Selection {
    /// Loads the project and prints its warnings.
    pub fn load(&self) -> Result<Project, Error> {
        self.project.load().inspect(terminal::report_warnings)
    }

    pub fn options(&self) -> Options {
        let options = Options::default().plan(match self.plan {
            PlanName::Tuned => Plan::Tuned,
            PlanName::Plain => Plan::Plain,
        });
        let options = self.tables.iter().fold(options, |options, name| options.table(name));
        let options = self.checks.iter().fold(options, |options, name| options.check(name));
        let options = self.project.store.url().into_iter().fold(options, Options::store);
        let options = self.memory_limit.into_iter().fold(options, Options::memory_limit);
        self.now.into_iter().fold(options, Options::now)
    }
}

fn reference(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(alias, source)| !alias.is_empty() && !source.is_empty());
    parts.map(|(alias, source)| (alias.to_owned(), source.to_owned())).ok_or("write it as ref=customers.csv")
}
