//! PostgreSQL, read with a binary `COPY`.

use arrow::datatypes::{DataType, TimeUnit};
use assay_sql::sqlparser::ast::Ident;
use futures::TryStreamExt;
use sqlx::postgres::types::Oid;
use sqlx::postgres::{PgColumn, PgConnectOptions};
use sqlx::{AssertSqlSafe, Column, ConnectOptions, Executor, PgConnection, SqlSafeStr, Statement};
use url::Url;

use super::rows::{Form, Gatherer};
use super::{Described, Relation, explain, quote, session};
use crate::convert::MAX_DIGITS;

/// Without the last setting, a scan may start where another is, and the same table give its rows in another order.
const BEGIN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; \
    SET LOCAL TimeZone = 'UTC'; SET LOCAL synchronize_seqscans = off";

/// Whether a table that this transaction holds was made, truncated or rewritten after its snapshot.
const IS_STALE: &str = "SELECT EXISTS (SELECT FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation \
    WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' \
    AND (c.oid IS NULL OR (c.relfilenode <> 0 AND c.relfilenode <> pg_relation_filenode(l.relation))))";

/// A type's name in the catalogue, and as it is declared. Types from 16384 on are the database's own.
const TYPES: &str = "SELECT CASE WHEN t.oid < 16384 THEN t.typname::text ELSE '' END, \
    format_type(t.oid, CASE WHEN a.atttypid = t.oid THEN a.atttypmod ELSE nullif(d.typtypmod, -1) END) \
    FROM unnest($1::oid[], $2::oid[], $3::int2[]) WITH ORDINALITY AS c (type, relation, number, place) \
    JOIN pg_type t ON t.oid = c.type \
    LEFT JOIN pg_attribute a ON a.attrelid = c.relation AND a.attnum = c.number \
    LEFT JOIN pg_type d ON d.oid = a.atttypid ORDER BY c.place";

const SNAPSHOT_ATTEMPTS: usize = 5;
/// The signature, the flags and the length of an extension, which is 0.
const COPY_HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const COPY_TRAILER: &[u8] = b"\xff\xff";

pub(crate) fn options(url: &Url) -> Result<PgConnectOptions, String> {
    let options = PgConnectOptions::from_url(url).map_err(explain)?.statement_cache_capacity(0);
    Ok(if options.get_application_name().is_some() { options } else { options.application_name("assay") })
}

/// The name that the server makes of an identifier.
pub(crate) fn folded(name: &Ident) -> String {
    if name.quote_style.is_some() { name.value.clone() } else { name.value.to_ascii_lowercase() }
}

pub(crate) async fn connect(url: &Url) -> Result<PgConnection, String> {
    session::connect(options(url)?).await
}

pub(super) async fn connect_to_read(url: &Url) -> Result<PgConnection, String> {
    let mut connection = connect(url).await?;
    connection.execute(BEGIN).await.map_err(explain)?;
    Ok(connection)
}

/// A table that is truncated and filled again looks empty to an older snapshot. So every table is locked against that,
/// and the snapshot is taken again if it came too early.
pub(super) async fn take_snapshot(connection: &mut PgConnection, relations: &[Relation]) -> Result<(), String> {
    for _ in 0..SNAPSHOT_ATTEMPTS {
        connection.execute(AssertSqlSafe(format!("ROLLBACK; {BEGIN}"))).await.map_err(explain)?;
        for relation in relations {
            lock(connection, relation).await.map_err(explain)?;
        }
        if !sqlx::query_scalar(IS_STALE).fetch_one(&mut *connection).await.map_err(explain)? {
            return Ok(());
        }
    }
    Err("its tables keep being truncated or rewritten; run again once they are loaded".into())
}

async fn lock(connection: &mut PgConnection, relation: &Relation) -> sqlx::Result<()> {
    let select = AssertSqlSafe(format!("SELECT FROM {} LIMIT 0", relation.sql));
    sqlx::query(select).persistent(false).execute(connection).await.map(drop)
}

pub(super) async fn describe(connection: &mut PgConnection, relation: &Relation) -> sqlx::Result<Vec<Described>> {
    // Only one whole statement can be prepared, so the text can't close the brackets that are put around it.
    if let Some(query) = &relation.query {
        connection.prepare(AssertSqlSafe(query.clone()).into_sql_str()).await?;
    }
    lock(connection, relation).await?;
    Ok(columns(connection, &relation.sql).await?.into_iter().map(described).collect())
}

/// A column's name and type.
pub(crate) struct Typed {
    pub name: String,
    /// Such as `int4`. It is empty unless the type is built in.
    pub kind: String,
    /// Such as `numeric(10,2)`.
    pub declared: String,
}

