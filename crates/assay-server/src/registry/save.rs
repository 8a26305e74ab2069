//! Writing a change to the store.

use std::collections::HashMap;

use assay_store::{Db, Json, Word, sql};
use serde::Serialize;

use super::load::{POLICY, TAGS};
use super::snapshot::RegisteredTable;
use super::versions::Version;
use super::{Change, SubjectKind};
use crate::http::Result;
use crate::settings::write_setting;
use crate::{App, audit, people};

impl Change {
    /// False, with nothing written, if the registry is no longer as the change found it.
    pub(super) async fn save(&self, app: &App) -> Result<bool> {
        if self.entries.is_empty() && self.grants.is_empty() {
            return Ok(true);
        }
        let mut db = app.store.write().await?;
        let advance = "UPDATE registry SET revision = $1 WHERE revision = $2";
        if db.run(sql!(advance, self.stamp.revision, self.before.revision)).await? == 0 {
            return Ok(false);
        }
        write_setting(&mut db, POLICY, &self.registry.policy).await?;
        write_setting(&mut db, TAGS, &self.registry.tags).await?;
        for (kind, name) in &self.touched {
            let mark = "INSERT INTO registry_changes (kind, name, revision) VALUES ($1, $2, $3) \
                        ON CONFLICT (kind, name) DO UPDATE SET revision = $3";
            db.run(sql!(mark, Word(kind), name, self.stamp.revision)).await?;
            if *kind == SubjectKind::Rule {
                let versions = self.registry.rules.get(name).map_or(&[][..], |rule| &rule.0);
                self.save_versions(&mut db, *kind, name, versions).await?;
            } else if let Some(table) = self.registry.tables.get(name).or(self.registry.removed.get(name)) {
                self.save_table(&mut db, table).await?;
            }
        }
        for table in &self.grants {
            people::grant(&mut db, &self.stamp.by, &self.service, table).await?;
        }
        for (action, subject, details) in &self.entries {
            audit::record(&mut db, &self.stamp.by, action, subject, details.clone()).await?;
        }
        db.commit().await?;
        Ok(true)
    }

    async fn save_versions<D>(&self, db: &mut Db, kind: SubjectKind, name: &str, versions: &[Version<D>]) -> Result<()>
    where
        D: Serialize + Send + Sync,
    {
        let drop_open = "DELETE FROM versions WHERE kind = $1 AND name = $2 AND status NOT IN ('approved', 'retired')";
        db.run(sql!(drop_open, Word(kind), name)).await?;
        for Version { info, definition, traits } in versions {
            if info.is_open() || info.revision == self.stamp.revision {
                // A row that is still there was approved, so its definition is not written again.
                let write = sql!(
                    "INSERT INTO versions (kind, name, version, status, definition, traits, info) \
                     VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (kind, name, version) DO UPDATE SET status = $4, info = $7",
                    Word(kind),
                    name,
                    info.version,
                    Word(info.status),
                    Json(definition),
                    Json(traits),
                    Json(info),
                );
                db.run(write).await?;
            }
        }
        Ok(())
    }

    async fn save_table(&self, db: &mut Db, table: &RegisteredTable) -> Result<()> {
        let write = sql!(
            "INSERT INTO registry_tables (name, connection, schedule, in_force, revision, removed) \
             VALUES ($1, $2, $3, $4, $5, $6) \
             ON CONFLICT (name) DO UPDATE SET connection = $2, schedule = $3, in_force = $4, revision = $5, removed = $6",
            table.name,
            Json(&table.connection),
            Json(&table.schedule),
            Json(&table.in_force),
            table.revision,
            self.registry.removed.contains_key(&table.name),
        );
        db.run(write).await?;
        self.save_versions(db, SubjectKind::Table, &table.name, &table.versions.0).await?;
        self.save_thresholds(db, table).await
    }

    /// Ends the period of each bar that no longer holds, and starts one for each that is new.
    async fn save_thresholds(&self, db: &mut Db, table: &RegisteredTable) -> Result<()> {
        let before = self.before.tables.get(&table.name).into_iter().flat_map(|table| &table.in_force.checks);
        let mut ended: HashMap<_, _> = before.map(|check| (&check.name, &check.bar)).collect();
        let mut started = Vec::new();
        for check in &table.in_force.checks {
            if ended.get(&check.name) == Some(&&check.bar) {
                ended.remove(&check.name);
            } else {
                started.push(check);
            }
        }
        for name in ended.keys() {
            let end = "UPDATE thresholds SET effective_to = $1 WHERE table_name = $2 AND check_name = $3 AND effective_to IS NULL";
            db.run(sql!(end, self.stamp.at, table.name, name)).await?;
        }
        for check in started {
            let start = "INSERT INTO thresholds (table_name, check_name, bar, set_by, effective_from) VALUES ($1, $2, $3, $4, $5)";
            db.run(sql!(start, table.name, check.name, Json(&check.bar), self.stamp.by, self.stamp.at)).await?;
        }
        Ok(())
    }
}
