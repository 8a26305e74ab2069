//! The routes of registered tables.

use super::Change;
use super::shapes::{EditConnection, EditSchedule, NewTable, TableDetails, TablePath, TableSummary, TablesQuery};
use super::snapshot::RegisteredTable;
use super::table_checks::describe;
use crate::http::{Call, Done, Error, Nothing, Page, Paging, Result, is_found};
use crate::people::SERVICE;

pub(super) async fn list(call: Call, query: TablesQuery, _: Nothing) -> Result<Page<TableSummary>> {
    let (paging, registry) = (Paging::new(query.limit, query.offset)?, call.app.registry().await?);
    let found = registry.tables_of(&call.me).filter(|table| {
        let mut texts = [&table.name].into_iter().chain(&table.definition().description);
        texts.any(|text| is_found(text, query.search.as_deref()))
    });
    Ok(paging.of(found).map(summarise))
}

pub(super) async fn show(call: Call, path: TablePath, _: Nothing) -> Result<TableDetails> {
    details(&call, &path.table).await
}

pub(super) async fn add(call: Call, _: Nothing, body: NewTable) -> Result<TableDetails> {
    let add = |change: &mut Change| {
        if change.registry.tables.contains_key(&body.name) {
            return Err(Error::conflict(format!("there is a table `{}` already", body.name)));
        }
        change.connect(&body.name, body.connection.clone())?;
        if body.grant_service { change.grant_service(&body.name) } else { Ok(()) }
    };
    call.app.change(&call.me, add).await?;
    details(&call, &body.name).await
}

pub(super) async fn remove(call: Call, TablePath { table }: TablePath, _: Nothing) -> Result<Done> {
    let remove = |change: &mut Change| {
        change.registry.table(&call.me, &table)?;
        change.remove_table(&table)
    };
    call.app.change(&call.me, remove).await.map(|()| Done)
}

pub(super) async fn set_connection(
    call: Call,
    TablePath { table }: TablePath,
    body: EditConnection,
) -> Result<TableDetails> {
    edit(&call, &table, body.revision, |change| change.connect(&table, body.connection.clone())).await
}

pub(super) async fn set_schedule(
    call: Call,
    TablePath { table }: TablePath,
    body: EditSchedule,
) -> Result<TableDetails> {
    edit(&call, &table, body.revision, |change| change.schedule(&table, body.schedule.clone())).await
}

async fn edit(call: &Call, table: &str, seen: i64, work: impl Fn(&mut Change) -> Result<()>) -> Result<TableDetails> {
    let edit = |change: &mut Change| {
        Error::unless_fresh(&format!("`{table}`"), seen, change.registry.table(&call.me, table)?.revision)?;
        work(change)
    };
    call.app.change(&call.me, edit).await?;
    details(call, table).await
}

pub(super) async fn details(call: &Call, name: &str) -> Result<TableDetails> {
    let (registry, service) = (call.app.registry().await?, call.app.person(SERVICE).await?);
    let table = registry.table(&call.me, name)?;
    Ok(TableDetails {
        summary: summarise(table),
        connection: table.connection.clone(),
        revision: table.revision,
        draft_revision: table.versions.revision(),
        versions: table.versions.infos(),
        approved: table.versions.approved().map(|version| describe(table, version)),
        draft: table.versions.open().map(|version| describe(table, version)),
        service_may_read: service.may_read(name),
    })
}

fn summarise(table: &RegisteredTable) -> TableSummary {
    TableSummary {
        name: table.name.clone(),
        description: table.definition().description.clone(),
        owner: table.definition().owner.clone(),
        checks: table.in_force.checks.len() as u64,
        approved_version: table.versions.approved().map(|version| version.info.version),
        draft_status: table.versions.open().map(|version| version.info.status),
        schedule: table.schedule.clone(),
    }
}
