//! Progress and Ctrl-C during a run.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use assay_core::{Control, Error};
use indicatif::{ProgressBar, ProgressStyle};

use crate::terminal;

/// A run that is quicker than this shows no progress.
const QUIET_START: Duration = Duration::from_millis(400);
const REFRESH: Duration = Duration::from_millis(100);
/// How long a run has to stop by itself. Schedulers send one signal, and some work cannot look for it.
const GRACE: Duration = Duration::from_secs(5);

/// Does `work`, which the first Ctrl-C asks to stop and the second ends at once. On a terminal, shows its progress.
pub fn watched<T>(work: impl FnOnce(Arc<Control>) -> T) -> T {
    let control = Arc::new(Control::default());
    let interrupted = Arc::clone(&control);
    // Without a handler the signal ends the process, which is abrupt but loses nothing.
    let _ = ctrlc::set_handler(move || {
        if interrupted.is_cancelled() {
            end_at_once();
        }
        interrupted.cancel();
        std::thread::spawn(|| {
            std::thread::sleep(GRACE);
            end_at_once();
        });
    });
    std::thread::scope(|scope| {
        let (_running, finished) = mpsc::channel();
        if io::stderr().is_terminal() {
            scope.spawn(|| show_progress(&control, finished));
        }
        work(Arc::clone(&control))
    })
}

fn end_at_once() -> ! {
    terminal::report_error(&Error::Cancelled);
    std::process::exit(Error::Cancelled.exit_code().into())
}

/// Runs until the sender of `finished` is dropped.
fn show_progress(control: &Control, finished: Receiver<()>) {
    let is_running = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !is_running(QUIET_START) {
        return;
    }
    let style = |template| ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
    let bar = ProgressBar::no_length();
    while is_running(REFRESH) {
        let (done, total) = control.progress();
        bar.set_style(style(match total {
            _ if control.is_cancelled() => "{spinner} stopping; Ctrl-C again ends it at once",
            0 => "{spinner} reading",
            _ => "{spinner} {bar:30} {human_pos} of {human_len} rows",
        }));
        bar.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
    }
    bar.finish_and_clear();
}
