//! Tables that arrive as one stream of rows: a database's, or Delta Lake's. The wanted columns are read once and kept.

use std::collections::HashMap;
use std::sync::Arc;

use assay_model::{Service, SourceSpec};
use assay_sql::sqlparser::ast::Expr;
use parking_lot::Mutex;

use crate::IoError;
use crate::database::{AdbcTable, DatabaseTable, Session};
use crate::delta::DeltaSource;
use crate::nested::{KeptWhole, Leaf};
use crate::spool::Spool;
use crate::text::Piece;

/// What the sources of one run share. The tables of one database are read from one snapshot, if all of them are
/// opened before any is loaded.
#[derive(Clone)]
pub struct Connections {
    pub(crate) sessions: Arc<Mutex<HashMap<String, Arc<Mutex<Session>>>>>,
    pub(crate) is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Connections {
    /// Reading stops soon after `is_cancelled` says so.
    pub fn new(is_cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { sessions: Arc::default(), is_cancelled: Arc::new(is_cancelled) }
    }
}

impl Default for Connections {
    fn default() -> Self {
        Self::new(|| false)
    }
}

pub(crate) trait Streamed: Send + Sync {
    /// What messages and evidence call it. It holds no secret.
    fn name(&self) -> &str;

    fn leaves(&self) -> &[Leaf];

    /// Whether a column arrives as text, and has its type inferred as a CSV column's is.
    fn is_inferred(&self, _leaf: usize) -> bool {
        false
    }

    /// A built-in PostgreSQL type that says more than the column's Arrow type does.
    fn postgres_type(&self, _leaf: usize) -> Option<String> {
        None
    }

    fn delta_version(&self) -> Option<u64> {
        None
    }

    /// Rows for which `filter` is not TRUE may be left out, if they are counted.
    fn load(&self, leaves: &[usize], filter: Option<&Expr>, spool: &Spool) -> Result<Fetched, IoError>;
}

impl std::fmt::Debug for dyn Streamed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Default)]
pub(crate) struct Fetched {
    pub pieces: Vec<Piece>,
    pub bytes: u64,
    pub left_out: u64,
}

/// `None` if the source is files.
pub(crate) fn open(
    spec: &SourceSpec,
    declared: &KeptWhole,
    connections: &Connections,
) -> Result<Option<Box<dyn Streamed>>, IoError> {
    Ok(match (&spec.access.driver, Service::of(&spec.location)) {
        (Some(driver), _) => Some(Box::new(AdbcTable::open(driver, spec, declared, connections)?)),
        (None, Some(service)) if service.is_database() => {
            Some(Box::new(DatabaseTable::open(service, spec, declared, connections)?))
        }
        _ => DeltaSource::open(spec, declared, connections)?.map(|table| Box::new(table) as _),
    })
}
