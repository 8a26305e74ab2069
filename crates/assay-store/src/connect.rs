use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{Any, AnyConnection, AnyPool, ConnectOptions, Connection, Executor, Transaction};
use url::Url;

use crate::{Location, StoreError, migrate};

/// How long to wait for a server to answer, or for another writer to finish.
const PATIENCE: Duration = Duration::from_secs(30);
const SQLITE_BUSY: i32 = 5;

/// An open store. Clones share their connections.
#[derive(Clone, Debug)]
pub struct Store {
    pub(crate) pool: AnyPool,
    pub(crate) is_sqlite: bool,
    id: String,
}

impl Store {
    /// Opens the store, creating or migrating it as needed. Any number of processes may do so at once.
    pub async fn open(location: &Location) -> Result<Self, StoreError> {
        // A second connection takes longer to open than the first takes to come back to the pool.
        Self::open_with(location, 1).await
    }

    /// Like [`Store::open`], for a process that serves many callers at once.
    pub async fn open_shared(location: &Location) -> Result<Self, StoreError> {
        Self::open_with(location, 8).await
    }

    async fn open_with(location: &Location, sqlite_connections: u32) -> Result<Self, StoreError> {
        sqlx::any::install_default_drivers();
        let pool = AnyPoolOptions::new().acquire_timeout(PATIENCE).test_before_acquire(false);
        let pool = match location {
            Location::Sqlite(path) => {
                let options = AnyConnectOptions::from_url(&sqlite_url(path)?)?;
                let pool = pool.max_connections(sqlite_connections);
                pool.after_connect(|connection, _| Box::pin(prepare_sqlite(connection))).connect_lazy_with(options)
            }
            Location::Postgres(url) => {
                let options = AnyConnectOptions::from_url(url)?;
                // A pool retries a refused connection until its time is up, and then reports only the time-out.
                let probe = tokio::time::timeout(PATIENCE, options.connect()).await;
                probe.map_err(|_| io::Error::from(ErrorKind::TimedOut))??.close().await?;
                pool.test_before_acquire(true).connect_lazy_with(options)
            }
        };
        let mut store = Self { pool, is_sqlite: matches!(location, Location::Sqlite(_)), id: String::new() };
        match store.prepare().await {
            Ok(id) => store.id = id,
            Err(error) => {
                store.close().await;
                return Err(error);
            }
        }
        Ok(store)
    }

    /// A random name given to the store when it was made. It keeps apart the evidence of stores that share a folder.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Closes every connection, which leaves a SQLite store as one file.
    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// Starts a transaction that will write. SQLite can't wait for a lock that it asks for half way through one.
    pub(crate) async fn begin_writing(&self) -> Result<Transaction<'static, Any>, StoreError> {
        Ok(self.pool.begin_with(if self.is_sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" }).await?)
    }

    async fn prepare(&self) -> Result<String, StoreError> {
        if self.is_sqlite {
            self.use_write_ahead_log().await?;
        }
        migrate::to_current(self).await
    }

    /// SQLite doesn't apply its busy time-out to this switch, so two first starts can collide on it.
    async fn use_write_ahead_log(&self) -> Result<(), StoreError> {
        let started = Instant::now();
        loop {
            match self.pool.execute("PRAGMA journal_mode = WAL").await {
                Err(error) if is_busy(&error) && started.elapsed() < PATIENCE => {
                    tokio::time::sleep(Duration::from_millis(5)).await;
                }
                outcome => return Ok(outcome.map(drop)?),
            }
        }
    }
}

fn is_busy(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
    code.is_some_and(|code| code & 0xff == SQLITE_BUSY)
}

/// `secure_delete` overwrites pruned examples, which would otherwise stay readable in free pages.
async fn prepare_sqlite(connection: &mut AnyConnection) -> Result<(), sqlx::Error> {
    connection.execute("PRAGMA busy_timeout = 30000; PRAGMA secure_delete = ON").await.map(drop)
}

/// Makes the file, for its owner alone. SQLite gives its log the same permissions.
fn sqlite_url(path: &Path) -> Result<Url, StoreError> {
    let path = std::path::absolute(path)?;
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Closing a file drops every lock that the process has on it. So one that exists is left to SQLite, and no
    // thread goes on while another has it open here.
    static MAKING: Mutex<()> = Mutex::new(());
    let making = MAKING.lock();
    let made = options.write(true).create_new(true).open(&path).map(drop);
    drop(making);
    if let Err(error) = made
        && error.kind() != ErrorKind::AlreadyExists
    {
        return Err(error.into());
    }
    let unusable = || StoreError::Address(format!("{} can't be used as a SQLite file", path.display()));
    let text = path.to_str().ok_or_else(unusable)?;
    let escaped: String = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
    Url::parse(&format!("sqlite:{}", escaped.replace('+', "%20"))).map_err(|_| unusable())
}
