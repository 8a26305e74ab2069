//! `assay serve` and `assay demo`

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use assay_core::{Age, Error};
use assay_server::{Config, Seed, Started};
use bytesize::ByteSize;
use clap::Args;

use super::history::StoreArg;
use crate::terminal;

/// The file that marks a folder as a demo's.
const DEMO_MARK: &str = ".assay-demo";

#[derive(Args)]
struct ServerArgs {
    /// The address to listen on
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Where people reach the server, such as https://assay.example.org [default: where it listens]
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// Stop a run that takes longer than this
    #[arg(long, value_name = "AGE", default_value = "1h")]
    run_time_limit: Age,
    /// Stop a run that holds more memory than this, such as 4GB [default: the machine's]
    #[arg(long, value_name = "SIZE")]
    run_memory_limit: Option<ByteSize>,
    /// Judge runs on the workers of this scheduler
    #[arg(long, value_name = "HOST:PORT")]
    cluster: Option<String>,
    /// How many tables run at once
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
    parallel_runs: u16,
    /// Print a one-time link that makes another admin, as when the last one is locked out
    #[arg(long)]
    new_admin: bool,
}

#[derive(Args)]
pub struct ServeArgs {
    /// A project file or its folder. The first start imports it, and paths start from it [default: .]
    project: Option<PathBuf>,
    #[command(flatten)]
    store: StoreArg,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(Args)]
pub struct DemoArgs {
    /// A new folder to keep the demo in [default: a temporary one]
    folder: Option<PathBuf>,
    /// Don't open a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    server: ServerArgs,
}

pub fn serve(args: ServeArgs, program: Vec<OsString>) -> Result<u8, Error> {
    let path = args.project.unwrap_or_else(|| ".".into());
    let missing = |error| Error::Usage(format!("cannot find the project {}: {error}", path.display()));
    let file = assay_core::project_file(&path.canonicalize().map_err(missing)?);
    let config = args.server.config(file.parent().unwrap_or(&file), args.store.url(), program)?;
    let seed = if file.exists() { Seed::Project(file) } else { Seed::Empty };
    assay_server::serve(config, seed, |started| announce(&started)).map(|()| 0)
}

pub fn demo(args: DemoArgs, program: Vec<OsString>) -> Result<u8, Error> {
    let unusable = |error| Error::Io(format!("cannot make the demo's folder: {error}"));
    let temporary = tempfile::tempdir().map_err(unusable)?;
    let folder = args.folder.as_deref().unwrap_or(temporary.path());
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) && !folder.join(DEMO_MARK).exists() {
        return Err(Error::Usage(format!("{} is not empty; name a new folder for the demo", folder.display())));
    }
    std::fs::create_dir_all(folder).and_then(|()| std::fs::write(folder.join(DEMO_MARK), "")).map_err(unusable)?;
    let config = args.server.config(&folder.canonicalize().map_err(unusable)?, None, program)?;
    terminal::print("Checking a month of the shop's loads…\n")?;
    let started = |started: Started| {
        announce(&started);
        if !args.no_open && io::stdout().is_terminal() {
            open_browser(started.setup_link.as_ref().unwrap_or(&started.url));
        }
    };
    assay_server::serve(config, Seed::Demo, started).map(|()| 0)
}

impl ServerArgs {
    fn config(self, root: &Path, store: Option<&str>, mut program: Vec<OsString>) -> Result<Config, Error> {
        let run_time_limit = self.run_time_limit.duration().to_std().ok().filter(|limit| !limit.is_zero());
        self.cluster.as_deref().map_or(Ok(()), assay_core::cluster::validate_address)?;
        program.push("worker".into());
        Ok(Config {
            listen: self.listen,
            root: root.to_owned(),
            store: store.map(str::to_owned),
            worker: program,
            run_time_limit: run_time_limit
                .ok_or_else(|| Error::Usage("--run-time-limit must be more than nothing".into()))?,
            run_memory_limit: self.run_memory_limit.map(|size| size.as_u64()),
            cluster: self.cluster,
            parallel_runs: self.parallel_runs.into(),
            public_url: self.public_url,
            new_admin: self.new_admin,
        })
    }
}

fn announce(Started { url, setup_link }: &Started) {
    let link = setup_link.as_ref().map(|link| format!("Make an admin's account with this one-time link:\n  {link}\n"));
    // The server is of use even if nobody reads this.
    let _ = terminal::print(&format!("{}Assay is serving at {url}\n", link.unwrap_or_default()));
}

/// The link is printed too, so a failure needs no message.
fn open_browser(url: &str) {
    let opener = if cfg!(target_os = "macos") {
        "open"
    } else if cfg!(windows) {
        "explorer"
    } else {
        "xdg-open"
    };
    let _ = Command::new(opener).arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
}
