//! A run's failing rows: by the page, as a file, and what people decide about them.

use std::fs::File;

use assay_core::{Reject, RejectQuery, Veil};
use serde_json::json;

use super::shapes::{
    DispositionsSet, ExportFormat, ExportQuery, RunPath, SetDisposition, Violation, ViolationFilter, ViolationsQuery,
};
use super::sight::{SeenRun, SeenTable};
use super::with_history;
use crate::audit;
use crate::http::{Call, Download, Error, Nothing, Page, Paging, Result};

const MOST_IDS: usize = 10_000;
const LONGEST_REASON: usize = 2000;

pub(super) async fn list(call: Call, query: ViolationsQuery, _: Nothing) -> Result<Page<Violation>> {
    let ViolationsQuery { run, table, check, disposition, key, limit, offset } = query;
    let paging = Paging::new(limit, offset)?;
    let Choice { query, veil, .. } =
        Choice::of(&call, &run, &ViolationFilter { table, check, disposition, key, ids: None }).await?;
    let (offset, limit) = (paging.offset as u64, paging.limit as usize);
    let found = with_history(&call.app, move |history| veil.rejects(history, &query, offset, limit)).await?;
    Ok(Page { items: found.rejects.into_iter().map(violation).collect(), total: found.total })
}

pub(super) async fn export(call: Call, query: ExportQuery, _: Nothing) -> Result<Download> {
    let ExportQuery { run, table, check, disposition, key, format } = query;
    let Choice { query, veil, .. } =
        Choice::of(&call, &run, &ViolationFilter { table, check, disposition, key, ids: None }).await?;
    let (extension, media_type) = match format {
        ExportFormat::Csv => ("csv", "text/csv; charset=utf-8"),
        ExportFormat::Jsonl => ("jsonl", "application/jsonl"),
        ExportFormat::Parquet => ("parquet", "application/vnd.apache.parquet"),
    };
    let file = with_history(&call.app, move |history| {
        let unwritable = |error| assay_core::Error::Io(format!("cannot write the export: {error}"));
        // The open file outlives its folder.
        let folder = tempfile::tempdir().map_err(unwritable)?;
        let path = folder.path().join("violations").with_extension(extension);
        veil.export(history, &query, &path)?;
        File::open(path).map_err(unwritable)
    });
    Ok(Download::file(format!("violations-{run}.{extension}"), media_type, file.await?))
}

pub(super) async fn decide(call: Call, path: RunPath, body: SetDisposition) -> Result<DispositionsSet> {
    let SetDisposition { filter, disposition, reason } = body;
    if reason.chars().count() > LONGEST_REASON {
        return Err(Error::invalid(format!("a reason can have up to {LONGEST_REASON} characters")));
    }
    let Choice { table, query, .. } = Choice::of(&call, &path.run, &filter).await?;
    let by = call.me.name.clone();
    let decided =
        with_history(&call.app, move |history| history.set_disposition(&query, disposition, &reason, Some(&by)));
    let violations = decided.await?;
    // The filter and the reason may quote a row, so they stay with the evidence.
    let details = json!({"run": path.run, "disposition": disposition, "violations": violations});
    audit::record(&mut call.app.store.db(), &call.me.name, "violations.decide", &table, details).await?;
    Ok(DispositionsSet { violations })
}

/// Some violations of one table that the person may read.
struct Choice {
    table: String,
    query: RejectQuery,
    veil: Veil,
}

impl Choice {
    async fn of(call: &Call, run: &str, filter: &ViolationFilter) -> Result<Self> {
        let SeenRun { summary, mut tables, .. } = SeenRun::find(call, run).await?;
        tables.retain(|seen| filter.table.as_ref().is_none_or(|table| *table == seen.report.name));
        let seen = tables.pop().ok_or_else(|| Error::not_found(format!("run {run} has no such table")))?;
        if !tables.is_empty() {
            return Err(Error::invalid(format!("run {run} has several tables; name one in `table`")));
        }
        if summary.violations > 0 && summary.evidence.is_none() {
            return Err(Error::not_found(format!("the failing rows of run {run} have been pruned")));
        }
        let mut query = RejectQuery::default().run(run);
        // Otherwise every violation is this table's, and no column need be read to tell.
        if summary.tables.len() > 1 {
            query = query.table(&seen.report.name);
        }
        Ok(Self { query: narrow(query, &seen, filter)?, table: seen.report.name, veil: seen.veil })
    }
}

fn narrow(mut query: RejectQuery, seen: &SeenTable, filter: &ViolationFilter) -> Result<RejectQuery> {
    let table = &seen.report.name;
    if let Some(name) = &filter.check {
        if !seen.report.checks.iter().any(|check| check.name == *name || check.rule == *name) {
            return Err(Error::invalid(format!("`{table}` had no check or rule `{name}` in this run")));
        }
        query = query.check(name);
    }
    if let Some(key) = &filter.key {
        let (column, value) = key.split_once('=').ok_or_else(|| Error::invalid("`key` must be COLUMN=VALUE"))?;
        let columns = seen.in_force.settings["key"].as_array().into_iter().flatten().filter_map(|name| name.as_str());
        if !columns.clone().any(|name| assay_sql::loosely_equal(name, column)) {
            let columns = columns.collect::<Vec<_>>().join(", ");
            return Err(Error::invalid(format!("`{column}` is not in the key of `{table}`, which is [{columns}]")));
        }
        // A match would confirm a guess at the value.
        if seen.veil.masks(column) {
            return Err(Error::invalid(format!("`{column}` is sensitive, so rows can't be found by it")));
        }
        query = query.key(column, value);
    }
    if filter.ids.as_ref().is_some_and(|ids| ids.is_empty() || ids.len() > MOST_IDS) {
        return Err(Error::invalid(format!("`ids` must have 1 to {MOST_IDS} entries")));
    }
    let query = filter.ids.iter().flatten().fold(query, |query, id| query.id(*id));
    Ok(filter.disposition.into_iter().fold(query, RejectQuery::disposition))
}

fn violation(reject: Reject) -> Violation {
    Violation {
        id: reject.id,
        check: reject.check,
        rule: reject.rule,
        rule_version: reject.rule_version,
        file: reject.file,
        row: reject.row,
        key: reject.key.unwrap_or_default(),
        values: reject.values.unwrap_or_default(),
        detail: reject.detail,
        disposition: reject.disposition,
        decided_by: reject.decided_by,
        decided_at: reject.decided_at,
        reason: reject.reason,
    }
}
