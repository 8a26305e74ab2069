//! A quarantine's rows after somebody has corrected them.

use std::path::Path;

use arrow::array::{Array, AsArray, StringViewArray};
use assay_engine::MASK;
use assay_engine::records::rejected::{LOAD, ROW, is_data};
use assay_io::convert::widen;
use assay_io::write::{Columns, Contents, Destination, Ledger, Placement, Readers};
use assay_io::{IoError, LoadOptions, Source};
use assay_model::{ColumnSettings, ReadOptions, SourceSpec, Table};
use assay_sql::find_column;
use indexmap::{IndexMap, IndexSet};
use roaring::RoaringTreemap;

use crate::error::unreadable;
use crate::{Error, Options};

/// A load's place in [`Corrections::loads`], and a row's place in that load.
pub(super) type Origin = (usize, u64);

pub(super) struct Corrections {
    data: assay_io::Table,
    pub rows: u64,
    pub loads: IndexSet<String>,
    /// The rows that the destination has.
    pub published: Vec<Origin>,
    /// The rows to judge. Everywhere else, such a row goes by its place here, from 1.
    pub pending: Vec<Origin>,
    /// Their places in `data`, from 1.
    pending_places: RoaringTreemap,
    pub repeated: u64,
}

impl Corrections {
    pub(super) fn read(
        from: SourceSpec,
        shown: &str,
        table: &Table,
        destination: &Destination,
        contents: &Contents,
    ) -> Result<Self, Error> {
        let data = open(from, table).map_err(|error| Error::Io(error.to_string()))?;
        let column = |name| {
            let missing = |_| {
                Error::Usage(format!(
                    "{shown} has no column `{name}`; a replay needs the columns that the quarantine added"
                ))
            };
            find_column(data.names(), name).map_err(missing)
        };
        let (load_column, row_column) = (column(LOAD)?, column(ROW)?);
        let all: Vec<_> = (0..data.names().len()).collect();
        let sensitive = all.iter().filter(|&&place| data.column(place).is_some_and(|info| info.sensitive));
        let sensitive: Vec<_> = sensitive.copied().collect();

        let (mut loads, mut seen) = (IndexSet::<String>::new(), Ledger::default());
        let (mut published, mut pending, mut pending_places) = (Vec::new(), Vec::new(), RoaringTreemap::new());
        let (mut place, mut blank) = (0, 0);
        for part in 0..data.parts().len() {
            for cells in data.read(part, &all).map_err(unreadable)? {
                let texts: Vec<_> = cells.map_err(unreadable)?.iter().map(|cells| widen(&cells.text())).collect();
                let texts: Vec<_> = texts.iter().map(|text| text.as_string_view()).collect();
                for index in 0..texts[0].len() {
                    place += 1;
                    // Clearing a row in a spreadsheet leaves its separators.
                    if texts.iter().all(|column| column.is_null(index)) {
                        blank += 1;
                        continue;
                    }
                    let refuse = |why: String| Error::Usage(format!("{shown}, row {place}: {why}"));
                    let row = cell(texts[row_column], index)
                        .and_then(|text| text.trim_end_matches(".0").parse().ok())
                        .filter(|&row| row > 0);
                    let (Some(load), Some(row)) = (cell(texts[load_column], index), row) else {
                        return Err(refuse(format!("`{LOAD}` and `{ROW}` must stay as the quarantine had them")));
                    };
                    let known = contents.ledger.rows(load).ok_or_else(|| refuse(not_published(destination)))?;
                    if !seen.insert(load, row) {
                        continue;
                    }
                    let origin = (loads.get_index_of(load).unwrap_or_else(|| loads.insert_full(load.into()).0), row);
                    if known.contains(row) {
                        published.push(origin);
                    } else if let Some(&masked) =
                        sensitive.iter().find(|&&column| cell(texts[column], index) == Some(MASK))
                    {
                        return Err(refuse(still_masked(&data.names()[masked])));
                    } else {
                        pending.push(origin);
                        pending_places.insert(place);
                    }
                }
            }
        }
        let rows = place - blank;
        let repeated = rows - (published.len() + pending.len()) as u64;
        Ok(Self { data, rows, loads, published, pending, pending_places, repeated })
    }

