//! The flavours of SQL that a rule may be written in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The quoting, operators and functions that a rule's SQL uses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    /// Standard SQL, with the everyday functions of PostgreSQL and DuckDB.
    #[default]
    Standard,
    /// Spark SQL, as in Databricks and AWS Glue.
    Spark,
    /// Transact-SQL, as in SQL Server.
    Tsql,
}
