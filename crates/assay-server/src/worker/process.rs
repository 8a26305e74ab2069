//! The server's side: starting a worker, and holding it to its limits.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde_json::value::{RawValue, to_raw_value};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, Command};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::child::GRACE;
use super::protocol::{Message, Progress, Refusal, Request};
use super::{Task, Urgency};
use crate::Config;

const MEMORY_EVERY: Duration = Duration::from_millis(25);
const MAX_ANSWER_BYTES: u64 = 256 << 20;
const MAX_LOGGED_BYTES: u64 = 4096;

/// Why a task gave no answer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{0}")]
    Refused(assay_core::Error),
    #[error("it was cancelled")]
    Cancelled,
    #[error("it was stopped at the server's time limit of {} seconds", .0.as_secs_f64())]
    TimeLimit(Duration),
    #[error("it was stopped at the server's memory limit of {} MiB", .0 >> 20)]
    MemoryLimit(u64),
    #[error("its worker process {0}")]
    Died(String),
}

pub(super) struct Launcher {
    command: Vec<OsString>,
    root: PathBuf,
    store: Option<String>,
    time_limit: Duration,
    memory_limit: Option<u64>,
    cluster: Option<String>,
}

impl Launcher {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            command: config.worker.clone(),
            root: config.root.clone(),
            store: config.store.clone(),
            time_limit: config.run_time_limit,
            memory_limit: config.run_memory_limit,
            cluster: config.cluster.clone(),
        }
    }

    pub(super) async fn run<T: Task>(
        &self,
        task: T,
        urgency: Urgency,
        cancel: &CancellationToken,
        progress: impl FnMut(Progress),
    ) -> Result<T::Output, Failure> {
        let unwritable = |error: serde_json::Error| Failure::Died(format!("could not be given its task: {error}"));
        let input = to_raw_value(&task).map_err(unwritable)?;
        let request = Request {
            task: T::NAME.into(),
            input,
            root: self.root.clone(),
            store: self.store.clone(),
            memory_limit: self.memory_limit,
            cluster: self.cluster.clone(),
            urgency,
        };
        let request = serde_json::to_string(&request).map_err(unwritable)? + "\n";
        let child = self.spawn().map_err(|error| Failure::Died(format!("could not be started: {error}")))?;
        let answer = self.supervise(child, &request, cancel, progress).await?;
        serde_json::from_str(answer.get()).map_err(|_| Failure::Died("gave an answer that could not be read".into()))
    }

    fn spawn(&self) -> io::Result<Child> {
        let (program, arguments) = self.command.split_first().ok_or(io::ErrorKind::NotFound)?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Ctrl-C at the server's terminal is for the server, which then stops its workers in good order.
        #[cfg(unix)]
        command.process_group(0);
        command.kill_on_drop(true).spawn()
    }

    async fn supervise(
        &self,
        mut child: Child,
        request: &str,
        cancel: &CancellationToken,
        progress: impl FnMut(Progress),
    ) -> Result<Box<RawValue>, Failure> {
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Failure::Died("has no pipes".into()));
        };
        let (id, errors) = (child.id(), tokio::spawn(read_start(errors)));
        let mut stopped = None;
        let answer = tokio::select! {
            answer = read_answer(output, progress) => answer,
            () = self.feed(input, request, cancel, &mut stopped) => None,
            limit = memory_exceeded(id, self.memory_limit) => return Err(Failure::MemoryLimit(limit)),
        };
        match (answer, stopped) {
            // Work that was completed stands, even if a cancel came just before: it may have published.
            (Some(Ok(output)), _) => Ok(output),
            (_, Some(why)) => Err(why),
            (Some(Err(refusal)), None) => Err(Failure::Refused(refusal.into())),
            (None, None) => {
                let ended = tokio::time::timeout(GRACE, async { (child.wait().await, errors.await) }).await;
                let Ok((Ok(status), Ok(errors))) = ended else { return Err(Failure::Died("gave no answer".into())) };
                tracing::error!(%status, output = errors, "a worker died");
                Err(Failure::Died(format!("ended without an answer ({status})")))
            }
        }
    }

    /// Sends the request, and closes the pipe when the worker is to stop. Returns once it has had time to.
    async fn feed(
        &self,
        mut input: ChildStdin,
        request: &str,
        cancel: &CancellationToken,
        stopped: &mut Option<Failure>,
    ) {
        let send = async {
            // A worker that has died shows as the end of its output.
            let _ = input.write_all(request.as_bytes()).await;
            std::future::pending().await
        };
        *stopped = Some(tokio::select! {
            never = send => never,
            () = cancel.cancelled() => Failure::Cancelled,
            () = sleep(self.time_limit) => Failure::TimeLimit(self.time_limit),
        });
        drop(input);
        sleep(GRACE).await;
    }
}

async fn read_answer(
    output: impl AsyncRead + Unpin,
    mut progress: impl FnMut(Progress),
) -> Option<Result<Box<RawValue>, Refusal>> {
    let mut lines = BufReader::new(output.take(MAX_ANSWER_BYTES)).split(b'\n');
    loop {
        match serde_json::from_slice(&lines.next_segment().await.ok()??) {
            Ok(Message::Progress(rows)) => progress(rows),
            Ok(Message::Done(output)) => return Some(Ok(output)),
            Ok(Message::Refused(refusal)) => return Some(Err(refusal)),
            Err(_) => {}
        }
    }
}

/// The rest is read and dropped, so that the worker never waits on a full pipe.
async fn read_start(mut errors: impl AsyncRead + Unpin) -> String {
    let mut start = Vec::new();
    let _ = (&mut errors).take(MAX_LOGGED_BYTES).read_to_end(&mut start).await;
    let _ = tokio::io::copy(&mut errors, &mut tokio::io::sink()).await;
    String::from_utf8_lossy(&start).trim().to_owned()
}

/// Gives the limit once the process is past it. A limit on address space won't do, as allocators reserve far more
/// than they use.
async fn memory_exceeded(process: Option<u32>, limit: Option<u64>) -> u64 {
    let Some((process, limit)) = process.zip(limit) else { return std::future::pending().await };
    while private_bytes(process).is_none_or(|bytes| bytes <= limit) {
        sleep(MEMORY_EVERY).await;
    }
    limit
}

/// Resident memory without mapped files, which the system can drop. Only Linux tells.
fn private_bytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let figure = |name| status.lines().find_map(|line| line.strip_prefix(name));
    let kibibytes = figure("RssAnon:").or_else(|| figure("VmRSS:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}
