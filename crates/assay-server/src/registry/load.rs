//! Keeping the snapshot up to date with the store, which other servers may share.

use std::collections::HashMap;
use std::sync::Arc;

use assay_store::{Db, Row, sql};
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use super::snapshot::RegisteredTable;
use super::versions::{Version, Versions};
use super::{Snapshot, SubjectKind};
use crate::App;
use crate::http::Result;

pub(super) const POLICY: &str = "policy";
pub(super) const TAGS: &str = "tags";

#[derive(Default)]
pub(crate) struct Snapshots {
    latest: Mutex<Arc<Snapshot>>,
    /// This server's changes take turns.
    pub(super) changing: Mutex<()>,
}

impl App {
    /// The registry as it is now. That costs one small statement, unless it has changed.
    pub(crate) async fn registry(&self) -> Result<Arc<Snapshot>> {
        let mut db = self.store.db();
        let mut revision = revision_of(&mut db).await?;
        let mut latest = self.snapshots.latest.lock().await;
        while latest.revision < revision {
            let mut next = Snapshot { revision, ..Snapshot::clone(&latest) };
            next.read_changes(&mut db, latest.revision).await?;
            (next.policy, next.tags) = (self.setting(POLICY).await?, self.setting(TAGS).await?);
            // What was read while another change came in may be half of each.
            revision = revision_of(&mut db).await?;
            if revision == next.revision {
                *latest = Arc::new(next);
            }
        }
        Ok(latest.clone())
    }
}

async fn revision_of(db: &mut Db) -> Result<i64> {
    Ok(db.one(sql!("SELECT revision FROM registry")).await?.get("revision")?)
}

impl Snapshot {
    async fn read_changes(&mut self, db: &mut Db, since: i64) -> Result<()> {
        let versions = "SELECT v.* FROM registry_changes c JOIN versions v ON v.kind = c.kind AND v.name = c.name \
                        WHERE c.revision > $1 ORDER BY v.version";
        let (mut rules, mut tables) = (HashMap::new(), HashMap::new());
        for row in db.all(sql!(versions, since)).await? {
            match row.word("kind")? {
                SubjectKind::Rule => add_version(&mut rules, &row)?,
                SubjectKind::Table => add_version(&mut tables, &row)?,
            }
        }
        for row in
            db.all(sql!("SELECT name FROM registry_changes WHERE kind = 'rule' AND revision > $1", since)).await?
        {
            self.rules.remove(&row.get::<String>("name")?);
        }
        self.rules.extend(rules.into_iter().map(|(name, versions)| (name, Arc::new(versions))));

        let changed = "SELECT t.* FROM registry_changes c JOIN registry_tables t ON t.name = c.name \
                       WHERE c.kind = 'table' AND c.revision > $1";
        for row in db.all(sql!(changed, since)).await? {
            let name: String = row.get("name")?;
            let table = RegisteredTable {
                name: name.clone(),
                connection: row.json("connection")?,
                schedule: row.json("schedule")?,
                revision: row.get("revision")?,
                versions: tables.remove(&name).unwrap_or_default(),
                in_force: row.json("in_force")?,
            };
            self.tables.remove(&name);
            self.removed.remove(&name);
            if row.get("removed")? { &mut self.removed } else { &mut self.tables }.insert(name, Arc::new(table));
        }
        Ok(())
    }
}

fn add_version<D: DeserializeOwned + Default>(all: &mut HashMap<String, Versions<D>>, row: &Row) -> Result<()> {
    let version = Version { info: row.json("info")?, definition: row.json("definition")?, traits: row.json("traits")? };
    all.entry(row.get("name")?).or_default().0.push(version);
    Ok(())
}
