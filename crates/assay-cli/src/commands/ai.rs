//! `assay ai draft` and `assay ai evaluate`

use std::path::PathBuf;

use assay_core::insight::{Assistant, DraftRequest, Model};
use assay_core::{Error, Level, Options, render};
use clap::{Args, Subcommand};
use serde_json::json;

use super::TextOrJson;
use super::insight::Common;
use crate::terminal;
use crate::watch::watched;

/// A flag's value would show in the list of processes.
const KEY_VARIABLE: &str = "ASSAY_AI_KEY";

/// Which model to ask.
#[derive(Args)]
#[command(next_help_heading = "Language model")]
pub struct ModelArgs {
    /// An OpenAI-compatible endpoint, such as http://localhost:8080/v1; any key comes from ASSAY_AI_KEY
    #[arg(long, value_name = "URL", env = "ASSAY_AI_URL", hide_env_values = true)]
    ai_url: Option<String>,
    /// The model's name there
    #[arg(long, value_name = "NAME", env = "ASSAY_AI_MODEL")]
    ai_model: Option<String>,
    /// How long to wait for each answer
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    ai_timeout: u32,
    /// Also send the ranges and commonest values of columns that are not sensitive
    #[arg(long)]
    send_values: bool,
}

impl ModelArgs {
    pub fn assistant(&self) -> Result<Assistant, Error> {
        let (Some(url), Some(name)) = (&self.ai_url, &self.ai_model) else {
            return Err(Error::Usage("no language model is set up; give --ai-url and --ai-model".into()));
        };
        let model = Model::new(url, name, std::env::var(KEY_VARIABLE).ok(), self.ai_timeout)?;
        Ok(Assistant { model, send_values: self.send_values })
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Have the model write a rule from plain words, or improve one
    Draft(DraftArgs),
    /// Mark the model on twelve requests about made-up tables
    Evaluate(EvaluateArgs),
}

#[derive(Args)]
pub struct DraftArgs {
    /// What the rule should demand; with --improve, what to change
    request: String,
    /// A project file, or a folder with an assay.yaml
    #[arg(default_value = ".")]
    project: PathBuf,
    /// The table that the rule is for
    #[arg(long, value_name = "NAME")]
    table: String,
    /// Another table that the rule may need; may be repeated
    #[arg(long = "ref", value_name = "TABLE")]
    references: Vec<String>,
    /// Judge the table as a whole, and not each row
    #[arg(long)]
    dataset: bool,
    /// Start from this rule of the project
    #[arg(long, value_name = "RULE")]
    improve: Option<String>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Args)]
pub struct EvaluateArgs {
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(command: Command) -> Result<u8, Error> {
    match command {
        Command::Draft(args) => draft(args),
        Command::Evaluate(args) => evaluate(args),
    }
    .map(|()| 0)
}

fn draft(args: DraftArgs) -> Result<(), Error> {
    let (assistant, project) = (args.model.assistant()?, args.common.load(&args.project)?);
    let earlier = args.improve.as_ref().map(|name| assay_core::written_rule(&args.project, name)).transpose()?;
    let level = if args.dataset { Level::Dataset } else { Level::Row };
    let (table, request, references) = (&args.table, &args.request, &args.references);
    let wish = DraftRequest { table, request, level, references, earlier: earlier.as_ref() };
    let mut draft = watched(|control| assistant.draft(&project, &wish, &args.common.options().control(control)))?;
    draft.name = args.improve.unwrap_or(draft.name);
    args.common.format.print(|colour| render::draft(&draft, colour), json!(draft))
}

fn evaluate(args: EvaluateArgs) -> Result<(), Error> {
    let (assistant, mut results) = (args.model.assistant()?, Vec::new());
    watched(|control| {
        assistant.evaluate(&Options::default().control(control), |marked| {
            // A slow model takes minutes, so each mark is shown as it comes.
            if args.format == TextOrJson::Text {
                terminal::print(&render::marked(&marked, terminal::colour()))?;
            }
            results.push(marked);
            Ok(())
        })
    })?;
    let (right, ran) =
        (results.iter().filter(|it| it.right).count(), results.iter().filter(|it| it.sql.is_some()).count());
    let text = |_| format!("\n{right} of {} right; {ran} gave a rule that runs.\n", results.len());
    args.format.print(text, json!({"right": right, "results": results}))
}
