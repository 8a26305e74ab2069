//! `assay validate`

use assay_core::render::printable;
use assay_core::{Diagnostic, Error, Project, counted};
use serde_json::json;

use super::TextOrJson;
use super::selection::ProjectArgs;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArgs,
    /// With json, the mistakes go to standard output as one document
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(args: Args) -> Result<u8, Error> {
    let project = args.project.load().and_then(|project| match assay_core::validate_destinations(&project) {
        Err(Error::Usage(why)) => Err(Error::Invalid(Diagnostic::error("invalid-destination", why).into())),
        other => other.map(|()| project),
    });
    match (project, args.format) {
        (Ok(project), TextOrJson::Text) => summarise(&project).map(|()| 0),
        (Ok(project), TextOrJson::Json) => print_json(true, project.warnings()).map(|()| 0),
        (Err(Error::Invalid(diagnostics)), TextOrJson::Json) => {
            print_json(false, diagnostics.as_slice())?;
            Ok(Error::Invalid(diagnostics).exit_code())
        }
        (Err(error), _) => Err(error),
    }
}

fn summarise(project: &Project) -> Result<(), Error> {
    terminal::report_warnings(project);
    let mut text = "The project is valid.\n".to_owned();
    for (table, checks) in project.checks() {
        text += &format!("  {}: {}\n", printable(table), counted(checks.len() as u64, "check"));
    }
    terminal::print(&text)
}

fn print_json(valid: bool, diagnostics: &[Diagnostic]) -> Result<(), Error> {
    TextOrJson::Json.print(|_| String::new(), json!({"valid": valid, "diagnostics": diagnostics}))
}
