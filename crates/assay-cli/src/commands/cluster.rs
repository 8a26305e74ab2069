//! `assay cluster`

use assay_core::{Error, cluster};
use clap::Subcommand;

use super::parsers::size;
use crate::terminal;

#[derive(Subcommand)]
pub enum Command {
    /// Hand out the work of runs that have --cluster
    Scheduler {
        /// The address to listen on. Anyone who reaches it can read what the workers can
        #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:0")]
        listen: String,
    },
    /// Do a scheduler's work
    Worker {
        /// Where the scheduler listens
        #[arg(long, value_name = "HOST:PORT")]
        scheduler: String,
        /// The address to listen on, with the next port too; 0 takes any free ones
        #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:0")]
        listen: String,
        /// Spill a run's work to temporary files past this size [default: half the machine's memory]
        #[arg(long, value_name = "SIZE", value_parser = size)]
        memory_limit: Option<u64>,
    },
}

pub fn run(command: Command) -> Result<u8, Error> {
    // They are of use even if nobody reads this.
    let say = |line: &str| drop(terminal::print(&format!("{line}\n")));
    match command {
        Command::Scheduler { listen } => {
            cluster::scheduler(&listen, |address| say(&format!("The scheduler is listening at {address}")))?
        }
        Command::Worker { scheduler, listen, memory_limit } => cluster::worker(&scheduler, &listen, memory_limit, say)?,
    }
    Ok(0)
}
