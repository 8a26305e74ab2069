//! The routes of a table's set of checks.

use assay_model::definition::TableDefinition;
use assay_store::{Row, sql};

use super::SubjectKind::Table as TABLE;
use super::in_force::InForce;
use super::shapes::{
    AppliedCheck, DiscardTableDraft, EditTable, PreviewTable, Revision, TableDetails, TableListQuery, TablePath,
    TablePreview, TableVersion, TableVersionPath, ThresholdPeriod,
};
use super::snapshot::RegisteredTable;
use super::tables::details;
use super::versions::Version;
use super::{Change, Composed, Draft};
use crate::http::{Call, Done, Error, Nothing, Page, Paging, Result};
use crate::people::SERVICE;

pub(super) async fn list(call: Call, query: TableListQuery, _: Nothing) -> Result<Page<AppliedCheck>> {
    let (paging, registry) = (Paging::new(query.limit, query.offset)?, call.app.registry().await?);
    Ok(paging.of(&registry.table(&call.me, &query.table)?.in_force.checks).map(Clone::clone))
}

pub(super) async fn thresholds(call: Call, query: TableListQuery, _: Nothing) -> Result<Page<ThresholdPeriod>> {
    call.app.registry().await?.table(&call.me, &query.table)?;
    let period = |row: &Row| {
        Ok(ThresholdPeriod {
            check: row.get("check_name")?,
            bar: row.json("bar")?,
            set_by: row.get("set_by")?,
            effective_from: row.get("effective_from")?,
            effective_to: row.get("effective_to")?,
        })
    };
    let source = sql!("thresholds WHERE table_name = $1", query.table);
    Paging::new(query.limit, query.offset)?.query(&call.app, source, "effective_from DESC, id", period).await
}

pub(super) async fn version(call: Call, path: TableVersionPath, _: Nothing) -> Result<TableVersion> {
    let registry = call.app.registry().await?;
    let table = registry.table(&call.me, &path.table)?;
    let version = table.versions.get(path.version).map(|version| describe(table, version));
    version.ok_or_else(|| Error::not_found(format!("`{}` has no version {}", path.table, path.version)))
}

pub(super) fn describe(table: &RegisteredTable, version: &Version<TableDefinition>) -> TableVersion {
    TableVersion {
        info: version.info.clone(),
        definition: TableDefinition::clone(&version.definition),
        diff: version.diff(table.versions.before(version.info.version)),
    }
}

pub(super) async fn edit(call: Call, TablePath { table }: TablePath, body: EditTable) -> Result<TableDetails> {
    let edit = |change: &mut Change| {
        change.require_fresh((TABLE, &table), body.revision)?;
        change.edit_table(&table, body.definition.clone())?;
        if body.submit { change.submit(&[(TABLE, &table)]) } else { Ok(()) }
    };
    call.app.change(&call.me, edit).await?;
    details(&call, &table).await
}

pub(super) async fn discard(call: Call, query: DiscardTableDraft, _: Nothing) -> Result<Done> {
    let subject = (TABLE, query.table.as_str());
    call.app
        .change(&call.me, |it| it.require_fresh(subject, query.revision).and_then(|()| it.discard(subject)))
        .await?;
    Ok(Done)
}

pub(super) async fn submit(call: Call, TablePath { table }: TablePath, body: Revision) -> Result<TableDetails> {
    let subject = (TABLE, table.as_str());
    call.app
        .change(&call.me, |it| it.require_fresh(subject, body.revision).and_then(|()| it.submit(&[subject])))
        .await?;
    details(&call, &table).await
}

pub(super) async fn preview(call: Call, TablePath { table }: TablePath, body: PreviewTable) -> Result<TablePreview> {
    let (registry, service) = (call.app.registry().await?, call.app.person(SERVICE).await?);
    let composed = registry.compose(&call.me, Draft::table(&table).definition(&body.definition)).and_then(|composed| {
        registry.require_tags(body.definition.columns.values().flat_map(|column| &column.tags)).map(|()| composed)
    });
    let Composed { written, model } = match composed {
        Ok(composed) => composed,
        Err(error) if error.diagnostics.is_empty() => return Err(error),
        Err(Error { diagnostics, .. }) => {
            return Ok(TablePreview { valid: false, diagnostics, checks: Vec::new(), service_lacks: Vec::new() });
        }
    };
    let InForce { checks, is_monitored, .. } = InForce::of(&model, &table, &body.definition);
    let service_lacks = written.tables.into_keys().filter(|name| is_monitored && !service.may_read(name)).collect();
    Ok(TablePreview { valid: true, diagnostics: model.warnings, checks, service_lacks })
}
