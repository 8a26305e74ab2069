//! A database's URL, and what may be shown of it.

use std::path::{Path, PathBuf};

use assay_model::Service;
use assay_sql::sqlparser::ast::Ident;
use url::Url;

use super::{postgres, quote};
use crate::IoError;

#[derive(Clone)]
pub(crate) enum Address {
    Postgres(Url),
    Mysql(Url),
    /// The file, and its location as the project gives it.
    Sqlite(PathBuf, String),
}

impl Address {
    pub fn parse(service: Service, location: &str, root: &Path) -> Result<Self, IoError> {
        let (scheme, rest) = location.split_once(':').unwrap_or_default();
        let rest = rest.strip_prefix("//").unwrap_or(rest);
        if service == Service::Sqlite {
            return Ok(Self::Sqlite(root.join(rest), location.into()));
        }
        let url = Url::parse(location).ok().filter(|_| !assay_model::has_cut_login(rest)).ok_or_else(|| {
            let advice = "in a user's name or a password, write / as %2F, ? as %3F, # as %23 and @ as %40";
            IoError::new(format!("{scheme}://…"), format!("this is not a valid URL; {advice}"))
        })?;
        Ok(if service == Service::Postgres { Self::Postgres(url) } else { Self::Mysql(url) })
    }

    /// The same for sources that can share a connection. It may hold a password.
    pub fn key(&self) -> String {
        match self {
            Self::Postgres(url) | Self::Mysql(url) => url.to_string(),
            Self::Sqlite(path, _) => path.display().to_string(),
        }
    }

    /// The name of a table here, or of a query, without the user, the password or the parameters.
    pub fn naming(&self, table: Option<&[Ident]>) -> String {
        let database = match self {
            Self::Postgres(url) | Self::Mysql(url) => {
                let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
                format!("{}://{}{port}{}", url.scheme(), url.host_str().unwrap_or_default(), url.path())
            }
            Self::Sqlite(_, location) => location.clone(),
        };
        format!("{}/{}", database.trim_end_matches('/'), table.map_or("(query)".into(), dotted))
    }

    /// Every part is quoted, so that a table named `user` is never taken for the function.
    pub fn spell(&self, table: &[Ident]) -> String {
        let part = |part: &Ident| match self {
            Self::Postgres(_) => quote(&postgres::folded(part), '"'),
            Self::Mysql(_) | Self::Sqlite(..) => quote(&part.value, '`'),
        };
        table.iter().map(part).collect::<Vec<_>>().join(".")
    }
}

impl std::fmt::Debug for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Address")
    }
}

/// A table's name as the project gives it.
pub(crate) fn dotted(table: &[Ident]) -> String {
    table.iter().map(Ident::to_string).collect::<Vec<_>>().join(".")
}
