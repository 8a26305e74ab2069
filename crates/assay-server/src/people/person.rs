//! An account's role and grants.

use std::collections::HashSet;

use assay_store::{Row, sql};

use super::Role;
use crate::App;
use crate::http::{Error, Result};

/// The account that jobs read as.
pub(crate) const SERVICE: &str = "service";

#[derive(Clone)]
pub(crate) struct Person {
    pub id: i64,
    pub name: String,
    pub role: Role,
    pub grants: Patterns,
    /// The session that they came by, unless it was a token.
    pub session: Option<i64>,
}

/// Tables' names, and starts of names that end in `*`. Letter case is ignored.
#[derive(Clone, Default)]
pub(crate) struct Patterns(HashSet<String>);

impl Patterns {
    pub(crate) fn of(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(patterns.into_iter().map(|pattern| pattern.as_ref().to_lowercase()).collect())
    }

    pub(crate) fn add(&mut self, pattern: &str) {
        self.0.insert(pattern.to_lowercase());
    }

    pub(crate) fn remove(&mut self, pattern: &str) {
        self.0.remove(&pattern.to_lowercase());
    }

    pub(crate) fn cover(&self, table: &str) -> bool {
        let table = table.to_lowercase();
        let mut folders = table.match_indices('.').map(|(dot, _)| format!("{}*", &table[..=dot]));
        self.0.contains("*") || self.0.contains(&table) || folders.any(|folder| self.0.contains(&folder))
    }

    pub(crate) fn validate(pattern: &str) -> Result<()> {
        let parts: Vec<_> = pattern.split('.').collect();
        let names = parts.strip_suffix(&["*"]).unwrap_or(&parts);
        let is_name = |part: &&str| !part.trim().is_empty() && !part.contains(|c: char| c == '*' || c.is_control());
        if parts.len() <= 3 && pattern.chars().count() <= 200 && names.iter().all(is_name) {
            return Ok(());
        }
        Err(Error::invalid("a pattern is a table's name, `catalog.schema.*`, `catalog.*` or `*`"))
    }
}

impl Person {
    /// Somebody who is not an account, and acts for whoever started the server.
    pub(crate) fn operator(name: &str) -> Self {
        Self { id: 0, name: name.to_owned(), role: Role::Admin, grants: Patterns::default(), session: None }
    }

    /// An admin could grant themselves anything, so they need no grants.
    pub(crate) fn reads_all(&self) -> bool {
        self.role == Role::Admin || self.grants.0.contains("*")
    }

    pub(crate) fn may_read(&self, table: &str) -> bool {
        self.reads_all() || self.grants.cover(table)
    }

    pub(crate) fn require(&self, role: Role) -> Result<()> {
        if self.role >= role {
            return Ok(());
        }
        Err(Error::forbidden(format!("this takes the role `{}`", assay_store::word(role))))
    }

    /// Refuses a definition that reads a table which is not granted.
    pub(crate) fn require_grants<'a>(&self, tables: impl IntoIterator<Item = &'a String>) -> Result<()> {
        match tables.into_iter().find(|table| !self.may_read(table)) {
            None => Ok(()),
            Some(table) => {
                Err(Error::forbidden(format!("this reads `{table}`, and `{}` has no grant on it", self.name)))
            }
        }
    }
}

impl App {
    pub(crate) async fn person(&self, name: &str) -> Result<Person> {
        let row = self.store.db().optional(sql!("SELECT * FROM users WHERE name = $1", name.to_lowercase())).await?;
        self.with_grants(row.ok_or_else(|| Error::not_found(format!("there is no account `{name}`")))?).await
    }

    pub(super) async fn with_grants(&self, user: Row) -> Result<Person> {
        let id = user.get("id")?;
        let rows = self.store.db().all(sql!("SELECT pattern FROM grants WHERE user_id = $1", id)).await?;
        let patterns = rows.iter().map(|row| Ok(row.get("pattern")?)).collect::<Result<Vec<String>>>()?;
        Ok(Person {
            id,
            name: user.get("name")?,
            role: user.word("role")?,
            grants: Patterns::of(patterns),
            session: None,
        })
    }
}
