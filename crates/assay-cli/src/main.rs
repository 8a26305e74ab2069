//! The `assay` command. It holds arguments and output; the work is done in the `assay` crate.

mod commands;
mod terminal;
mod watch;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXIT_CODES: &str = "\
Exit codes:
  0  every gate is open
  1  a gate is blocked
  2  the command line or the project is invalid, and nothing ran
  3  something could not be read, written or evaluated";

/// Checks data against rules, and decides whether it may be published.
#[derive(Parser)]
#[command(name = "assay", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    ExitCode::from(Cli::parse().command.run().unwrap_or_else(|error| {
        terminal::report_error(&error);
        error.exit_code()
    }))
}
