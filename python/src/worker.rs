//! Long work on threads of its own, while the caller's thread lets go of the GIL and listens for signals.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use assay_core::{Control, Error};
use pyo3::prelude::*;

use crate::errors::raise;

const POLL: Duration = Duration::from_millis(50);
/// How long an interrupted caller waits for the work to stop. Some of it can't look for the request, and ends later.
const GRACE: Duration = Duration::from_secs(2);
/// No less than the command has on its main thread.
const STACK_BYTES: usize = 16 << 20;

pub fn interruptibly<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Arc<Control>) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let control = Arc::new(Control::default());
    let (sender, receiver) = mpsc::channel();
    let own_control = control.clone();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        // Not the global pool, whose threads a forked process would wait for in vain.
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| Error::Io(format!("cannot start threads: {error}")));
        drop(sender.send(pool.and_then(|pool| pool.install(|| work(own_control)))));
    })?;
    let outcome = py.detach(move || {
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(outcome) => return Ok(outcome),
                Err(RecvTimeoutError::Disconnected) => {
                    return Ok(Err(Error::Io("Assay met a bug of its own; standard error has the details".into())));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(interruption) = Python::attach(|py| py.check_signals()) {
                control.cancel();
                drop(receiver.recv_timeout(GRACE));
                return Err(interruption);
            }
        }
    });
    outcome?.map_err(|error| raise(py, error))
}
