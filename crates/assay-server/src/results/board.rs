//! How every table stands, kept in memory. A table is read again only when the store has news of it, so a dashboard
//! costs one small statement however long the history is, and is never out of date.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use assay_store::{Db, sql};
use chrono::{DateTime, Utc};

use super::Standing;
use super::shapes::Health;
use crate::App;
use crate::http::Result;
use crate::people::Person;
use crate::registry::Snapshot;

#[derive(Clone, Default)]
pub(crate) struct Board {
    /// The sum of the tables' revisions, and the registry's revision, when it was made.
    news: i64,
    registry: Option<i64>,
    standings: BTreeMap<String, Arc<Standing>>,
    /// The tables that have checks in force, whether or not they have run.
    monitored: BTreeSet<String>,
    /// The tables whose approved version has no checks, with the time of its approval.
    lapsed: BTreeMap<String, DateTime<Utc>>,
    /// Nothing of these is shown.
    removed: BTreeSet<String>,
    unchecked: Arc<Standing>,
}

impl App {
    pub(crate) async fn board(&self) -> Result<Arc<Board>> {
        let mut db = self.store.db();
        let news = db.one(sql!("SELECT CAST(COALESCE(SUM(revision), 0) AS BIGINT) AS news FROM table_news")).await?;
        let (registry, news) = (self.registry().await?, news.get("news")?);
        let mut board = self.results.board.lock().await;
        if board.registry < Some(registry.revision) {
            Arc::make_mut(&mut board).follow_registry(&registry);
        }
        if board.news < news {
            Arc::make_mut(&mut board).follow_news(&mut db).await?;
        }
        Ok(board.clone())
    }
}

impl Board {
    fn follow_registry(&mut self, registry: &Snapshot) {
        let monitored = registry.tables.values().filter(|table| table.in_force.is_monitored);
        self.monitored = monitored.map(|table| table.name.clone()).collect();
        self.removed = registry.removed.keys().cloned().collect();
        let unchecked = registry.tables.values().filter(|table| !table.in_force.is_monitored);
        self.lapsed = unchecked.filter_map(|table| Some((table.name.clone(), table.approved_at()?))).collect();
        self.registry = Some(registry.revision);
        self.withdraw_lapsed();
    }

    /// A pass says nothing of a table that has not been checked since its checks were taken away.
    fn withdraw_lapsed(&mut self) {
        for (table, since) in &self.lapsed {
            let is_old = |it: &&mut Arc<Standing>| it.latest.as_ref().is_some_and(|run| run.started_at < *since);
            if let Some(standing) = self.standings.get_mut(table).filter(is_old)
                && standing.health == Health::Passing
            {
                Arc::make_mut(standing).health = Health::Unchecked;
            }
        }
    }

    async fn follow_news(&mut self, db: &mut Db) -> Result<()> {
        let mut news = 0;
        for row in db.all(sql!("SELECT number, name, revision FROM table_news")).await? {
            let (table, revision): (String, i64) = (row.get("name")?, row.get("revision")?);
            if self.standing(&table).revision != revision {
                let standing = Standing::read(db, &table, row.get("number")?, revision).await?;
                self.standings.insert(table, Arc::new(standing));
            }
            news += revision;
        }
        self.news = news;
        self.withdraw_lapsed();
        Ok(())
    }

    pub(crate) fn standing(&self, table: &str) -> &Standing {
        self.standings.get(table).unwrap_or(&self.unchecked)
    }

    pub(crate) fn is_removed(&self, table: &str) -> bool {
        self.removed.contains(table)
    }

    /// The tables that are monitored or have had a run or a job, by name.
    pub(crate) fn tables(&self) -> impl Iterator<Item = (&str, &Standing)> {
        let names: BTreeSet<_> = self.standings.keys().chain(&self.monitored).collect();
        names.into_iter().filter(|name| !self.is_removed(name)).map(|name| (name.as_str(), self.standing(name)))
    }

    pub(crate) fn seen_by<'a>(&'a self, person: &'a Person) -> impl Iterator<Item = (&'a str, &'a Standing)> {
        self.tables().filter(|(name, _)| person.may_read(name))
    }

    /// How many tables have had a run or a job.
    pub(super) fn with_news(&self) -> usize {
        self.standings.len()
    }

    /// A table that the person may read, whether it is registered or only the command line has run it.
    pub(crate) async fn require(&self, app: &App, person: &Person, table: &str) -> Result<&Standing> {
        if self.standings.contains_key(table) && !self.is_removed(table) && person.may_read(table) {
            return Ok(self.standing(table));
        }
        app.registry().await?.table(person, table)?;
        Ok(self.standing(table))
    }
}
