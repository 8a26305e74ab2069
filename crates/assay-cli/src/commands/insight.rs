//! `assay profile`, `assay suggest`, `assay init`, `assay drift` and `assay upkeep`

use std::path::PathBuf;

use assay_core::{Error, History, Options, Project, insight, render};
use chrono::{DateTime, Utc};
use clap::Args;
use serde_json::json;

use super::TextOrJson;
use super::ai::ModelArgs;
use super::history::StoreArg;
use super::parsers::timestamp;
use crate::terminal;
use crate::watch::watched;

/// The arguments of the commands that look at a project's data or history.
#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    store: StoreArg,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    pub format: TextOrJson,
}

impl Common {
    /// The project needs no checks yet.
    pub fn load(&self, project: &std::path::Path) -> Result<Project, Error> {
        Project::load_unchecked(project, self.store.url()).inspect(terminal::report_warnings)
    }

    pub fn options(&self) -> Options {
        self.store.url().into_iter().fold(Options::default(), Options::store)
    }
}

#[derive(Args)]
pub struct ProfileArgs {
    /// A file, glob, folder or URL; with --table, a project file or its folder
    #[arg(required_unless_present = "table")]
    source: Option<String>,
    /// Profile this table of the project, and record that in the history
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Read no data, and show the table's newest N recorded profiles
    #[arg(long, value_name = "N", requires = "table", value_parser = clap::value_parser!(u32).range(1..))]
    recorded: Option<u32>,
    /// Don't record the profile
    #[arg(long, conflicts_with = "recorded")]
    no_history: bool,
    #[command(flatten)]
    common: Common,
}

pub fn profile(args: ProfileArgs) -> Result<u8, Error> {
    let (source, options) = (args.source.as_deref().unwrap_or("."), args.common.options().history(!args.no_history));
    let print = |it: &insight::Profile| args.common.format.print(|colour| render::profile(it, colour), json!(it));
    let Some(table) = &args.table else {
        return print(&watched(|control| insight::profile_source(source, &options.control(control)))?).map(|()| 0);
    };
    let project = args.common.load(source.as_ref())?;
    if let Some(limit) = args.recorded {
        let profiles = insight::recorded_profiles(&project, table, limit, &options)?;
        let text = |colour| match profiles.iter().map(|it| render::profile(it, colour)).collect::<Vec<_>>() {
            none if none.is_empty() => "No profile has been recorded.\n".to_owned(),
            texts => texts.join("\n"),
        };
        return args.common.format.print(text, json!({"profiles": profiles})).map(|()| 0);
    }
    let profile = watched(|control| insight::profile(&project, table, &options.clone().control(control)))?;
    print(&profile)?;
    insight::record_profile(&project, &profile, &options).map(|()| 0)
}

#[derive(Args)]
pub struct SuggestArgs {
    /// A project file, or a folder with an assay.yaml
    #[arg(default_value = ".")]
    project: PathBuf,
    /// The table to propose checks for
    #[arg(long, value_name = "NAME")]
    table: String,
    /// The time that dates are held to [default: now]
    #[arg(long, value_name = "TIMESTAMP", value_parser = timestamp)]
    now: Option<DateTime<Utc>>,
    #[command(flatten)]
    common: Common,
    /// Also ask a language model
    #[arg(long)]
    ai: bool,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn suggest(args: SuggestArgs) -> Result<u8, Error> {
    let assistant = args.ai.then(|| args.model.assistant()).transpose()?;
    let project = args.common.load(&args.project)?;
    let options = args.now.into_iter().fold(args.common.options(), Options::now);
    let registry = insight::registry_rules(&project, &options)?;
    let found = watched(|control| {
        let options = options.control(control);
        let mut found = insight::suggest(&project, &args.table, &registry, &options)?;
        assistant.iter().try_for_each(|assistant| assistant.add_to(&mut found, &project, &options)).map(|()| found)
    })?;
    args.common.format.print(|colour| render::suggestions(&found, colour), json!(found)).map(|()| 0)
}

#[derive(Args)]
pub struct InitArgs {
    /// The folder with the data files
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn init(args: InitArgs) -> Result<u8, Error> {
    let started = watched(|control| insight::init(&args.folder, &Options::default().control(control)))?;
    terminal::print(&render::started(&started, terminal::colour())).map(|()| 0)
}

#[derive(Args)]
pub struct UpkeepArgs {
    /// A project file, or a folder with an assay.yaml
    #[arg(default_value = ".")]
    project: PathBuf,
    /// Only this table
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    #[command(flatten)]
    common: Common,
}

impl UpkeepArgs {
    fn open(&self) -> Result<(Project, History), Error> {
        Ok((self.common.load(&self.project)?, History::open(&self.project, self.common.store.url())?))
    }
}

pub fn upkeep(args: UpkeepArgs) -> Result<u8, Error> {
    let (project, history) = args.open()?;
    let chores = insight::upkeep(&project, &history, args.table.as_deref())?;
    args.common.format.print(|colour| render::chores(&chores, colour), json!({"chores": chores})).map(|()| 0)
}

#[derive(Args)]
pub struct DriftArgs {
    #[command(flatten)]
    scope: UpkeepArgs,
    /// Look at this many of each table's newest runs
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1000))]
    runs: u32,
}

pub fn drift(DriftArgs { scope, runs }: DriftArgs) -> Result<u8, Error> {
    let (project, history) = scope.open()?;
    let changes = insight::drift(&project, &history, scope.table.as_deref(), runs)?;
    scope.common.format.print(|colour| render::drift(&changes, colour), json!({"changes": changes})).map(|()| 0)
}
