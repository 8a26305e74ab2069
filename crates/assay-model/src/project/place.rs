//! Places beyond the local files: what a URL stands for, and what it takes to get at the rows there.

use assay_sql::sqlparser::ast::Ident;

use crate::value::words;

/// What a URL's scheme stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Service {
    /// `postgres://` or `postgresql://`.
    Postgres,
    /// `mysql://` or `mariadb://`.
    Mysql,
    /// `sqlite:`.
    Sqlite,
    /// `s3://` or `s3a://`.
    S3,
    /// `gs://`.
    Gcs,
    /// `az://`, `abfs://` or `abfss://`.
    Azure,
}

impl Service {
    /// `None` for a local path, and for any other URL.
    pub fn of(location: &str) -> Option<Self> {
        let (scheme, rest) = location.split_once(':')?;
        Some(match scheme.to_ascii_lowercase().as_str() {
            "sqlite" => Self::Sqlite,
            _ if !rest.starts_with("//") => return None,
            "postgres" | "postgresql" => Self::Postgres,
            "mysql" | "mariadb" => Self::Mysql,
            "s3" | "s3a" => Self::S3,
            "gs" => Self::Gcs,
            "az" | "abfs" | "abfss" => Self::Azure,
            _ => return None,
        })
    }

    /// Whether it holds tables, and not files.
    pub fn is_database(self) -> bool {
        matches!(self, Self::Postgres | Self::Mysql | Self::Sqlite)
    }
}

/// What a source or a destination says besides its location, with `${NAME}` expanded.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Access {
    /// A database's table, in one to three parts.
    pub table: Option<Vec<Ident>>,
    /// A query in the database's own dialect, with no final semicolon.
    pub query: Option<String>,
    /// A Delta table's version. A negative one counts back from the latest.
    pub version: Option<i64>,
    /// An ADBC driver's name or library.
    pub driver: Option<String>,
    /// The settings of that driver, or of an object store. They may hold secrets.
    pub options: Vec<(String, String)>,
}

impl std::fmt::Debug for Access {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Access").field("table", &self.table).field("version", &self.version).finish_non_exhaustive()
    }
}

words! {
    /// A format of destinations that their names don't tell.
    pub enum TableFormat {
        /// A Delta Lake table.
        Delta = "delta",
    }
}
