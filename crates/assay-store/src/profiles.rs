//! Tables' recorded profiles.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Json, Store, StoreError, sql};

/// How many of a table's profiles are kept.
const KEPT_PROFILES: u32 = 100;

impl Store {
    /// Records a profile, and forgets the table's oldest once there are too many.
    pub async fn record_profile(
        &self,
        table: &str,
        taken_at: DateTime<Utc>,
        profile: &(impl Serialize + Sync),
    ) -> Result<(), StoreError> {
        let mut db = self.write().await?;
        let insert = "INSERT INTO profiles (table_name, taken_at, profile) VALUES ($1, $2, $3)";
        db.run(sql!(insert, table, taken_at, Json(profile))).await?;
        let forget = "DELETE FROM profiles WHERE table_name = $1 AND number NOT IN \
                      (SELECT number FROM profiles WHERE table_name = $1 ORDER BY number DESC LIMIT $2)";
        db.run(sql!(forget, table, KEPT_PROFILES)).await?;
        db.commit().await
    }

    /// How many profiles a table has, and some of them, newest first.
    pub async fn profiles<T: DeserializeOwned>(
        &self,
        table: &str,
        offset: u32,
        limit: u32,
    ) -> Result<(u64, Vec<T>), StoreError> {
        let total = self.db().one(sql!("SELECT COUNT(*) AS total FROM profiles WHERE table_name = $1", table)).await?;
        let page = "SELECT profile FROM profiles WHERE table_name = $1 ORDER BY number DESC LIMIT $2 OFFSET $3";
        let rows = self.db().all(sql!(page, table, limit, offset)).await?;
        Ok((total.get("total")?, rows.iter().map(|row| row.json("profile")).collect::<Result<_, _>>()?))
    }
}
