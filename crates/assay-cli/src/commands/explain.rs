//! `assay explain`

use assay_core::Error;
use assay_core::render::printable;

use super::selection::Selection;
use crate::terminal;
use crate::watch::watched;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: Args) -> Result<u8, Error> {
    let project = args.selection.load()?;
    let plan = watched(|control| assay_core::explain(&project, &args.selection.options().control(control)))?;
    terminal::print(&plan.lines().map(|line| format!("{}\n", printable(line))).collect::<String>())?;
    Ok(0)
}
