//! `assay check`

use std::path::PathBuf;

use assay_core::{Error, Options, Project, Report, render};
use clap::{Args, ValueEnum};

use super::selection::Selection;
use crate::terminal;
use crate::watch::watched;

/// The arguments of the commands that judge a project.
#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    selection: Selection,
    /// The form of the report on standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write every violation to this .jsonl, .csv or .parquet file
    #[arg(long, value_name = "FILE")]
    violations: Option<PathBuf>,
    /// Neither read nor record earlier runs
    #[arg(long)]
    no_history: bool,
    /// Judge on the workers of this scheduler
    #[arg(long, value_name = "HOST:PORT")]
    cluster: Option<String>,
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    run: RunArgs,
    /// Try the checks on this many rows of each table, and record nothing
    #[arg(long, value_name = "N")]
    sample: Option<u64>,
}

/// The forms of a report.
#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Junit,
    Html,
}

impl Format {
    pub fn print(self, report: &Report) -> Result<(), Error> {
        terminal::print(&match self {
            Self::Text => render::text(report, terminal::colour()),
            Self::Json => render::json(report),
            Self::Junit => render::junit(report)?,
            Self::Html => render::html(report),
        })
    }
}

impl RunArgs {
    /// Loads the project, has `judge` make its report, and prints that.
    pub fn judge(&self, judge: impl FnOnce(&Project, Options) -> Result<Report, Error>) -> Result<u8, Error> {
        let project = self.selection.load()?;
        let options = self.selection.options().history(!self.no_history);
        let options = self.violations.iter().fold(options, Options::violations);
        let options = self.cluster.iter().fold(options, Options::cluster);
        let report = watched(|control| judge(&project, options.control(control)))?;
        self.format.print(&report)?;
        Ok(report.exit_code())
    }
}

pub fn run(args: CheckArgs) -> Result<u8, Error> {
    args.run
        .judge(|project, options| assay_core::check(project, &args.sample.into_iter().fold(options, Options::sample)))
}
