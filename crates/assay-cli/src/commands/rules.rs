//! `assay rules`

use std::path::PathBuf;

use assay_core::{Error, Project, render};
use serde_json::json;

use super::TextOrJson;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The rule to explain [default: list them all]
    name: Option<String>,
    /// Add the rules of this project
    #[arg(long)]
    project: Option<PathBuf>,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(args: Args) -> Result<u8, Error> {
    let project = args.project.map(Project::load_unchecked).transpose()?;
    let rules = match &args.name {
        Some(name) => vec![assay_core::rule(project.as_ref(), name)?],
        None => assay_core::rules(project.as_ref()),
    };
    terminal::print(&match (args.format, args.name) {
        (TextOrJson::Json, _) => format!("{:#}\n", json!({"format": 1, "rules": rules})),
        (TextOrJson::Text, Some(_)) => render::rule(&rules[0], terminal::colour()),
        (TextOrJson::Text, None) => render::rule_list(&rules, terminal::colour()),
    })?;
    Ok(0)
}
