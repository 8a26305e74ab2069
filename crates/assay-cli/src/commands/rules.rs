//! `assay rules`

use std::path::PathBuf;

use assay_core::{Error, Project, render};
use serde_json::json;

use super::TextOrJson;
use super::history::StoreArg;

#[derive(clap::Args)]
pub struct Args {
    /// The rule to explain [default: list them all]
    name: Option<String>,
    /// Add the rules of this project
    #[arg(long)]
    project: Option<PathBuf>,
    #[command(flatten)]
    store: StoreArg,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(args: Args) -> Result<u8, Error> {
    let project = args.project.map(|path| Project::load_unchecked(path, args.store.url())).transpose()?;
    let rules = match &args.name {
        Some(name) => vec![assay_core::rule(project.as_ref(), name)?],
        None => assay_core::rules(project.as_ref()),
    };
    let text =
        |colour| if args.name.is_some() { render::rule(&rules[0], colour) } else { render::rule_list(&rules, colour) };
    args.format.print(text, json!({"rules": rules}))?;
    Ok(0)
}
