use std::path::PathBuf;
use std::sync::Arc;

use assay_sql::Template;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::value::words;
use crate::{Access, Body, Builtin, Check, ColumnType, GivenRows, Percent, ReferenceRows, TableFormat};

/// A named source of rows, with its checks and destinations.
#[derive(Debug, Clone, Default)]
pub struct Table {
    /// One to three parts, joined by dots.
    pub name: String,
    /// Where its rows come from.
    pub source: SourceSpec,
    /// The columns that name a row in evidence.
    pub key: Vec<String>,
    /// Rows for which this is not TRUE are neither checked nor published.
    pub filter: Option<Template>,
    /// What the project says of single columns.
    pub columns: IndexMap<String, ColumnSettings>,
    /// In report order: its own, then those of its ruleset, tags and types.
    pub checks: Vec<Check>,
    /// Its ruleset's analyzers.
    pub analyzers: Vec<assay_dqdl::Analyzer>,
    /// Its other names for project tables: the alias, then the table.
    pub aliases: IndexMap<String, String>,
    /// The largest share of checked rows that may be rejected.
    pub max_rejected: Option<Percent>,
    /// Where accepted rows go.
    pub publish: Option<Publish>,
    /// Where rejected rows go.
    pub quarantine: Option<Quarantine>,
}

impl Table {
    /// Whether its accepted rows are added to those that were published before.
    pub fn appends(&self) -> bool {
        self.publish.as_ref().is_some_and(|publish| publish.mode == PublishMode::Append)
    }

    /// Whether a run judges it, and doesn't just read it as a reference.
    pub fn is_monitored(&self) -> bool {
        !self.checks.is_empty() || !self.analyzers.is_empty()
    }

    /// The tables whose accepted rows it needs.
    pub fn waits_for(&self) -> impl Iterator<Item = &String> {
        self.checks.iter().filter_map(|check| match &check.body {
            Body::Builtin(Builtin::ForeignKey(key)) if key.rows == ReferenceRows::Accepted => Some(&key.table),
            _ => None,
        })
    }
}

/// Where a table's rows come from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SourceSpec {
    /// A file, glob, folder or URL, with `${NAME}` expanded.
    pub location: String,
    /// The folder that `location` is relative to.
    pub root: PathBuf,
    /// How to read it.
    pub read: ReadOptions,
    /// What a database, an object store or a Delta table needs besides.
    pub access: Access,
    /// Rows that take the place of `location`.
    pub given: Option<Arc<GivenRows>>,
}

/// How to read a source: the table's `read` over that of `defaults`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The format, where the file's name doesn't tell.
    pub format: Option<FileFormat>,
    /// What separates cells: one ASCII character.
    pub delimiter: Option<char>,
    /// The decimal mark: `.` or `,`.
    pub decimal: Option<char>,
    /// A label that `encoding_rs` knows.
    pub encoding: Option<String>,
    /// Cell texts that mean NULL, besides the empty one.
    pub nulls: Vec<String>,
    /// Lines above the header.
    pub skip: usize,
    /// A workbook's sheet.
    pub sheet: Option<String>,
}

words! {
    /// A format of data files.
    pub enum FileFormat {
        /// Comma-separated text.
        Csv = "csv",
        /// Tab-separated text.
        Tsv = "tsv",
        /// One JSON array of objects.
        Json = "json",
        /// One JSON object a line.
        Jsonl = "jsonl",
        /// Apache Parquet.
        Parquet = "parquet",
        /// Arrow IPC.
        Arrow = "arrow",
        /// An Excel workbook.
        Xlsx = "xlsx",
    }
}

/// What the project says of one column.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ColumnSettings {
    /// Its type. Declaring one adds the check `type(COLUMN)`.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub column_type: Option<ColumnType>,
    /// How a date or timestamp is spelt, in strftime's notation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// Rules with one of these tags apply themselves to the column.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Keeps the column's values out of reports, messages and evidence.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub sensitive: bool,
}

/// Where a table's accepted rows go.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Publish {
    /// The destination, with `${NAME}` expanded.
    pub to: String,
    /// The folder that `to` is relative to.
    pub root: PathBuf,
    /// Its table in a database, or an object store's options.
    pub access: Access,
    /// Its format, where `to` doesn't tell.
    pub format: Option<TableFormat>,
    /// What becomes of the rows that are there already.
    pub mode: PublishMode,
    /// Whether no rows may replace them.
    pub allow_empty: bool,
}

words! {
    /// What becomes of the rows that were published before.
    #[derive(Default)]
    pub enum PublishMode {
        /// They are replaced.
        #[default]
        Replace = "replace",
        /// They stay.
        Append = "append",
    }
}

/// Where a table's rejected rows go.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Quarantine {
    /// The destination, with `${NAME}` expanded.
    pub to: String,
    /// The folder that `to` is relative to.
    pub root: PathBuf,
    /// Its table in a database, or an object store's options.
    pub access: Access,
    /// Its format, where `to` doesn't tell.
    pub format: Option<TableFormat>,
    /// Whether sensitive columns are masked there.
    pub mask_sensitive: bool,
}
