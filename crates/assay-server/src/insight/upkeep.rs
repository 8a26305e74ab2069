//! What the history says of tables and checks, and what rules lack.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use assay_insight::drift::Drift;
use assay_insight::upkeep::{CheckState, Chore, RuleState, of_rule};
use assay_store::sql;
use parking_lot::Mutex;

use super::shapes::{DriftQuery, UpkeepQuery};
use crate::App;
use crate::http::{Call, Nothing, Page, Paging, Result};
use crate::registry::{RegisteredTable, Snapshot};
use crate::results::{bounded, with_history};

/// Each table's changes as they were last worked out. That reads hundreds of runs, and only a new run changes them.
#[derive(Default)]
pub(crate) struct KnownDrift(Mutex<HashMap<String, Known>>);

struct Known {
    /// The revision of the table's news, and the count of runs that were looked at.
    basis: (i64, u32),
    changes: Vec<Drift>,
}

/// The same for each table's chores, which a disposition or an edit also changes.
#[derive(Default)]
pub(crate) struct KnownChores(Mutex<HashMap<String, TableChores>>);

struct TableChores {
    /// The revision of the table's news, and its newest disposition.
    basis: (i64, Option<i64>),
    table: Arc<RegisteredTable>,
    chores: Vec<Chore>,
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
        let (basis, name) = ((standing.revision, runs), table.to_owned());
        let known = app.drift.0.lock().get(table).filter(|known| known.basis == basis).map(|it| it.changes.clone());
        let changes = match known {
            Some(changes) => changes,
            None => with_history(app, move |history| history.drift(&name, runs)).await?,
        };
        all.extend_from_slice(&changes);
        app.drift.0.lock().insert(table.to_owned(), Known { basis, changes });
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
        let basis = (board.standing(&table.name).revision, decisions.get(&table.name).copied());
        chores.extend(chores_of(app, &registry.tables[&table.name], basis).await?);
    }
    chores.sort_by_key(|chore| chore.kind);
    Ok(paging.of(chores))
}

async fn chores_of(app: &App, table: &Arc<RegisteredTable>, basis: (i64, Option<i64>)) -> Result<Vec<Chore>> {
    let is_current = |known: &&TableChores| known.basis == basis && Arc::ptr_eq(&known.table, table);
    let known = app.chores.0.lock().get(&table.name).filter(is_current).map(|known| known.chores.clone());
    if let Some(chores) = known {
        return Ok(chores);
    }
    let (name, checks) = (table.name.clone(), checks_of(table));
    let chores = with_history(app, move |history| history.chores(&name, &checks)).await?;
    app.chores.0.lock().insert(table.name.clone(), TableChores { basis, table: table.clone(), chores: chores.clone() });
    Ok(chores)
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
