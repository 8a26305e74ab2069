//! The beat of the server's background loops.

use std::time::Duration;

use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::App;
use crate::http::Result;

pub(crate) struct Pace {
    work: &'static str,
    period: Duration,
    stopping: CancellationToken,
    is_failing: bool,
}

impl Pace {
    pub(crate) fn new(app: &App, work: &'static str, period: Duration) -> Self {
        Self { work, period, stopping: app.stopping.clone(), is_failing: false }
    }

    /// Does one round, then waits for the next or for `wake`. False once the server is stopping.
    ///
    /// A round that fails is simply tried again, and an outage is logged once.
    pub(crate) async fn round(&mut self, round: impl Future<Output = Result<()>>, wake: &Notify) -> bool {
        let outcome = round.await;
        match &outcome {
            Err(error) if !self.is_failing => tracing::error!(work = self.work, %error, "background work failed"),
            Ok(()) if self.is_failing => tracing::info!(work = self.work, "background work has resumed"),
            _ => {}
        }
        self.is_failing = outcome.is_err();
        let _ = self.stopping.run_until_cancelled(tokio::time::timeout(self.period, wake.notified())).await;
        !self.stopping.is_cancelled()
    }
}
