//! Files in a scratch folder, and the tables that they make.

use std::path::PathBuf;

use arrow::array::{Array, ArrayRef, AsArray, new_empty_array};
use arrow::compute::concat;
use assay_io::convert::{to_text, widen};
use assay_io::{BATCH_ROWS, Cells, IoError, LoadOptions, Source, Table};
use assay_model::{ColumnSettings, ColumnType, ReadOptions, SourceSpec};
use indexmap::IndexMap;
use tempfile::TempDir;

/// A folder, and the settings with which its files are read.
pub struct Files {
    folder: TempDir,
    pub read: ReadOptions,
    pub columns: IndexMap<String, ColumnSettings>,
}

impl Files {
    pub fn of(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self { folder: TempDir::new().unwrap(), read: ReadOptions::default(), columns: IndexMap::new() }
            .and(name, bytes)
    }

    pub fn and(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.write(name, bytes);
        self
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn reading(mut self, change: impl FnOnce(&mut ReadOptions)) -> Self {
        change(&mut self.read);
        self
    }

    pub fn declaring(mut self, column: &str, column_type: ColumnType) -> Self {
        self.columns.entry(column.into()).or_default().column_type = Some(column_type);
        self
    }

    pub fn open(&self, location: &str) -> Result<Source, IoError> {
        let spec = SourceSpec {
            location: location.into(),
            root: self.folder.path().into(),
            read: self.read.clone(),
            ..SourceSpec::default()
        };
        Source::open(&spec, &self.columns)
    }

    /// Every column of every file.
    pub fn try_table(&self) -> Result<Table, IoError> {
        load(self.open(".")?)
    }

    pub fn table(&self) -> Table {
        self.try_table().unwrap()
    }

    /// Why the files can't be opened, loaded or read.
    pub fn error(&self) -> String {
        self.try_table().and_then(|table| originals(&table)).expect_err("the files are refused").to_string()
    }
}

pub fn load(source: Source) -> Result<Table, IoError> {
    let all = Vec::from_iter(0..source.names().len());
    source.load(&all, &LoadOptions::default())
}

/// A column's batches, which are checked to have the lengths and the type that the table promises.
pub fn batches(table: &Table, column: usize) -> Result<Vec<Cells>, IoError> {
    let mut all = Vec::new();
    for (place, part) in table.parts().iter().enumerate() {
        let mut left = part.rows;
        for batch in table.read(place, &[column])? {
            let cells = batch?.remove(0);
            assert_eq!(cells.values().len(), left.min(BATCH_ROWS));
            assert_eq!(widen(cells.values()).data_type(), &table.column(column).unwrap().data_type);
            left -= cells.values().len();
            all.push(cells);
        }
        assert_eq!(left, 0);
    }
    Ok(all)
}

/// Each column as it would be published.
pub fn originals(table: &Table) -> Result<Vec<ArrayRef>, IoError> {
    let column = |column| {
        let mut arrays = vec![new_empty_array(table.original_type(column).unwrap())];
        arrays.extend(batches(table, column)?.iter().map(Cells::original));
        Ok(concat(&Vec::from_iter(arrays.iter().map(AsRef::as_ref))).unwrap())
    };
    (0..table.names().len()).map(column).collect()
}

pub fn strings(array: &ArrayRef) -> Vec<Option<String>> {
    to_text(array).as_string_view().iter().map(|text| text.map(String::from)).collect()
}

/// A column as it arrived.
pub fn texts(table: &Table, column: usize) -> Vec<Option<String>> {
    batches(table, column).unwrap().iter().flat_map(|cells| strings(&cells.text())).collect()
}

/// The plain spelling of a column's typed values.
pub fn values(table: &Table, column: usize) -> Vec<Option<String>> {
    batches(table, column).unwrap().iter().flat_map(|cells| strings(cells.values())).collect()
}

/// The names, and then each row's typed values: `id|name / 1|a / 2|∅`.
pub fn shown(table: &Table) -> String {
    let columns = Vec::from_iter((0..table.names().len()).map(|column| values(table, column)));
    let row = |row: usize| Vec::from_iter(columns.iter().map(|column| column[row].as_deref().unwrap_or("∅"))).join("|");
    Vec::from_iter([table.names().join("|")].into_iter().chain((0..table.rows() as usize).map(row))).join(" / ")
}

#[track_caller]
pub fn assert_mentions(message: &str, words: &[&str]) {
    assert!(words.iter().all(|word| message.contains(word)), "expected {words:?} in: {message}");
}

pub fn pick<T: Clone>(random: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

/// `ASSAY_TEST_SEEDS=100` runs a hundred times as many random cases.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("ASSAY_TEST_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}
