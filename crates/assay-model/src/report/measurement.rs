//! What the engine hands over.

use chrono::{DateTime, Utc};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the engine found for one check. `nulls: fail` is already applied to the counts.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Measurement {
    /// Rows that passed, failed or are unknown.
    pub evaluated: u64,
    /// Rows that failed.
    pub failed: u64,
    /// Rows without a verdict.
    pub unknown: u64,
    /// A whole-table verdict failed: `failed` equals `evaluated`, and no threshold excuses it.
    pub whole_table_failed: bool,
    /// Whether a DQDL rule's own condition is met. This replaces the bar.
    pub condition_met: Option<bool>,
    /// A whole-table figure: a number, or text for a timestamp.
    pub observed: Option<serde_json::Value>,
    /// Reference rows that are left over.
    pub missing: Option<u64>,
    /// What the failing rows do, to follow "2 of 10 rows ". It starts with a plural verb.
    pub failure: String,
    /// Whole sentences about figures. They are the message of a whole-table verdict, and are appended otherwise.
    pub notes: Vec<String>,
    /// What the failing rows have in common.
    pub why: Option<Why>,
}

/// What a check's failing rows have in common.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Why {
    /// The columns that the check reads.
    pub columns: Vec<String>,
    /// How many different values of those columns the failing rows have.
    pub distinct: u64,
    /// If not, there are at least `distinct`.
    pub distinct_is_exact: bool,
    /// The values that fail most often.
    pub commonest: Vec<BadValue>,
    /// The first few failing rows.
    pub samples: Vec<SampleRow>,
}

impl Why {
    #[doc(hidden)]
    pub fn new(columns: Vec<String>, samples: Vec<SampleRow>) -> Self {
        Self { columns, samples, ..Self::default() }
    }
}

/// A value, or group, that failing rows share.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BadValue {
    /// One for each of the columns.
    pub values: Vec<Option<String>>,
    /// Its figure, such as "avg is 30".
    pub detail: Option<String>,
    /// How many failing rows have it.
    pub rows: u64,
}

impl BadValue {
    #[doc(hidden)]
    pub fn new(values: Vec<Option<String>>, detail: Option<String>, rows: u64) -> Self {
        Self { values, detail, rows }
    }
}

/// One failing row.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SampleRow {
    /// The file that it is in.
    pub file: String,
    /// Its place among that file's rows, from 1.
    pub row: u64,
    /// Its values of the table's `key`.
    pub key: IndexMap<String, Option<String>>,
    /// Its values of the columns that the check reads.
    pub values: IndexMap<String, Option<String>>,
    /// Its figure, or what differs.
    pub detail: Option<String>,
}

impl SampleRow {
    #[doc(hidden)]
    pub fn new(
        row: u64,
        key: IndexMap<String, Option<String>>,
        values: IndexMap<String, Option<String>>,
        detail: Option<String>,
    ) -> Self {
        Self { row, key, values, detail, ..Self::default() }
    }
}

/// Why a check could not be evaluated.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CheckError {
    /// The cause.
    pub message: String,
    /// The column that the monitored table lacks, if that is the cause.
    pub missing_column: Option<String>,
}

/// What became of a table's rows. `staged` is the sum of the others.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RowCounts {
    /// Rows that were read.
    pub staged: u64,
    /// Rows that the table's filter left out.
    pub filtered: u64,
    /// Rows that may be published.
    pub accepted: u64,
    /// Rows that failed a check whose gate is not `warn`.
    pub rejected: u64,
}

impl RowCounts {
    #[doc(hidden)]
    pub fn new(staged: u64, filtered: u64, accepted: u64, rejected: u64) -> Self {
        Self { staged, filtered, accepted, rejected }
    }

    /// Rows that the table's filter kept.
    pub fn checked(&self) -> u64 {
        self.accepted + self.rejected
    }
}

/// One file of a table's source.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SourceFile {
    /// Relative to the project where it can be.
    pub path: String,
    /// Its size.
    pub bytes: u64,
    /// When it last changed.
    pub modified: Option<DateTime<Utc>>,
    /// The rows read from it.
    pub rows: u64,
}

impl SourceFile {
    #[doc(hidden)]
    pub fn new(path: String, bytes: u64, modified: Option<DateTime<Utc>>, rows: u64) -> Self {
        Self { path, bytes, modified, rows }
    }
}

/// A figure that is kept in the history without being judged.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Metric {
    /// What was measured.
    pub name: String,
    /// None if there was nothing to measure.
    pub value: Option<f64>,
}

impl Metric {
    #[doc(hidden)]
    pub fn new(name: String, value: Option<f64>) -> Self {
        Self { name, value }
    }
}
