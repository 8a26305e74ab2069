//! What a table holds.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use assay_core::{DataColumn, Preview};
use assay_sql::{covers, loosely_equal};
use parking_lot::Mutex;

use super::Look;
use super::shapes::{ColumnsQuery, SampleQuery, TableColumn, TableColumns};
use crate::http::{Call, Nothing, Result, bounded};
use crate::registry::{Draft, Snapshot};

const KEPT_FOR: Duration = Duration::from_secs(600);

/// Tables' columns as they were last read. Finding them reads a whole text file, and an editor asks at every pause.
#[derive(Default)]
pub(crate) struct KnownColumns(Mutex<HashMap<String, Known>>);

struct Known {
    /// Those of the table's connection and of its definition.
    revisions: (i64, Option<u32>),
    read_at: Instant,
    columns: Arc<[DataColumn]>,
}

pub(super) async fn list(call: Call, query: ColumnsQuery, _: Nothing) -> Result<TableColumns> {
    let registry = call.app.registry().await?;
    let declared = &registry.table(&call.me, &query.table)?.definition().columns;
    if query.refresh {
        call.app.columns.0.lock().remove(&query.table);
    }
    let masked = registry.sensitive_columns(&query.table);
    let describe = |column: &DataColumn| {
        let settings = declared.iter().filter(|(name, _)| loosely_equal(name, &column.name));
        TableColumn {
            name: column.name.clone(),
            column_type: column.column_type.clone(),
            tags: settings.flat_map(|(_, settings)| settings.tags.clone()).collect(),
            sensitive: masked.iter().any(|name| covers(name, &column.name)),
        }
    };
    Ok(TableColumns { columns: columns_of(&call, &registry, &query.table).await?.iter().map(describe).collect() })
}

pub(super) async fn sample(call: Call, query: SampleQuery, _: Nothing) -> Result<Preview> {
    let rows = bounded("rows", query.rows, 20, 200)?;
    look(&call, &*call.app.registry().await?, &query.table, rows as usize).await
}

pub(crate) async fn columns_of(call: &Call, registry: &Snapshot, name: &str) -> Result<Arc<[DataColumn]>> {
    let table = registry.table(&call.me, name)?;
    let revisions = (table.revision, table.versions.approved().map(|version| version.info.version));
    let is_fresh = |known: &&Known| known.revisions == revisions && known.read_at.elapsed() < KEPT_FOR;
    let known = call.app.columns.0.lock().get(name).filter(is_fresh).map(|known| known.columns.clone());
    if let Some(columns) = known {
        return Ok(columns);
    }
    let columns: Arc<[_]> = look(call, registry, name, 0).await?.columns.into();
    call.app
        .columns
        .0
        .lock()
        .insert(name.to_owned(), Known { revisions, read_at: Instant::now(), columns: columns.clone() });
    Ok(columns)
}

async fn look(call: &Call, registry: &Snapshot, table: &str, rows: usize) -> Result<Preview> {
    let project = registry.compose(&call.me, Draft::table(table).bare())?.written;
    call.app.workers.call(Look { project, table: table.to_owned(), rows }).await
}
