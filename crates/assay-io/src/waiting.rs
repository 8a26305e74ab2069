//! Waiting on the network from ordinary threads. Nothing is started until something waits.

use std::pin::pin;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::runtime::{Builder, Runtime};

use crate::limits::MAX_SILENCE;

/// A forked process has lost its parent's threads, and so gets a runtime of its own.
pub(crate) fn runtime() -> &'static Runtime {
    static CURRENT: Mutex<Option<(u32, &Runtime)>> = Mutex::new(None);
    let (mut current, process) = (CURRENT.lock(), std::process::id());
    current.take_if(|(owner, _)| *owner != process);
    let start = || Builder::new_multi_thread().thread_name("assay-io").enable_all().build().expect("threads can start");
    current.get_or_insert_with(|| (process, Box::leak(start().into()))).1
}

pub(crate) const CANCELLED: &str = "cancelled";

/// Unlike tokio's `block_on`, this may be called on a thread of another runtime, such as DataFusion's.
pub(crate) fn wait<T>(future: impl Future<Output = T>) -> T {
    let _drivers = runtime().enter();
    futures::executor::block_on(tokio::task::unconstrained(future))
}

/// Gives up once the caller cancels, or once `progress` has stood still for [`MAX_SILENCE`].
pub(crate) fn wait_for_server<T>(
    future: impl Future<Output = Result<T, String>>,
    is_cancelled: &dyn Fn() -> bool,
    progress: &dyn Fn() -> u64,
) -> Result<T, String> {
    wait(async {
        let (mut future, mut seen, mut since) = (pin!(future), progress(), Instant::now());
        loop {
            match tokio::time::timeout(Duration::from_millis(100), &mut future).await {
                Ok(outcome) => return outcome,
                Err(_) if is_cancelled() => return Err(CANCELLED.into()),
                Err(_) if progress() != seen => (seen, since) = (progress(), Instant::now()),
                Err(_) if since.elapsed() > MAX_SILENCE => {
                    return Err(format!("the server has sent nothing for {} minutes", MAX_SILENCE.as_secs() / 60));
                }
                Err(_) => {}
            }
        }
    })
}
