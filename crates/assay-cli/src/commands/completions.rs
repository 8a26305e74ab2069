//! `assay completions`

use assay_core::Error;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

pub fn run(args: Args) -> Result<u8, Error> {
    // The generator panics if it can't write, as when a pipe is closed.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "assay", &mut script);
    terminal::print(&String::from_utf8_lossy(&script)).map(|()| 0)
}
