//! SQLite, where any column may hold any value.

use std::path::Path;

use futures::TryStreamExt;
use sqlx::sqlite::{SqliteColumn, SqliteConnectOptions};
use sqlx::{AssertSqlSafe, Column, Executor, Row, SqlSafeStr, SqliteConnection, Statement, TypeInfo, ValueRef};

use super::rows::{Form, Gatherer};
use super::{Described, Relation, explain, quote, session};
use crate::BATCH_ROWS;
use crate::limits::CONNECT_PATIENCE;

pub(super) async fn connect_to_read(path: &Path) -> Result<SqliteConnection, String> {
    if !path.is_file() {
        return Err("there is no such file".into());
    }
    let options = SqliteConnectOptions::new().filename(path).read_only(true).busy_timeout(CONNECT_PATIENCE);
    session::connect(options.statement_cache_capacity(0).row_buffer_size(BATCH_ROWS)).await
}

/// The snapshot is that of the first reading after this.
pub(super) async fn take_snapshot(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    connection.execute("BEGIN").await.map(drop)
}

pub(super) async fn describe(connection: &mut SqliteConnection, relation: &Relation) -> sqlx::Result<Vec<Described>> {
    let statement = connection.prepare(AssertSqlSafe(format!("SELECT * FROM {}", relation.sql)).into_sql_str()).await?;
    let described = |column: &SqliteColumn| {
        let form = match column.type_info().name() {
            "TEXT" => Form::Text,
            "BLOB" => Form::Bytes,
            "REAL" => Form::InferredFloat,
            "BOOLEAN" => Form::InferredBoolean,
            _ => Form::Inferred,
        };
        // In double quotes, a name that no column has would be read as text.
        Described { name: column.name().into(), expression: quote(column.name(), '`'), form, postgres_type: None }
    };
    Ok(statement.columns().iter().map(described).collect())
}

pub(super) async fn fetch(
    connection: &mut SqliteConnection,
    select: &str,
    rows: &mut Gatherer<'_>,
) -> Result<(), String> {
    let (mut integers, mut floats) = (itoa::Buffer::new(), ryu::Buffer::new());
    let mut arrivals = connection.fetch(AssertSqlSafe(select));
    while let Some(row) = arrivals.try_next().await.map_err(explain)? {
        for column in 0..rows.columns.len() {
            let value = row.try_get_raw(column).map_err(explain)?;
            let spelled: Option<&[u8]> = match value.type_info().name() {
                _ if value.is_null() => None,
                "INTEGER" => Some(match row.try_get_unchecked::<i64, _>(column).map_err(explain)? {
                    0 if rows.columns[column].form == Form::InferredBoolean => b"false",
                    1 if rows.columns[column].form == Form::InferredBoolean => b"true",
                    integer => integers.format(integer).as_bytes(),
                }),
                // SQLite's own spelling drops digits.
                "REAL" => Some(floats.format(row.try_get_unchecked::<f64, _>(column).map_err(explain)?).as_bytes()),
                _ => Some(row.try_get_unchecked(column).map_err(explain)?),
            };
            rows.push(column, spelled)?;
        }
        rows.end_row()?;
    }
    Ok(())
}
