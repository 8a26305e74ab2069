//! `assay test`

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
    /// Only this rule's tests; may be repeated
    #[arg(long = "rule", value_name = "NAME")]
    rules: Vec<String>,
    /// The time that the rules go by [default: now]
    #[arg(long, value_name = "TIMESTAMP", value_parser = timestamp)]
    now: Option<DateTime<Utc>>,
    #[command(flatten)]
    store: StoreArg,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(args: Args) -> Result<u8, Error> {
    let project = Project::load_unchecked(&args.project, args.store.url()).inspect(terminal::report_warnings)?;
    let options = args.now.into_iter().fold(Options::default(), Options::now);
    let tested = watched(|control| assay_core::test(&project, &args.rules, &options.control(control)))?;
    args.format.print(|colour| render::tested(&tested, colour), json!(tested))?;
    Ok(tested.exit_code())
}
