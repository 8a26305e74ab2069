//! A PostgreSQL table as a destination. Rows wait in a temporary table, and are moved in just before the commit.

use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::{Field, Schema, SchemaRef};
use assay_model::{Service, SourceSpec};
use assay_sql::sqlparser::ast::Ident;
use sqlx::postgres::PgDatabaseError;
use sqlx::{AssertSqlSafe, Executor, PgConnection};

use super::transaction::Transaction;
use super::{Shape, Transactions, copy};
use crate::database::postgres::{self, Typed};
use crate::database::{Address, explain, quote};
use crate::error::quoted;
use crate::write::{Ledger, Placement, WriteError, text_digest};

/// Beside the tables that it describes.
const LEDGERS: &str = "_assay_ledger";
/// The server would cut a longer name short.
const MAX_NAME_BYTES: usize = 63;

/// The schema that has a table of this name, or else the one that would get it.
const SCHEMA: &str = "SELECT coalesce((SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace \
    WHERE c.oid = to_regclass($1)), current_schema())::text";

pub(in crate::write) struct PostgresTarget {
    transaction: Arc<Transaction>,
    name: String,
    /// With its schema, and quoted.
    table: String,
    ledgers: String,
    pub(super) schema: Option<SchemaRef>,
}

pub(in crate::write) struct PostgresStaging<'a> {
    target: &'a PostgresTarget,
    temporary: String,
    columns: String,
    /// The columns with their types, if the table is yet to be made.
    definition: Option<String>,
    replaced: Replaced,
    rows: u64,
    pub(super) ledger: Option<String>,
}

enum Replaced {
    Nothing,
    All,
    /// The rows whose column holds one of the values.
    Matching(String, Vec<String>),
}

/// An unqualified table is taken to be in `public`.
pub(super) fn identity(address: &Address, table: &[Ident]) -> Result<PathBuf, String> {
    let Address::Postgres(url) = address else { unreachable!("the address is PostgreSQL's") };
    let (options, mut parts) = (postgres::options(url)?, table.iter().rev().map(postgres::folded));
    let (name, schema) = (parts.next().unwrap_or_default(), parts.next().unwrap_or("public".into()));
    let host = options.get_host().replace("localhost", "127.0.0.1");
    let database = options.get_database().unwrap_or(options.get_username());
    Ok(format!("postgres:{:?}", (host, options.get_port(), database, schema, name)).into())
}

impl PostgresTarget {
    pub fn lock(spec: &SourceSpec, within: &Transactions, is_cancelled: &dyn Fn() -> bool) -> Result<Self, WriteError> {
        let Address::Postgres(url) = Address::parse(Service::Postgres, &spec.location, &spec.root)? else {
            unreachable!("the address is PostgreSQL's")
        };
        let mut parts = spec.access.table.iter().flatten().rev().map(postgres::folded);
        let (name, schema) = (parts.next().unwrap_or_default(), parts.next());
        if parts.next().is_some() {
            return Err(WriteError::new("its `table` has three parts; the URL names the database"));
        }
        let transaction = within.of(&url, is_cancelled)?;
        let look = async |connection: &mut PgConnection| {
            let schema: String = match schema {
                Some(schema) => schema,
                None => sqlx::query_scalar(SCHEMA).bind(quote(&name, '"')).fetch_one(&mut *connection).await?,
            };
            let in_schema = |name| format!("{}.{}", quote(&schema, '"'), quote(name, '"'));
            let (table, ledgers) = (in_schema(&name), in_schema(LEDGERS));
            take_turn(connection, &table).await?;
            let columns = match exists(connection, &table).await? {
                true => Some(postgres::columns(connection, &table).await?),
                false => None,
            };
            Ok((table, ledgers, columns))
        };
        let (table, ledgers, columns) =
            transaction.attempt(is_cancelled, async |it| look(it).await.map_err(explain))?;
        Ok(Self { transaction, name, table, ledgers, schema: columns.map(|columns| exact_schema(&columns)) })
    }

    pub fn ledger(&self) -> Result<Ledger, WriteError> {
        let Self { table, ledgers, name, .. } = self;
        let text: Option<String> = self.run(async |connection| {
            if self.schema.is_none() || !exists(connection, ledgers).await? {
                return Ok(None);
            }
            let select = format!("SELECT ledger FROM {ledgers} WHERE table_name = $1 AND EXISTS (SELECT FROM {table})");
            sqlx::query_scalar(AssertSqlSafe(select)).bind(name).fetch_optional(connection).await
        })?;
        Ok(text.as_deref().map(Ledger::from_json).transpose()?.unwrap_or_default())
    }

    pub fn stage(&self, rows: &Schema, placement: Placement) -> Result<(Shape, PostgresStaging<'_>), WriteError> {
        let mut names = rows.fields().iter().map(|field| field.name()).chain([&self.name]);
        if let Some(long) = names.find(|name| name.len() > MAX_NAME_BYTES) {
            return Err(WriteError::new(format!("the name {} is over {MAX_NAME_BYTES} bytes long", quoted(long))));
        }
        let temporary = format!("pg_temp.assay_{}", &text_digest(&self.table)[..16]);
        let define = |field: &Arc<Field>| format!("{} {}", quote(field.name(), '"'), copy::declared_type(field));
        let definition = self.schema.is_none().then(|| Vec::from_iter(rows.fields().iter().map(define)).join(", "));
        let create = |rest: String| {
            self.run(async |connection| {
                let create = format!("DROP TABLE IF EXISTS {temporary}; CREATE TEMPORARY TABLE {temporary} {rest}");
                connection.execute(AssertSqlSafe(create)).await?;
                postgres::columns(connection, &temporary).await.map(|columns| exact_schema(&columns))
            })
        };
        let shape = match &self.schema {
            Some(schema) => Shape::new(rows, schema)?,
            None => Shape::new(rows, &*create(format!("({}) ON COMMIT DROP", definition.as_deref().unwrap_or("")))?)?,
        };
        let columns = Vec::from_iter(shape.schema.fields().iter().map(|field| quote(field.name(), '"'))).join(", ");
        if self.schema.is_some() {
            create(format!("ON COMMIT DROP AS SELECT {columns} FROM {} WITH NO DATA", self.table))?;
        }
        let replaced = match placement {
            Placement::Append(_) => Replaced::Nothing,
            Placement::ReplaceMatching { column, values } => Replaced::Matching(quote(column, '"'), values.to_vec()),
            Placement::Replace | Placement::ReplacePart(_) => Replaced::All,
        };
        Ok((shape, PostgresStaging { target: self, temporary, columns, definition, replaced, rows: 0, ledger: None }))
    }

