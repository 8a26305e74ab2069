//! One file for each command. Each gives its exit code.

mod check;
mod explain;
mod rules;
mod selection;
mod validate;

use assay::Error;
use clap::Subcommand;

use crate::terminal;

#[derive(Subcommand)]
pub enum Command {
    /// Judge a project's tables and report; nothing is published
    Check(check::RunArgs),
    /// Find the mistakes in a project, without reading any data
    Validate(validate::Args),
    /// List the rules, or explain one
    Rules(rules::Args),
    /// Show how each table's checks would be evaluated
    Explain(explain::Args),
    /// Print the JSON Schema of the project file
    Schema,
}

impl Command {
    pub fn run(self) -> Result<u8, Error> {
        match self {
            Self::Check(args) => check::run(args),
            Self::Validate(args) => validate::run(args),
            Self::Rules(args) => rules::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Schema => terminal::print(&assay::json_schema()).map(|()| 0),
        }
    }
}

/// The forms of output that most commands have.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}
