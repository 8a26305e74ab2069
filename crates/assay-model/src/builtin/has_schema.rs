use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Declaration};
use crate::value::words;
use crate::{ColumnType, Level};

/// Fails the whole table if its columns are not the listed ones, and names every difference.
///
/// ## Why it matters
/// A renamed or retyped column breaks everything downstream, and explains many other failures at once.
///
/// ## NULLs
/// A column with `nullable: false` must hold no NULL. A column of NULLs alone matches any type.
///
/// ## Example
/// ```yaml
/// - rule: has_schema
///   with:
///     columns:
///       - {name: id, type: integer, nullable: false}
///       - {name: total, type: "decimal(8,2)"}
///       - {name: note, optional: true}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HasSchema {
    /// The columns, each with `name` and, if wanted, `type`, `nullable` and `optional`.
    pub columns: Vec<ExpectedColumn>,
    /// Whether to `allow` or `forbid` (the default) other columns.
    #[serde(default)]
    pub extra: Extra,
    /// Whether the order of the columns counts. By default it doesn't.
    #[serde(default)]
    pub ordered: bool,
}

/// A column that a table should have.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpectedColumn {
    /// Its name.
    pub name: String,
    /// Its type. By default, any.
    #[serde(rename = "type")]
    pub column_type: Option<ColumnType>,
    /// Whether it may hold NULLs.
    #[serde(default = "nullable_by_default")]
    pub nullable: bool,
    /// Whether it may be absent.
    #[serde(default)]
    pub optional: bool,
}

fn nullable_by_default() -> bool {
    true
}

words! {
    /// What columns that aren't listed do.
    #[derive(Default)]
    pub enum Extra {
        /// Nothing.
        Allow = "allow",
        /// They fail the table.
        #[default]
        Forbid = "forbid",
    }
}

impl Declaration for HasSchema {
    const NAME: &str = "has_schema";
    const LEVEL: Level = Level::Dataset;
    const EACH: Option<&str> = None;

    fn columns(&self) -> Vec<&String> {
        Vec::new()
    }

    fn validate(&mut self, with: &mut Arguments) {
        with.not_empty("columns", &self.columns);
        let mut seen = std::collections::HashSet::new();
        for column in self.columns.iter().filter(|column| !seen.insert(&column.name)) {
            with.invalid("columns", format!("column `{}` is listed twice", column.name));
        }
    }
}
