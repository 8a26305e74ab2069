//! One PostgreSQL transaction for all that a run writes to one database.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use url::Url;

use super::Staging;
use super::postgres::PostgresStaging;
use crate::database::{explain, postgres};
use crate::waiting::{CANCELLED, wait_for_server};
use crate::write::{LOCK_PATIENCE, WriteError};

/// The transactions of one run. Destinations that are locked within it, and have the same URL, commit together.
#[derive(Default)]
pub struct Transactions(Mutex<HashMap<Url, Arc<Transaction>>>);

/// It is rolled back when dropped. The connection is gone once it has ended or been interrupted.
pub(super) struct Transaction(Mutex<Option<PgConnection>>);

impl Transactions {
    pub(super) fn of(&self, url: &Url, is_cancelled: &dyn Fn() -> bool) -> Result<Arc<Transaction>, WriteError> {
        let mut open = self.0.lock();
        if let Some(transaction) = open.get(url) {
            return Ok(transaction.clone());
        }
        let begin = async {
            let mut connection = postgres::connect(url).await?;
            // A run that has waited for its turn must see what the one before it committed.
            let begin = format!(
                "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL TimeZone = 'UTC'; SET LOCAL lock_timeout = '{}s'",
                LOCK_PATIENCE.as_secs()
            );
            connection.execute(AssertSqlSafe(begin)).await.map_err(explain)?;
            Ok(connection)
        };
        let connection = wait_for_server(begin, is_cancelled, &|| 0).map_err(failed)?;
        Ok(open.entry(url.clone()).or_insert(Arc::new(Transaction(Mutex::new(Some(connection))))).clone())
    }
}

impl Transaction {
    /// Does `work` whole or not at all. Either way the transaction goes on, unless its connection is lost.
    pub fn attempt<T>(
        &self,
        is_cancelled: &dyn Fn() -> bool,
        work: impl AsyncFnOnce(&mut PgConnection) -> Result<T, String>,
    ) -> Result<T, WriteError> {
        let mut slot = self.0.lock();
        let mut connection = slot.take().ok_or_else(|| WriteError::new("the connection was lost"))?;
        let attempt = async {
            connection.execute("SAVEPOINT attempt").await.map_err(explain)?;
            let outcome = work(&mut connection).await;
            let end = if outcome.is_ok() { "RELEASE attempt" } else { "ROLLBACK TO attempt; RELEASE attempt" };
            match connection.execute(end).await {
                Ok(_) => Ok(outcome),
                Err(lost) => Err(outcome.err().unwrap_or_else(|| explain(lost))),
            }
        };
        let outcome = wait_for_server(attempt, is_cancelled, &|| 0).map_err(failed)?;
        *slot = Some(connection);
        outcome.map_err(failed)
    }

    fn commit(&self) -> Result<(), WriteError> {
        let mut connection = self.0.lock().take().ok_or_else(|| WriteError::new("the connection was lost"))?;
        let commit = async {
            connection.execute("COMMIT").await.map_err(|error| match error {
                sqlx::Error::Io(_) => {
                    format!("{}, perhaps just after the commit; running again doubles nothing", explain(error))
                }
                other => explain(other),
            })?;
            let _ = connection.close().await;
            Ok(())
        };
        wait_for_server(commit, &|| false, &|| 0).map_err(failed)
    }
}

fn failed(cause: String) -> WriteError {
    if cause == CANCELLED { WriteError::Cancelled } else { WriteError::Failed(cause) }
}

impl Staging<'_> {
    pub(in crate::write) fn commits_with(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Postgres(one), Self::Postgres(other)) if Arc::ptr_eq(one.transaction(), other.transaction()))
    }
}

/// Commits tables of one transaction, each given after those that it refers to. The error has the place of the one at
/// fault; nothing has changed then, and the others may be tried without it.
pub(in crate::write) fn commit_together(tables: &[&PostgresStaging]) -> Result<(), (usize, WriteError)> {
    let Some(transaction) = tables.first().map(|table| table.transaction()) else { return Ok(()) };
    let mut at_fault = tables.len() - 1;
    let applied = transaction.attempt(&|| false, async |connection| {
        for (place, table) in tables.iter().enumerate().rev() {
            at_fault = place;
            table.clear(connection).await.map_err(explain)?;
        }
        for (place, table) in tables.iter().enumerate() {
            at_fault = place;
            table.insert(connection).await?;
        }
        connection.execute("SET CONSTRAINTS ALL IMMEDIATE").await.map(drop).map_err(explain)
    });
    applied.and_then(|()| transaction.commit()).map_err(|error| (at_fault, error))
}
