//! `assay replay`

use std::path::PathBuf;

use assay_core::{Error, Options, Project, render};
use chrono::{DateTime, Utc};
use serde_json::json;

use super::TextOrJson;
use super::history::StoreArg;
use super::parsers::timestamp;
use crate::terminal;
use crate::watch::watched;

#[derive(clap::Args)]
pub struct Args {
    /// A project file, or a folder with an assay.yaml
    #[arg(default_value = ".")]
    project: PathBuf,
    /// The corrected rows, with the columns that the quarantine added [default: the table's quarantine]
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The table, if several have a publish and a quarantine
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// The time that the checks go by [default: now]
    #[arg(long, value_name = "TIMESTAMP", value_parser = timestamp)]
    now: Option<DateTime<Utc>>,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
    /// Close no recorded violations
    #[arg(long)]
    no_history: bool,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<u8, Error> {
    let project = Project::load_with_store(&args.project, args.store.url()).inspect(terminal::report_warnings)?;
    let options = args.table.iter().fold(Options::default().history(!args.no_history), Options::table);
    let options = args.now.into_iter().fold(options, Options::now);
    let options = args.store.url().into_iter().fold(options, Options::store);
    let replayed = watched(|control| assay_core::replay(&project, args.from.as_deref(), &options.control(control)))?;
    args.format.print(|colour| render::replayed(&replayed, colour), json!(replayed))?;
    Ok(replayed.exit_code())
}
