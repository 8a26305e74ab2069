//! `assay runs`, `assay show`, `assay history` and `assay prune`

use std::path::PathBuf;

use assay_core::{Age, Error, History, Retention, RunQuery, render};
use chrono::{DateTime, Utc};
use clap::Args;
use serde_json::json;

use super::TextOrJson;
use super::parsers::timestamp;

/// Where the history is kept.
#[derive(Args)]
pub struct StoreArg {
    /// The history and the registry: postgres://USER:PASSWORD@HOST/DATABASE or sqlite:FILE [default: .assay/ beside the project]
    #[arg(long, value_name = "URL", env = "ASSAY_STORE", hide_env_values = true)]
    store: Option<String>,
}

impl StoreArg {
    /// An empty variable counts as unset.
    pub fn url(&self) -> Option<&str> {
        self.store.as_deref().filter(|url| !url.is_empty())
    }
}

/// The arguments of every command that reads the history.
#[derive(Args)]
pub struct HistoryArgs {
    /// A project file, or its folder
    #[arg(default_value = ".")]
    project: PathBuf,
    #[command(flatten)]
    store: StoreArg,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    pub format: TextOrJson,
}

impl HistoryArgs {
    pub fn open(&self) -> Result<History, Error> {
        History::open(&self.project, self.store.url())
    }
}

#[derive(Args)]
pub struct RunsArgs {
    #[command(flatten)]
    history: HistoryArgs,
    /// Only runs that judged this table
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Only runs older than this one
    #[arg(long, value_name = "RUN")]
    before: Option<String>,
    /// At most this many
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
}

pub fn runs(args: RunsArgs) -> Result<u8, Error> {
    let query = args.table.iter().fold(RunQuery::default().limit(args.limit), RunQuery::table);
    let runs = args.history.open()?.runs(&args.before.iter().fold(query, RunQuery::before))?;
    args.history.format.print(|colour| render::runs(&runs, colour), json!({"runs": runs})).map(|()| 0)
}

#[derive(Args)]
pub struct ShowArgs {
    /// A run's id, the start of one, or `last`
    run: String,
    #[command(flatten)]
    history: HistoryArgs,
}

pub fn show(args: ShowArgs) -> Result<u8, Error> {
    let run = args.history.open()?.show(&args.run)?;
    args.history.format.print(|colour| render::stored_run(&run, colour), json!(run)).map(|()| 0)
}

#[derive(Args)]
pub struct TableArgs {
    /// The table's name
    table: String,
    #[command(flatten)]
    history: HistoryArgs,
    /// Only runs from this time on
    #[arg(long, value_name = "TIMESTAMP", value_parser = timestamp)]
    since: Option<DateTime<Utc>>,
    /// At most this many of the newest runs
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
}

pub fn table(args: TableArgs) -> Result<u8, Error> {
    let runs = args.history.open()?.table(&args.table, args.since, args.limit)?;
    let document = json!({"table": args.table, "runs": runs});
    args.history.format.print(|colour| render::table_history(&runs, colour), document).map(|()| 0)
}

#[derive(Args)]
#[command(group(clap::ArgGroup::new("age").args(["evidence", "runs"]).required(true).multiple(true)))]
pub struct PruneArgs {
    #[command(flatten)]
    history: HistoryArgs,
    /// Forget the failing rows of runs older than this, such as 30d, and keep their counts
    #[arg(long, value_name = "AGE")]
    evidence: Option<Age>,
    /// Forget runs older than this altogether
    #[arg(long, value_name = "AGE")]
    runs: Option<Age>,
    /// Only say what would go
    #[arg(long)]
    dry_run: bool,
}

pub fn prune(args: PruneArgs) -> Result<u8, Error> {
    let ago = |age: Age| Utc::now() - age.duration();
    let retention = Retention::default().dry_run(args.dry_run);
    let retention = args.evidence.map(ago).into_iter().fold(retention, Retention::evidence_before);
    let pruned = args.history.open()?.prune(&args.runs.map(ago).into_iter().fold(retention, Retention::runs_before))?;
    args.history.format.print(|_| render::pruned(&pruned), json!(pruned)).map(|()| 0)
}
