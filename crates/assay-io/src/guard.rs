//! Turns a decoder's panic into an error: the Parquet, Arrow and xlsx libraries assert on some damaged files.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::IoError;

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `decode`, which reads `file`.
pub(crate) fn guarded<T>(file: &str, decode: impl FnOnce() -> Result<T, IoError>) -> Result<T, IoError> {
    static QUIET_HOOK: Once = Once::new();
    // A panic's message may quote the file's bytes, so it stays off standard error.
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !GUARDED.get() {
                report(info);
            }
        }));
    });
    let outer = GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    GUARDED.set(outer);
    result.unwrap_or_else(|_| Err(IoError::new(file, "the file is damaged: its contents contradict each other")))
}