    /// Writes the pending rows to a file that reads as the table's source did: text whose types are inferred, or a
    /// typed file's own types. Columns that the destination lacks, such as somebody's remarks, are left out.
    pub(super) fn set_apart(
        &self,
        table: &Table,
        contents: &Contents,
        scratch: &Path,
        options: &Options,
    ) -> Result<SourceSpec, Error> {
        let to = |name| Destination::new(scratch, name).map_err(Error::Io);
        let typed = to("corrected.parquet")?;
        let published =
            contents.schema.as_ref().map(|schema| Vec::from_iter(schema.fields().iter().map(|it| it.name().clone())));
        let is_kept = |name: &str| published.as_ref().map_or(is_data(name), |names| find_column(names, name).is_ok());
        let own = |destination| Columns::as_arrived(&self.data, destination, |_| false).only(is_kept);
        let is_text = own(&typed).schema([]).fields().iter().all(|field| field.data_type().is_string());
        let destination = if is_text { &to("corrected.csv")? } else { &typed };

        let (locked, columns) = (destination.lock(&|| false)?, own(destination));
        let mut writer = locked.stage(columns.schema([]), Placement::Replace, Readers::Owner)?;
        super::write_rows(&self.data, &self.pending_places, &columns, &mut writer, options)?;
        writer.finish(None)?.commit()?;
        Ok(written_by_assay(destination, table))
    }

    pub(super) fn origin(&self, pending: u64) -> (&str, u64) {
        let (load, row) = self.pending[pending as usize - 1];
        (&self.loads[load], row)
    }

    /// What publishing these pending rows adds to the destination's ledger.
    pub(super) fn ledger(&self, pending: &RoaringTreemap) -> Ledger {
        let mut ledger = Ledger::default();
        for (load, row) in pending.iter().map(|row| self.origin(row)) {
            ledger.insert(load, row);
        }
        ledger
    }

    pub(super) fn verify_unchanged(&self) -> Result<(), Error> {
        self.data.verify_unchanged().map_err(unreadable)
    }
}

/// How to read back rows of `table` from a destination. Text is spelt there as it arrived.
pub(super) fn written_by_assay(destination: &Destination, table: &Table) -> SourceSpec {
    if let Some(source) = destination.table() {
        return source.clone();
    }
    let is_tsv = destination.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tsv"));
    let delimiter = destination.is_text().then_some(if is_tsv { '\t' } else { ',' });
    let read = ReadOptions { delimiter, decimal: table.source.read.decimal, ..ReadOptions::default() };
    SourceSpec {
        location: destination.path().display().to_string(),
        root: table.source.root.clone(),
        read,
        ..SourceSpec::default()
    }
}

/// Without declared types, so that every value stays as it was typed.
pub(super) fn open(from: SourceSpec, table: &Table) -> Result<assay_io::Table, IoError> {
    let untyped = |(name, settings): (&String, &ColumnSettings)| {
        (name.clone(), ColumnSettings { sensitive: settings.sensitive, ..ColumnSettings::default() })
    };
    let columns: IndexMap<_, _> = table.columns.iter().map(untyped).collect();
    let ReadOptions { decimal, nulls, .. } = table.source.read.clone();
    let read = ReadOptions { decimal, nulls, ..ReadOptions::default() };
    let source = Source::open(&SourceSpec { read, ..from }, &columns)?;
    let all: Vec<_> = (0..source.names().len()).collect();
    source.load(&all, &LoadOptions::default())
}

fn cell(column: &StringViewArray, row: usize) -> Option<&str> {
    column.is_valid(row).then(|| column.value(row).trim())
}

fn not_published(destination: &Destination) -> String {
    format!(
        "its load is not in {}: the gate was blocked, or a later load has replaced it. Correct the source and use `assay run`",
        destination.name()
    )
}

fn still_masked(column: &str) -> String {
    format!(
        "`{column}` is still masked; fill in its real value, or run again with `mask_sensitive: false` in `quarantine`"
    )
}
