//! A resolved project: what is left once files, defaults, `each`, tags and types have been worked out.

mod check;
mod given;
mod place;
mod rule;
mod table;

use std::path::PathBuf;

use assay_sql::TableNames;
use indexmap::{IndexMap, IndexSet};

pub use check::{Bar, Body, Check, Gate, Level, Limit, Nulls, Origin, Severity};
pub use given::GivenRows;
pub use place::{Access, Service, TableFormat};
pub use rule::{Rule, RuleBody, RuleTest, TestRow};
pub use table::{ColumnSettings, FileFormat, Publish, PublishMode, Quarantine, ReadOptions, SourceSpec, Table};

use crate::{Diagnostic, Diagnostics, Transcript};

/// A valid project.
#[derive(Debug, Clone)]
pub struct Project {
    /// The folder that its paths are relative to.
    pub root: PathBuf,
    /// Its tables, in the files' order.
    pub tables: IndexMap<String, Table>,
    /// The rules that it defines itself.
    pub rules: IndexMap<String, Rule>,
    /// What is allowed but probably not meant.
    pub warnings: Vec<Diagnostic>,
    /// What it was resolved from.
    pub transcript: Transcript,
}

impl Project {
    /// The tables that the SQL of `monitored` may name.
    pub fn table_names(&self, monitored: &Table) -> TableNames {
        TableNames {
            monitored: monitored.name.clone(),
            project: self.tables.keys().cloned().collect(),
            aliases: monitored.aliases.clone(),
        }
    }

    /// The project tables that a run of `table` reads, itself first.
    pub fn tables_read_by(&self, table: &Table) -> Vec<String> {
        let mut read = IndexSet::from([table.name.clone()]);
        read.extend(table.checks.iter().flat_map(|check| &check.references).cloned());
        if table.filter.is_some() || !table.analyzers.is_empty() {
            // Resolving has reported any name that is not a table's.
            let names = self.table_names(table);
            read.extend(table.filter.iter().flat_map(|filter| filter.tables(&names).unwrap_or_default()));
            read.extend(table.analyzers.iter().flat_map(|analyzer| analyzer.tables(&names).unwrap_or_default()));
        }
        Vec::from_iter(read)
    }

    /// Refuses a project in which no table is monitored, as a run of it would open every gate without looking.
    pub fn require_checks(&self) -> Result<(), Diagnostics> {
        if self.tables.values().any(Table::is_monitored) {
            return Ok(());
        }
        Err(Diagnostic::error("nothing-to-check", "the project has nothing to check")
            .with_help("give a table under `tables` some `checks` or a `dqdl` ruleset")
            .into())
    }
}
