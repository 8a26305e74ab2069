//! The worker's side: `assay worker`.

use std::io::{self, Write};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use assay_core::{Control, Error};

use super::protocol::{Message, Progress, Request};
use super::{Context, Urgency, tasks};

/// How long a task has to stop by itself. Some work cannot look for a cancel.
pub(super) const GRACE: Duration = Duration::from_secs(3);
const PROGRESS_EVERY: Duration = Duration::from_millis(200);

/// Does one task for the server that started this process, over standard input and output. Gives the exit code.
pub fn work() -> u8 {
    let mut line = String::new();
    let Some(request) = io::stdin().read_line(&mut line).ok().and_then(|_| serde_json::from_str::<Request>(&line).ok())
    else {
        eprintln!("error: `assay worker` is started by `assay serve`, and is of no use alone");
        return 2;
    };
    // A panic's message can quote a row, and the server logs this output.
    std::panic::set_hook(Box::new(|panic| {
        let _ = writeln!(io::stderr(), "panicked at {}", panic.location().map(ToString::to_string).unwrap_or_default());
    }));
    give_way(request.urgency);

    let Request { root, store, memory_limit, cluster, .. } = request;
    let context = Context { root, store, memory_limit, cluster, control: Arc::default() };
    let (stopped, watched) = (context.control.clone(), context.control.clone());
    thread::spawn(move || stop_when_input_ends(&stopped));
    thread::spawn(move || report_progress(&watched));
    let answer = match tasks::perform(&request.task, &request.input, &context) {
        Ok(output) => Message::Done(output),
        Err(error) => Message::Refused(error.into()),
    };
    if send(&answer).is_ok() { 0 } else { 3 }
}

fn stop_when_input_ends(control: &Control) -> ! {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    control.cancel();
    thread::sleep(GRACE);
    std::process::exit(Error::Cancelled.exit_code().into())
}

fn report_progress(control: &Control) -> io::Result<()> {
    let mut sent = Progress::default();
    loop {
        thread::sleep(PROGRESS_EVERY);
        let (done, total) = control.progress();
        if sent != (Progress { done, total }) {
            sent = Progress { done, total };
            send(&Message::Progress(sent))?;
        }
    }
}

fn send(message: &Message) -> io::Result<()> {
    // It starts on a fresh line, whatever a database driver may have printed.
    let line = format!("\n{}\n", serde_json::to_string(message)?);
    io::stdout().lock().write_all(line.as_bytes())
}

/// When memory or processors are short, the server comes first.
fn give_way(urgency: Urgency) {
    if cfg!(target_os = "linux") {
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    }
    if urgency == Urgency::Background {
        // SAFETY: `nice` takes a number and touches no memory.
        #[cfg(unix)]
        #[allow(unsafe_code)]
        let _ = unsafe { libc::nice(5) };
    }
}
