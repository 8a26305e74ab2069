//! One connection, and the snapshot from which a run reads all of a database's tables.

use std::sync::Arc;

use parking_lot::Mutex;
use sqlx::{AssertSqlSafe, ConnectOptions, MySqlConnection, PgConnection, SqliteConnection};

use super::rows::Gatherer;
use super::{Address, Described, Relation, mysql, postgres, sqlite};
use crate::limits::CONNECT_PATIENCE;
use crate::waiting::wait_for_server;

pub(crate) struct Session {
    address: Address,
    relations: Vec<Relation>,
    /// A failure ends it. The other tables then get a new one, in a run that can no longer pass.
    connection: Option<Connection>,
    is_in_snapshot: bool,
}

enum Connection {
    Postgres(PgConnection),
    Mysql(MySqlConnection),
    Sqlite(SqliteConnection),
}

impl Session {
    pub fn new(address: Address) -> Arc<Mutex<Self>> {
        Arc::new(Mutex::new(Self { address, relations: Vec::new(), connection: None, is_in_snapshot: false }))
    }

    /// Announces a relation that will be read, and gives its columns.
    pub fn add(&mut self, relation: &Relation, is_cancelled: &dyn Fn() -> bool) -> Result<Vec<Described>, String> {
        let columns = self.with(is_cancelled, &|| 0, async |connection| connection.describe(relation).await)?;
        self.relations.push(relation.clone());
        Ok(columns)
    }

    /// Takes the snapshot, unless there is one, and confirms that `relation` has the same columns in it.
    pub fn enter_snapshot(
        &mut self,
        relation: &Relation,
        columns: &[Described],
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(), String> {
        let relations = (!self.is_in_snapshot).then(|| self.relations.clone());
        let found = self.with(is_cancelled, &|| 0, async |connection| {
            match (&mut *connection, relations) {
                (_, None) => {}
                (Connection::Postgres(it), Some(relations)) => postgres::take_snapshot(it, &relations).await?,
                (Connection::Mysql(it), Some(_)) => mysql::take_snapshot(it).await.map_err(explain)?,
                (Connection::Sqlite(it), Some(_)) => sqlite::take_snapshot(it).await.map_err(explain)?,
            }
            connection.describe(relation).await
        })?;
        self.is_in_snapshot = true;
        if found == columns { Ok(()) } else { Err("its columns changed while it was being read; run again".into()) }
    }

    /// Succeeds only if the server says that it has sent every row.
    pub fn fetch(&mut self, select: &str, rows: &mut Gatherer) -> Result<(), String> {
        let (is_cancelled, progress) = (rows.is_cancelled, rows.progress);
        self.with(is_cancelled, &|| progress.get(), async |connection| match connection {
            Connection::Postgres(it) => postgres::fetch(it, select, rows).await,
            Connection::Mysql(it) => mysql::fetch(it, select, rows).await,
            Connection::Sqlite(it) => sqlite::fetch(it, select, rows).await,
        })
    }

    pub fn count(&mut self, relation: &Relation, is_cancelled: &dyn Fn() -> bool) -> Result<u64, String> {
        let sql = AssertSqlSafe(format!("SELECT count(*) FROM {}", relation.sql));
        self.with(is_cancelled, &|| 0, async |connection| {
            let count: Result<i64, _> = match connection {
                Connection::Postgres(it) => sqlx::query_scalar(sql).fetch_one(it).await,
                Connection::Mysql(it) => sqlx::query_scalar(sql).fetch_one(it).await,
                Connection::Sqlite(it) => sqlx::query_scalar(sql).fetch_one(it).await,
            };
            count.map(i64::unsigned_abs).map_err(explain)
        })
    }

    fn with<T>(
        &mut self,
        is_cancelled: &dyn Fn() -> bool,
        progress: &dyn Fn() -> u64,
        work: impl AsyncFnOnce(&mut Connection) -> Result<T, String>,
    ) -> Result<T, String> {
        let (connection, was_in_snapshot) = (self.connection.take(), std::mem::take(&mut self.is_in_snapshot));
        let attempt = async {
            let mut connection = match connection {
                Some(connection) => connection,
                None => Connection::open(&self.address).await?,
            };
            Ok((work(&mut connection).await?, connection))
        };
        let (outcome, connection) = wait_for_server(attempt, is_cancelled, progress)?;
        (self.connection, self.is_in_snapshot) = (Some(connection), was_in_snapshot);
        Ok(outcome)
    }
}

impl Drop for Session {
    /// Servers log a connection that just ends as a fault.
    fn drop(&mut self) {
        use sqlx::Connection as _;
        let Some(connection) = self.connection.take() else { return };
        let close = async {
            match connection {
                Connection::Postgres(it) => it.close().await,
                Connection::Mysql(it) => it.close().await,
                Connection::Sqlite(it) => it.close().await,
            }
        };
        let _ = wait_for_server(async { close.await.map_err(explain) }, &|| true, &|| 0);
    }
}

impl Connection {
    async fn open(address: &Address) -> Result<Self, String> {
        Ok(match address {
            Address::Postgres(url) => Self::Postgres(postgres::connect_to_read(url).await?),
            Address::Mysql(url) => Self::Mysql(mysql::connect_to_read(url).await?),
            Address::Sqlite(path, _) => Self::Sqlite(sqlite::connect_to_read(path).await?),
        })
    }

    async fn describe(&mut self, relation: &Relation) -> Result<Vec<Described>, String> {
        match self {
            Self::Postgres(it) => postgres::describe(it, relation).await.map_err(explain),
            Self::Mysql(it) => mysql::describe(it, relation).await.map_err(explain),
            Self::Sqlite(it) => {
                relation.refuse_semicolons()?;
                sqlite::describe(it, relation).await.map_err(explain)
            }
        }
    }
}

pub(super) async fn connect<O: ConnectOptions<Connection: Sized>>(options: O) -> Result<O::Connection, String> {
    match tokio::time::timeout(CONNECT_PATIENCE, options.disable_statement_logging().connect()).await {
        Ok(Ok(connection)) => Ok(connection),
        Ok(Err(sqlx::Error::Io(cause))) => Err(format!("cannot connect: {cause}")),
        Ok(Err(error)) => Err(format!("cannot connect: {}", explain(error))),
        Err(_) => Err(format!("cannot connect: there was no answer in {} seconds", CONNECT_PATIENCE.as_secs())),
    }
}

/// The server's words, without any value that they quote.
pub(crate) fn explain(error: sqlx::Error) -> String {
    /// SQL's class of errors that lie in a value.
    const DATA_EXCEPTION: &str = "22";
    match error {
        sqlx::Error::Database(error) if error.code().is_some_and(|code| code.starts_with(DATA_EXCEPTION)) => {
            error.message().split(['"', '\'', ':']).next().unwrap_or_default().trim().to_owned()
                + " (the value is not shown)"
        }
        sqlx::Error::Database(error) => error.message().to_owned(),
        sqlx::Error::Io(cause) => format!("the connection was lost ({cause})"),
        other => other.to_string(),
    }
}
