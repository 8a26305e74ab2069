//! The `assay` command. It holds arguments and output; the work is done in `assay-core`.

mod commands;
mod terminal;
mod watch;

use std::ffi::OsString;

use clap::Parser;

const EXIT_CODES: &str = "\
Exit codes:
  0  every gate is open
  1  a gate is blocked
  2  the command line or the project is invalid, and nothing ran
  3  something could not be read, written or evaluated
130  it was interrupted";

/// Checks data against rules, and decides whether it may be published.
#[derive(Parser)]
#[command(name = "assay", bin_name = "assay", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command with the `arguments` that follow its name, and gives its exit code.
///
/// `program` is what starts this command again, as a server does for its workers: the binary's path, or an interpreter
/// and its script.
pub fn main(program: Vec<OsString>, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    Cli::parse_from(["assay".into()].into_iter().chain(arguments)).command.run(program).unwrap_or_else(|error| {
        terminal::report_error(&error);
        error.exit_code()
    })
}
