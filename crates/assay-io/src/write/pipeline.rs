//! Work done in parallel and taken in order, with bounded memory.

use std::sync::mpsc::{SyncSender, sync_channel};

use super::WriteError;

/// How many results a thread may have waiting.
const BACKLOG: usize = 4;

enum Message<T> {
    Made(T),
    Ended(Result<(), WriteError>),
}

/// Hands a task's results on. It blocks while the taker is behind.
pub(super) struct Outbox<T>(SyncSender<Message<T>>);

impl<T> Outbox<T> {
    pub(super) fn send(&self, result: T) -> Result<(), WriteError> {
        self.0.send(Message::Made(result)).map_err(|_| WriteError::Cancelled)
    }
}

/// Runs `make` on each task, and gives `take` all of the first task's results, then the second's, and so on.
///
/// The threads are its own, as many as rayon has: tasks block, and a blocked task on a shared pool can stall the
/// one that it waits for.
pub(super) fn in_order<Task: Sync, T: Send>(
    tasks: &[Task],
    make: impl Fn(&Task, &Outbox<T>) -> Result<(), WriteError> + Sync,
    mut take: impl FnMut(T) -> Result<(), WriteError>,
) -> Result<(), WriteError> {
    let threads = rayon::current_num_threads().min(tasks.len());
    std::thread::scope(|scope| {
        let start = |first| {
            let (sender, receiver) = sync_channel(BACKLOG);
            let (outbox, make) = (Outbox(sender), &make);
            scope.spawn(move || {
                tasks
                    .iter()
                    .skip(first)
                    .step_by(threads)
                    .all(|task| outbox.0.send(Message::Ended(make(task, &outbox))).is_ok())
            });
            receiver
        };
        let inboxes: Vec<_> = (0..threads).map(start).collect();
        for inbox in inboxes.iter().cycle().take(tasks.len()) {
            loop {
                match inbox.recv().map_err(|_| WriteError::new("an encoding thread stopped"))? {
                    Message::Made(result) => take(result)?,
                    Message::Ended(outcome) => break outcome?,
                }
            }
        }
        Ok(())
    })
}
