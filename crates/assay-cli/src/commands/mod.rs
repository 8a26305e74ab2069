//! The commands. Each gives its exit code.

mod ai;
mod check;
mod cluster;
mod completions;
mod explain;
mod history;
mod import;
mod insight;
mod parsers;
mod rejects;
mod replay;
mod rules;
mod selection;
mod serve;
mod test;
mod transfer;
mod validate;

use std::ffi::OsString;

use assay_core::Error;
use clap::Subcommand;

use crate::terminal;

#[derive(Subcommand)]
pub enum Command {
    /// Judge a project's tables and report; nothing is published
    Check(check::CheckArgs),
    /// Judge, quarantine the rejected rows, and publish the accepted ones if every gate is open
    Run(check::RunArgs),
    /// Check corrected rows again, and publish those that pass
    Replay(replay::Args),
    /// Run the rules' own tests
    Test(test::Args),
    /// List recorded runs
    Runs(history::RunsArgs),
    /// Show a recorded run, with the rules that were in force
    Show(history::ShowArgs),
    /// List or export recorded violations, or set their disposition
    Rejects(rejects::Args),
    /// Show a table's score and violations over time
    History(history::TableArgs),
    /// Forget old evidence or old runs
    Prune(history::PruneArgs),
    /// Write a first project for the data files in a folder
    Init(insight::InitArgs),
    /// Describe a table's columns
    Profile(insight::ProfileArgs),
    /// Propose checks for a table
    Suggest(insight::SuggestArgs),
    /// Draft rules with a language model
    #[command(subcommand)]
    Ai(ai::Command),
    /// List sudden changes in recent runs
    Drift(insight::DriftArgs),
    /// List the rules and checks that want attention
    Upkeep(insight::UpkeepArgs),
    /// Find the mistakes in a project, without reading any data
    Validate(validate::Args),
    /// List the rules, or explain one
    Rules(rules::Args),
    /// Show how each table's checks would be evaluated
    Explain(explain::Args),
    /// Write a project from dbt's tests or from a data contract
    Import(import::Args),
    /// Start the server: the registry, schedules, the API and the studio
    Serve(serve::ServeArgs),
    /// Start the server on the shop example, with a month of runs
    Demo(serve::DemoArgs),
    /// Send a project's rules and tables to a server's registry
    Push(transfer::PushArgs),
    /// Write a server's approved rules and tables as a project
    Export(transfer::ExportArgs),
    /// Do one task for `assay serve`
    #[command(hide = true)]
    Worker,
    /// Start a cluster's scheduler, or one of its workers
    #[command(subcommand)]
    Cluster(cluster::Command),
    /// Print the JSON Schema of the project file
    Schema,
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    /// `program` starts this command again.
    pub fn run(self, program: Vec<OsString>) -> Result<u8, Error> {
        match self {
            Self::Check(args) => check::run(args),
            Self::Run(args) => args.judge(|project, options| assay_core::run(project, &options)),
            Self::Replay(args) => replay::run(args),
            Self::Test(args) => test::run(args),
            Self::Runs(args) => history::runs(args),
            Self::Show(args) => history::show(args),
            Self::Rejects(args) => rejects::run(args),
            Self::History(args) => history::table(args),
            Self::Prune(args) => history::prune(args),
            Self::Init(args) => insight::init(args),
            Self::Profile(args) => insight::profile(args),
            Self::Suggest(args) => insight::suggest(args),
            Self::Ai(command) => ai::run(command),
            Self::Drift(args) => insight::drift(args),
            Self::Upkeep(args) => insight::upkeep(args),
            Self::Validate(args) => validate::run(args),
            Self::Rules(args) => rules::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Import(args) => import::run(args),
            Self::Serve(args) => serve::serve(args, program),
            Self::Demo(args) => serve::demo(args, program),
            Self::Push(args) => transfer::push(args),
            Self::Export(args) => transfer::export(args),
            Self::Worker => Ok(assay_server::work()),
            Self::Cluster(command) => cluster::run(command),
            Self::Schema => terminal::print(&assay_core::json_schema()).map(|()| 0),
            Self::Completions(args) => completions::run(args),
        }
    }
}

/// The forms of output that most commands have.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

impl TextOrJson {
    /// Prints the text, which is told whether to use colour, or the JSON object after the version of its form.
    pub fn print(self, text: impl FnOnce(bool) -> String, mut json: serde_json::Value) -> Result<(), Error> {
        if let Some(object) = json.as_object_mut() {
            object.shift_insert(0, "format".into(), 1.into());
        }
        terminal::print(&if self == Self::Text { text(terminal::colour()) } else { format!("{json:#}\n") })
    }
}
