use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use url::Url;

use crate::StoreError;

/// Where a store is. It prints without its password.
#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    /// A SQLite file, made on first use.
    Sqlite(PathBuf),
    /// A PostgreSQL database, which must exist.
    Postgres(Url),
}

impl FromStr for Location {
    type Err = StoreError;

    fn from_str(text: &str) -> Result<Self, StoreError> {
        // The text is never quoted back: it may hold a password.
        match text.split_once(':') {
            Some(("sqlite", path)) => match path.strip_prefix("//").unwrap_or(path) {
                "" => Err(StoreError::Address("the store's address names no file after `sqlite:`".into())),
                path => Ok(Self::Sqlite(path.into())),
            },
            Some(("postgres" | "postgresql", rest)) if rest.starts_with("//") => {
                let invalid = |why: &dyn fmt::Display| {
                    StoreError::Address(format!(
                        "the store's address is not a valid URL ({why}); percent-encode any / ? # or @ in the password"
                    ))
                };
                let url = Url::parse(text).map_err(|error| invalid(&error))?;
                if assay_model::has_cut_login(&rest[2..]) || url.fragment().is_some() {
                    return Err(invalid(&"it has an @ or a # after the host"));
                }
                Ok(Self::Postgres(url))
            }
            _ => Err(StoreError::Address(
                "the store's address must be postgres://USER:PASSWORD@HOST/DATABASE or sqlite:FILE".into(),
            )),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(out, "{}", path.display()),
            Self::Postgres(url) => {
                let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
                write!(out, "postgres://{}{port}{}", url.host_str().unwrap_or_default(), url.path())
            }
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