pub(crate) async fn columns(connection: &mut PgConnection, relation: &str) -> sqlx::Result<Vec<Typed>> {
    let statement = connection.prepare(AssertSqlSafe(format!("SELECT * FROM {relation}")).into_sql_str()).await?;
    let columns = statement.columns();
    let oids = |oid: fn(&PgColumn) -> Option<Oid>| columns.iter().map(oid).collect::<Vec<_>>();
    let types = sqlx::query_as::<_, (String, String)>(TYPES)
        .bind(oids(|column| column.type_info().oid()))
        .bind(oids(PgColumn::relation_id))
        .bind(columns.iter().map(PgColumn::relation_attribute_no).collect::<Vec<_>>())
        .persistent(false)
        .fetch_all(connection)
        .await?;
    if types.len() != columns.len() {
        return Err(sqlx::Error::Protocol("a column's type is not in the catalogue".into()));
    }
    let typed = |(column, (kind, declared)): (&PgColumn, _)| Typed { name: column.name().into(), kind, declared };
    Ok(columns.iter().zip(types).map(typed).collect())
}

impl Typed {
    /// `None` for the types that travel as text.
    pub fn data_type(&self) -> Option<DataType> {
        Some(match self.kind.as_str() {
            "bool" => DataType::Boolean,
            "int2" => DataType::Int16,
            "int4" => DataType::Int32,
            "int8" => DataType::Int64,
            "float4" => DataType::Float32,
            "float8" => DataType::Float64,
            "date" => DataType::Date32,
            "timestamp" => DataType::Timestamp(TimeUnit::Microsecond, None),
            "timestamptz" => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
            "bytea" => DataType::Binary,
            "numeric" => {
                decimal(&self.declared).map(|(precision, scale)| DataType::Decimal128(precision, scale as i8))?
            }
            _ => return None,
        })
    }

    /// For a numeric that rounds, and is too wide for [`Self::data_type`].
    pub fn wide_decimal(&self) -> Option<DataType> {
        let (precision, scale) = self.declared.strip_prefix("numeric(")?.strip_suffix(')')?.split_once(',')?;
        Some(DataType::Decimal256(precision.parse::<u16>().ok()?.min(76) as u8, scale.parse().ok()?))
    }
}

/// The two numbers of `numeric(10,2)`, if our decimals have such a type.
pub(super) fn decimal(declared: &str) -> Option<(u8, u8)> {
    let (precision, scale) = declared.split_once('(')?.1.split_once(')')?.0.split_once(',')?;
    let (precision, scale) = (precision.parse().ok()?, scale.parse().ok()?);
    (scale <= precision && precision <= MAX_DIGITS).then_some((precision, scale))
}

fn described(column: Typed) -> Described {
    let name = quote(&column.name, '"');
    let (expression, form) = match (column.data_type(), column.kind.as_str()) {
        (Some(DataType::Binary), _) => (name, Form::Bytes),
        (Some(data_type), _) => (name, Form::Binary(data_type)),
        (None, "numeric" | "money" | "oid") => {
            (format!("{name}::{}::text", if column.kind == "oid" { "int8" } else { "numeric" }), Form::Inferred)
        }
        // A cast would add `/32` to a plain address.
        (None, "inet") => (format!("abbrev({name})"), Form::Text),
        (None, _) => (format!("{name}::text"), Form::Text),
    };
    let postgres_type = (!matches!(column.kind.as_str(), "" | "money")).then_some(column.declared);
    Described { name: column.name, expression, form, postgres_type }
}

pub(super) fn as_inferred(column: &Described) -> Described {
    Described { expression: format!("{}::text", column.expression), form: Form::Inferred, ..column.clone() }
}

/// The server sends one message for each row.
pub(super) async fn fetch(connection: &mut PgConnection, select: &str, rows: &mut Gatherer<'_>) -> Result<(), String> {
    let copy = format!("COPY ({select}) TO STDOUT (FORMAT binary)");
    let mut messages = connection.copy_out_raw(&copy).await.map_err(explain)?;
    let damaged = || "the server's rows are damaged or cut short".to_owned();
    let (mut header, mut has_ended) = (COPY_HEADER, false);
    while let Some(message) = messages.try_next().await.map_err(explain)? {
        let row = message.strip_prefix(std::mem::take(&mut header)).ok_or_else(damaged)?;
        has_ended = row == COPY_TRAILER;
        if has_ended {
            continue;
        }
        let mut rest = row.get(2..).ok_or_else(damaged)?;
        for column in 0..rows.columns.len() {
            let (length, after) = rest.split_first_chunk().ok_or_else(damaged)?;
            let length = usize::try_from(i32::from_be_bytes(*length)).ok();
            let value;
            (value, rest) = after.split_at_checked(length.unwrap_or(0)).ok_or_else(damaged)?;
            rows.push(column, length.map(|_| value))?;
        }
        rows.end_row()?;
    }
    if has_ended { Ok(()) } else { Err(damaged()) }
}
