use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::Level;
use crate::value::words;

/// Fails rows whose key no row of the reference has.
///
/// Keys of different types compare by value: text `42` finds integer 42, and `042` doesn't.
///
/// ## Why it matters
/// An orphan vanishes from inner joins, so reports come up short without an error.
///
/// ## NULLs
/// A NULL anywhere in the key is unknown.
///
/// ## Example
/// ```yaml
/// - {rule: foreign_key, with: {columns: [customer_id], table: customers, references: [id]}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ForeignKey {
    /// The columns of the key.
    pub columns: Vec<String>,
    /// The reference table.
    pub table: String,
    /// The reference's columns, in the same order. By default, the same names.
    #[serde(default)]
    pub references: Vec<String>,
    /// `all` (the default), or `accepted` to look only at the reference's accepted rows in this run.
    #[serde(default)]
    pub rows: ReferenceRows,
}

words! {
    /// Which rows of a reference count.
    #[derive(Default)]
    pub enum ReferenceRows {
        /// Every row, whatever the reference's own filter and checks say.
        #[default]
        All = "all",
        /// The rows that this run accepts, so that no published row points at a rejected one.
        Accepted = "accepted",
    }
}

impl Declaration for ForeignKey {
    const NAME: &str = "foreign_key";
    const LEVEL: Level = Level::Dataset;
    const EACH: Option<&str> = Some("columns");

    fn columns(&self) -> Vec<&String> {
        self.columns.iter().collect()
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.not_empty("columns", &self.columns);
        with.table(&mut self.table);
        if self.references.is_empty() {
            self.references.clone_from(&self.columns);
        } else if self.references.len() != self.columns.len() {
            let (ours, theirs) = (self.columns.len(), self.references.len());
            with.invalid(
                "references",
                format!("`columns` names {ours} and `references` {theirs}, but they must pair up"),
            );
        }
    }
}
