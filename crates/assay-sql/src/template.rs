//! A rule's SQL, ready to bind.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Binding, Bound, Condition, Dialect, Join, SqlError, TableNames};

/// What a query's rows mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    /// An expression over one row, with any joins. TRUE means valid.
    Predicate,
    /// Merge columns and a `condition`. TRUE means fail.
    RowQuery,
    /// One row with a `condition`. TRUE means fail.
    DatasetQuery,
    /// The merge columns of the rows that fail.
    Violations,
    /// One cell, for DQDL's `CustomSql` with a condition.
    Cell,
    /// The rows that pass, for DQDL's `CustomSql` without a condition.
    GoodRows,
}

/// What a full query gives its verdict on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum QueryLevel {
    /// Each row, found by `merge_on`.
    Row,
    /// The whole table.
    Dataset,
}

/// SQL that is parsed, guarded as read-only and rewritten from its dialect. It needs no data.
#[derive(Debug, Clone)]
pub struct Template {
    shape: Shape,
    text: String,
    slots: Vec<String>,
}

fn unsupported<T>() -> Result<T, SqlError> {
    Err(SqlError::new("unsupported-sql", "SQL is not supported yet"))
}

impl Template {
    pub fn filter(_text: &str, _dialect: Dialect) -> Result<Self, SqlError> {
        unsupported()
    }
    pub fn rule(
        _text: &str,
        _dialect: Dialect,
        _joins: &[Join],
        _level: Option<QueryLevel>,
        _merge_on: &[String],
    ) -> Result<Self, SqlError> {
        unsupported()
    }
    pub fn violations(_text: &str, _dialect: Dialect, _merge_on: &[String]) -> Result<Self, SqlError> {
        unsupported()
    }
    pub fn builder(_condition: &Condition) -> Result<Self, SqlError> {
        unsupported()
    }
    pub fn custom_sql(_text: &str, _shape: Shape) -> Result<Self, SqlError> {
        unsupported()
    }
    pub fn shape(&self) -> Shape {
        self.shape
    }
    pub fn slots(&self) -> &[String] {
        &self.slots
    }
    pub fn text(&self) -> &str {
        &self.text
    }
    pub fn row_filter(&self) -> Option<&Template> {
        None
    }
    pub fn tables(&self, _tables: &TableNames) -> Result<Vec<String>, SqlError> {
        unsupported()
    }
    pub fn bind(
        &self,
        _slots: &IndexMap<String, Binding>,
        _tables: &TableNames,
        _columns: &dyn Fn(&str) -> Result<Vec<String>, String>,
    ) -> Result<Bound, SqlError> {
        unsupported()
    }
}
