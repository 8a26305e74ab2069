//! Retention: evidence goes first, counts later.

use chrono::{DateTime, Utc};
use sqlx::Executor;

use crate::{Store, StoreError};

/// What is older than a given time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Expired {
    pub runs: u64,
    /// The violations whose evidence those runs still hold.
    pub violations: u64,
}

impl Store {
    /// Counts what started before `time`, and changes nothing.
    pub async fn expired(&self, time: DateTime<Utc>) -> Result<Expired, StoreError> {
        let query = "SELECT COUNT(*), CAST(COALESCE(SUM(CASE WHEN evidence IS NULL THEN 0 ELSE violations END), 0) AS BIGINT) \
                     FROM runs WHERE started_at < $1";
        let (runs, violations): (i64, i64) =
            sqlx::query_as(query).bind(time.timestamp_micros()).fetch_one(&self.pool).await?;
        Ok(Expired { runs: runs as u64, violations: violations as u64 })
    }

    /// The evidence files of the runs that started before `time`.
    pub async fn evidence_before(&self, time: DateTime<Utc>) -> Result<Vec<String>, StoreError> {
        let query = sqlx::query_scalar("SELECT evidence FROM runs WHERE evidence IS NOT NULL AND started_at < $1");
        Ok(query.bind(time.timestamp_micros()).fetch_all(&self.pool).await?)
    }

    /// Forgets the evidence and examples of runs that started before `time`. Their counts and decisions stay.
    /// Profiles of that age go too.
    pub async fn prune_evidence(&self, time: DateTime<Utc>) -> Result<(), StoreError> {
        self.prune(
            time,
            &[
                "UPDATE reports SET examples = NULL \
             WHERE examples IS NOT NULL AND run IN (SELECT number FROM runs WHERE started_at < $1)",
                "DELETE FROM profiles WHERE taken_at < $1",
                "UPDATE runs SET evidence = NULL WHERE evidence IS NOT NULL AND started_at < $1",
            ],
        )
        .await
    }

    /// Forgets runs that started before `time` altogether.
    pub async fn prune_runs(&self, time: DateTime<Utc>) -> Result<(), StoreError> {
        let news = "UPDATE table_news SET revision = revision + 1 \
                    WHERE name IN (SELECT name FROM run_tables WHERE started_at < $1)";
        self.prune(time, &[news, "DELETE FROM runs WHERE started_at < $1"]).await
    }

    async fn prune(&self, time: DateTime<Utc>, statements: &[&'static str]) -> Result<(), StoreError> {
        let mut transaction = self.begin_writing().await?;
        for &statement in statements {
            sqlx::query(statement).bind(time.timestamp_micros()).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        if self.is_sqlite {
            // The log still holds the pages as they were.
            self.pool.execute("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        }
        Ok(())
    }
}
