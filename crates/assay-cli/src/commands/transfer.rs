//! `assay push` and `assay export`

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use assay_core::render::printable;
use assay_core::{Diagnostic, Error, counted};
use assay_server::{Export, Push, PushTarget, Pushed};
use clap::Args;
use reqwest::blocking::{Client, RequestBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::TextOrJson;
use crate::terminal;

/// It is no flag, as other accounts on the machine can read a command's arguments.
const TOKEN: &str = "ASSAY_TOKEN";

#[derive(Args)]
struct ServerArg {
    /// The server. The variable ASSAY_TOKEN holds an API token for it
    #[arg(
        long,
        value_name = "URL",
        env = "ASSAY_SERVER",
        hide_env_values = true,
        default_value = "http://127.0.0.1:8080"
    )]
    server: String,
}

#[derive(Args)]
pub struct PushArgs {
    /// A project file, or a folder with an assay.yaml
    #[arg(default_value = ".")]
    project: PathBuf,
    #[command(flatten)]
    server: ServerArg,
    /// Leave the new versions as drafts, and don't submit them
    #[arg(long, conflicts_with = "approve")]
    draft: bool,
    /// Approve them too, as after a review in git; it takes an approver and self-approval
    #[arg(long)]
    approve: bool,
    /// Let the server's runs read the project's tables; it takes an admin
    #[arg(long)]
    grant_service: bool,
    /// Replace drafts that other people have edited, and remove schedules that the files lack
    #[arg(long)]
    force: bool,
    /// Only say what would change
    #[arg(long)]
    dry_run: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

#[derive(Args)]
pub struct ExportArgs {
    /// The folder for assay.yaml and its rulesets
    #[arg(default_value = ".")]
    folder: PathBuf,
    #[command(flatten)]
    server: ServerArg,
    /// Replace files that are there
    #[arg(long)]
    force: bool,
}

pub fn push(args: PushArgs) -> Result<u8, Error> {
    let PushArgs { grant_service, force, dry_run, .. } = args;
    let to = match (args.draft, args.approve) {
        (true, _) => PushTarget::Draft,
        (_, true) => PushTarget::Approved,
        _ => PushTarget::Submitted,
    };
    let push = Push { project: assay_core::written_project(&args.project)?, to, grant_service, force, dry_run };
    let pushed: Pushed = args.server.call("push", |client, url| client.post(url).json(&push))?;
    args.format.print(|_| describe(&pushed, dry_run), json!(pushed)).map(|()| 0)
}

fn describe(pushed: &Pushed, dry_run: bool) -> String {
    let word = |value: serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let versions = pushed
        .versions
        .iter()
        .map(|it| format!("{} {} v{}: {}", word(json!(it.kind)), it.name, it.version, word(json!(it.status))));
    let tags = pushed.tags.iter().map(|tag| format!("tag {tag}: defined"));
    let connections = pushed
        .connections
        .iter()
        .map(|table| format!("table {table}: source, destinations or schedule set, with no review"));
    let last = format!(
        "{} unchanged{}",
        pushed.unchanged,
        if dry_run { "; this was a dry run, and nothing was saved" } else { "" }
    );
    let warnings = pushed.warnings.iter().map(|warning| format!("warning: {warning}"));
    warnings
        .chain(tags)
        .chain(connections)
        .chain(versions)
        .chain([last])
        .map(|line| format!("{}\n", printable(&line)))
        .collect()
}

pub fn export(args: ExportArgs) -> Result<u8, Error> {
    let Export { project, withheld } = args.server.call("export", |client, url| client.get(url))?;
    let (text, rulesets) = project.to_files();
    let files = [("assay.yaml".to_owned(), text)].into_iter().chain(rulesets);
    let files: Vec<_> = files.map(|(name, text)| (args.folder.join(name), text)).collect();
    if let Some((path, _)) = files.iter().find(|(path, _)| path.exists() && !args.force) {
        return Err(Error::Usage(format!("{} is there already; --force replaces it", path.display())));
    }
    for (path, text) in &files {
        let written = fs::create_dir_all(&args.folder).and_then(|()| fs::write(path, text));
        written.map_err(|error| Error::Io(format!("cannot write {}: {error}", path.display())))?;
    }
    let (tables, rules) = (counted(project.tables.len() as u64, "table"), counted(project.rules.len() as u64, "rule"));
    terminal::print(&format!("Wrote {tables} and {rules} to {}\n", files[0].0.display()))?;
    if withheld > 0 {
        terminal::print(&format!("Left out {withheld} rules or sets of checks, which read tables that you may not\n"))?;
    }
    Ok(0)
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
    diagnostics: Vec<Diagnostic>,
}

impl ServerArg {
    fn call<T: DeserializeOwned>(
        &self,
        route: &str,
        request: impl FnOnce(&Client, String) -> RequestBuilder,
    ) -> Result<T, Error> {
        let token = std::env::var(TOKEN).ok().filter(|token| !token.trim().is_empty());
        let token = token
            .ok_or_else(|| Error::Usage(format!("set {TOKEN} to an API token; the studio's account page makes one")))?;
        let failed = |error: reqwest::Error| {
            Error::Io(format!("cannot use the server: {}", assay_core::root_cause(&error.without_url())))
        };
        let client = Client::builder().timeout(Duration::from_secs(600)).build().map_err(failed)?;
        let url = format!("{}/api/v1/{route}", self.server.trim_end_matches('/'));
        let response = request(&client, url).bearer_auth(token.trim()).send().map_err(failed)?;
        let status = response.status();
        if status.is_success() {
            return response.json().map_err(failed);
        }
        Err(match response.json::<Refusal>() {
            Ok(refusal) if status.is_client_error() => assay_core::refusal(refusal.message, refusal.diagnostics),
            Ok(refusal) => Error::Io(refusal.message),
            Err(_) => Error::Io(format!("the server answered {status}, and not as Assay does")),
        })
    }
}