    fn run<T>(&self, work: impl AsyncFnOnce(&mut PgConnection) -> sqlx::Result<T>) -> Result<T, WriteError> {
        self.transaction.attempt(&|| false, async |connection| work(connection).await.map_err(explain_with_column))
    }
}

impl PostgresStaging<'_> {
    pub(super) fn transaction(&self) -> &Arc<Transaction> {
        &self.target.transaction
    }

    /// Each call is a `COPY` of its own, as the transaction's other tables are filled at the same time.
    pub fn push(&mut self, batches: &[RecordBatch]) -> Result<u64, WriteError> {
        let mut text = Vec::new();
        batches.iter().for_each(|batch| copy::encode(batch, &mut text));
        let rows = self.target.run(async |connection| {
            let mut copy = connection.copy_in_raw(&format!("COPY {} FROM STDIN", self.temporary)).await?;
            for chunk in text.chunks(1 << 20) {
                copy.send(chunk).await?;
            }
            copy.finish().await
        })?;
        self.rows += rows;
        Ok(rows)
    }

    /// Makes the table, or deletes the rows that are replaced. Unlike `TRUNCATE`, that neither stops nor misleads readers.
    pub(super) async fn clear(&self, connection: &mut PgConnection) -> sqlx::Result<()> {
        let table = &self.target.table;
        let query = |sql| sqlx::query(AssertSqlSafe(sql));
        let query = match (&self.definition, &self.replaced) {
            (Some(definition), _) => query(format!("CREATE TABLE {table} ({definition})")),
            (None, Replaced::Nothing) => return Ok(()),
            (None, Replaced::All) => query(format!("DELETE FROM {table}")),
            (None, Replaced::Matching(column, values)) => {
                query(format!("DELETE FROM {table} WHERE {column} = ANY($1)")).bind(values)
            }
        };
        query.execute(connection).await.map(drop)
    }

    pub(super) async fn insert(&self, connection: &mut PgConnection) -> Result<(), String> {
        let Self { target: PostgresTarget { table, .. }, columns, temporary, .. } = self;
        let insert = format!("INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE SELECT * FROM {temporary}");
        let taken = connection.execute(AssertSqlSafe(insert)).await.map_err(explain)?.rows_affected();
        if taken != self.rows {
            return Err(format!("it took {taken} of {} rows; a trigger or a rule may have dropped some", self.rows));
        }
        self.record(connection).await.map_err(explain)
    }

    async fn record(&self, connection: &mut PgConnection) -> sqlx::Result<()> {
        let (Some(ledger), PostgresTarget { ledgers, name, .. }) = (&self.ledger, self.target) else { return Ok(()) };
        if !exists(connection, ledgers).await? {
            take_turn(connection, ledgers).await?;
            let create =
                format!("CREATE TABLE IF NOT EXISTS {ledgers} (table_name text PRIMARY KEY, ledger text NOT NULL)");
            connection.execute(AssertSqlSafe(create)).await?;
        }
        let upsert =
            format!("INSERT INTO {ledgers} VALUES ($1, $2) ON CONFLICT (table_name) DO UPDATE SET ledger = $2");
        sqlx::query(AssertSqlSafe(upsert)).bind(name).bind(ledger).execute(connection).await.map(drop)
    }
}

fn exact_schema(columns: &[Typed]) -> SchemaRef {
    let fields = columns.iter().map(|column| Field::new(&column.name, copy::exact_type(column), true));
    Arc::new(Schema::new(fields.collect::<Vec<_>>()))
}

/// Waits for any other run that writes `table`, which need not exist yet.
async fn take_turn(connection: &mut PgConnection, table: &str) -> sqlx::Result<()> {
    let key = u64::from_str_radix(&text_digest(table)[..16], 16).unwrap_or_default().cast_signed();
    sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(key).execute(connection).await.map(drop)
}

/// It reads the catalogue itself, as the server's cache of names may predate a wait for another run.
async fn exists(connection: &mut PgConnection, table: &str) -> sqlx::Result<bool> {
    let select = "SELECT EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace \
        WHERE n.nspname = (parse_ident($1))[1] AND c.relname = (parse_ident($1))[2])";
    sqlx::query_scalar(select).bind(table).fetch_one(connection).await
}

/// A failed `COPY` says where it was as `COPY t, line 1, column id: "value"`.
fn explain_with_column(error: sqlx::Error) -> String {
    let place = error.as_database_error().and_then(|error| error.try_downcast_ref::<PgDatabaseError>()?.r#where());
    let line = place.and_then(|place| place.lines().find(|line| line.starts_with("COPY assay_")));
    let column = line.and_then(|line| Some(line.split_once(": ")?.0.split_once(", column ")?.1));
    column.map(|column| format!("column {}: ", quoted(column))).unwrap_or_default() + &explain(error)
}
