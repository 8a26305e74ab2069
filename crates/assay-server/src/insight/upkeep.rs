//! What the history says of tables and checks, and what rules lack.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use assay_insight::drift::Drift;
use assay_insight::upkeep::{CheckState, Chore, RuleState, of_rule};
use assay_store::sql;
use parking_lot::Mutex;

use super::shapes::{DriftQuery, UpkeepQuery};
use crate::http::{Call, Nothing, Page, Paging, Result, bounded};
use crate::registry::{RegisteredTable, Snapshot};
use crate::results::with_history;

/// What was last worked out for each table, and on what basis. That reads hundreds of runs.
pub(crate) struct Known<Basis, T>(Mutex<HashMap<String, (Basis, Vec<T>)>>);

/// By the revision of the table's news, and the count of runs that were looked at.
pub(crate) type KnownDrift = Known<(i64, u32), Drift>;
/// By that revision, the table's newest disposition, and its checks.
pub(crate) type KnownChores = Known<(i64, Option<i64>, Vec<CheckState>), Chore>;

impl<Basis, T> Default for Known<Basis, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Basis: PartialEq, T: Clone> Known<Basis, T> {
    async fn get(&self, table: &str, basis: Basis, anew: impl Future<Output = Result<Vec<T>>>) -> Result<Vec<T>> {
        let known = self.0.lock().get(table).filter(|(known, _)| *known == basis).map(|(_, found)| found.clone());
        if let Some(found) = known {
            return Ok(found);
        }
        let found = anew.await?;
        self.0.lock().insert(table.to_owned(), (basis, found.clone()));
        Ok(found)
    }
}

pub(super) async fn drift(call: Call, query: DriftQuery, _: Nothing) -> Result<Page<Drift>> {
    let (paging, runs) = (Paging::new(query.limit, query.offset)?, bounded("runs", query.runs, 10, 100)?);
    let (app, board) = (&call.app, call.app.board().await?);
    let tables: Vec<_> = match &query.table {
        Some(table) => vec![(table.as_str(), board.require(app, &call.me, table).await?)],
        None => board.seen_by(&call.me).collect(),
    };
    let mut all = Vec::new();
    for (table, standing) in tables.into_iter().filter(|(_, standing)| standing.revision > 0) {
        let name = table.to_owned();
        let anew = with_history(app, move |history| history.drift(&name, runs));
        all.extend(app.drift.get(table, (standing.revision, runs), anew).await?);
    }
    all.sort_by(|one, other| (Reverse(one.at), &one.table).cmp(&(Reverse(other.at), &other.table)));
    Ok(paging.of(all))
}

pub(super) async fn chores(call: Call, query: UpkeepQuery, _: Nothing) -> Result<Page<Chore>> {
    let (paging, registry) = (Paging::new(query.limit, query.offset)?, call.app.registry().await?);
    let (tables, mut chores): (Vec<_>, _) = match &query.table {
        Some(table) => (vec![registry.table(&call.me, table)?], Vec::new()),
        None => (registry.tables_of(&call.me).collect(), of_rules(&call, &registry)),
    };
    let (app, board) = (&call.app, call.app.board().await?);
    let newest =
        "SELECT t.name, MAX(d.number) AS newest FROM decisions d JOIN run_tables t ON t.run = d.run GROUP BY t.name";
    let mut decisions = HashMap::<String, i64>::new();
    for row in app.store.db().all(sql!(newest)).await? {
        decisions.insert(row.get("name")?, row.get("newest")?);
    }
    for table in tables.into_iter().filter(|table| board.standing(&table.name).revision > 0) {
        let (name, checks) = (table.name.clone(), checks_of(table));
        let basis = (board.standing(&name).revision, decisions.get(&name).copied(), checks.clone());
        let anew = with_history(app, move |history| history.chores(&name, &checks));
        chores.extend(app.chores.get(&table.name, basis, anew).await?);
    }
    chores.sort_by_key(|chore| chore.kind);
    Ok(paging.of(chores))
}

fn checks_of(table: &RegisteredTable) -> Vec<CheckState> {
    let checks = table.in_force.checks.iter();
    checks
        .map(|it| CheckState { name: it.name.clone(), rule: it.rule.clone(), threshold: it.bar.threshold.clone() })
        .collect()
}

fn of_rules(call: &Call, registry: &Snapshot) -> Vec<Chore> {
    // Every table counts, or somebody would be told to retire a rule that is in use out of their sight.
    let checks = registry.tables.values().flat_map(|table| &table.in_force.checks);
    let used: HashSet<_> = checks.filter(|check| check.version.is_some()).map(|check| &check.rule).collect();
    let approved = registry.rules.iter().filter_map(|(name, rule)| Some((name, rule.approved()?)));
    let seen = approved.filter(|(_, version)| call.me.may_see(version));
    seen.flat_map(|(name, version)| {
        let (has_owner, has_tests) = (version.definition.owner.is_some(), !version.definition.tests.is_empty());
        of_rule(&RuleState { name, has_owner, has_tests, is_used: used.contains(name) })
    })
    .collect()
}
