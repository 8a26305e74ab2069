//! MySQL and MariaDB, read as text.

use std::collections::HashMap;

use assay_model::ColumnType;
use futures::TryStreamExt;
use sqlx::mysql::{MySqlColumn, MySqlConnectOptions};
use sqlx::{
    AssertSqlSafe, Column, ConnectOptions, Executor, MySql, MySqlConnection, Row, SqlSafeStr, Statement, Type, TypeInfo,
};
use url::Url;

use super::postgres::decimal;
use super::rows::{Form, Gatherer};
use super::{Described, Relation, explain, quote, session};

pub(super) async fn connect_to_read(url: &Url) -> Result<MySqlConnection, String> {
    let options = MySqlConnectOptions::from_url(url).map_err(explain)?;
    // A query should mean here what it means in the server's own client.
    let options = options.pipes_as_concat(false).charset("utf8mb4").timezone(Some("+00:00".into()));
    let mut connection = session::connect(options.statement_cache_capacity(0)).await?;
    // A server may be set to end every result early.
    let settings = "SET SESSION sql_select_limit = 18446744073709551615; \
        SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY";
    connection.execute(settings).await.map_err(explain)?;
    Ok(connection)
}

pub(super) async fn take_snapshot(connection: &mut MySqlConnection) -> sqlx::Result<()> {
    connection.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY").await.map(drop)
}

pub(super) async fn describe(connection: &mut MySqlConnection, relation: &Relation) -> sqlx::Result<Vec<Described>> {
    let mut declared = HashMap::new();
    match &relation.query {
        // Only one whole statement can be prepared, so the text can't close the brackets that are put around it.
        Some(query) => drop(connection.prepare(AssertSqlSafe(query.clone()).into_sql_str()).await?),
        None => {
            for row in connection.fetch_all(AssertSqlSafe(format!("SHOW COLUMNS FROM {}", relation.sql))).await? {
                declared.insert(row.try_get_unchecked::<String, _>(0)?, row.try_get_unchecked::<String, _>(1)?);
            }
        }
    }
    let statement = connection.prepare(AssertSqlSafe(format!("SELECT * FROM {}", relation.sql)).into_sql_str()).await?;
    Ok(statement.columns().iter().map(|column| described(column, declared.get(column.name()))).collect())
}

fn described(column: &MySqlColumn, declared: Option<&String>) -> Described {
    let (name, kind) = (quote(column.name(), '`'), column.type_info().name());
    let form = match kind {
        _ if <str as Type<MySql>>::compatible(column.type_info()) => Form::Text,
        "BOOLEAN" => Form::Spelled(ColumnType::Boolean),
        "BIGINT UNSIGNED" | "BIT" => Form::Spelled(ColumnType::Decimal { precision: 20, scale: 0 }),
        "YEAR" => Form::Spelled(ColumnType::Integer),
        _ if kind.contains("INT") => Form::Spelled(ColumnType::Integer),
        "DECIMAL" => match declared.and_then(|declared| decimal(declared)) {
            Some((precision, scale)) => Form::Spelled(ColumnType::Decimal { precision, scale }),
            None => Form::Inferred,
        },
        "FLOAT" => Form::Single,
        "DOUBLE" => Form::Spelled(ColumnType::Float),
        "DATE" => Form::Spelled(ColumnType::Date),
        "DATETIME" | "TIMESTAMP" => Form::Spelled(ColumnType::Timestamp),
        "TIME" | "JSON" | "SET" | "ENUM" | "NULL" => Form::Text,
        _ => Form::Bytes,
    };
    let expression = match kind {
        // By itself, a FLOAT is printed with six digits.
        "FLOAT" => format!("{name} + 0e0"),
        "BIT" => format!("CAST({name} AS UNSIGNED)"),
        _ => name,
    };
    Described { name: column.name().into(), expression, form, postgres_type: None }
}

pub(super) async fn fetch(
    connection: &mut MySqlConnection,
    select: &str,
    rows: &mut Gatherer<'_>,
) -> Result<(), String> {
    let mut arrivals = connection.fetch(AssertSqlSafe(select));
    while let Some(row) = arrivals.try_next().await.map_err(explain)? {
        for column in 0..rows.columns.len() {
            rows.push(column, row.try_get_unchecked(column).map_err(explain)?)?;
        }
        rows.end_row()?;
    }
    Ok(())
}
