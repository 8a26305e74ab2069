//! Reading what a run wrote, with readers that are not Assay's own.

use std::fs::{self, File};
use std::path::Path;

use arrow::util::display::array_value_to_string;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::Value;

use crate::support::Folder;

impl Folder {
    /// The rows of a CSV or Parquet file, or of a folder of them. `None` if there is no such file.
    pub fn table(&self, name: &str) -> Option<Vec<Vec<String>>> {
        let path = self.path(name);
        if !path.is_dir() {
            return path.exists().then(|| read(&path));
        }
        let files = self.names(name).into_iter().filter(|file| !file.starts_with('.'));
        Some(files.flat_map(|file| read(&path.join(file))).collect())
    }

    /// One column of [`Self::table`]; empty if there is no such file.
    pub fn column(&self, name: &str, place: usize) -> Vec<String> {
        self.table(name).unwrap_or_default().into_iter().map(|mut row| row.swap_remove(place)).collect()
    }

    /// What a folder holds, hidden files too, sorted.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces text that must be there.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old:?}:\n{text}");
        self.write(name, text.replace(old, new));
    }

    /// The JSON output of a command, whose words are split at spaces.
    #[track_caller]
    pub fn json(&self, command: &str, exit: i32) -> Value {
        self.assay(&Vec::from_iter(command.split(' ').chain(["--format", "json"]))).exits(exit).json()
    }

    /// The command must be refused with exit 2 and these words.
    #[track_caller]
    pub fn refuses(&self, command: &str, words: &str) {
        let done = self.assay(&Vec::from_iter(command.split(' '))).exits(2);
        assert!(done.stderr.contains(words), "{}", done.stderr);
    }
}

/// One field of each item of a JSON array, as an array.
pub fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn read(path: &Path) -> Vec<Vec<String>> {
    if path.extension().is_some_and(|extension| extension == "csv") {
        let records = csv::Reader::from_path(path).unwrap().into_records();
        return records.map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect();
    }
    let batches = ParquetRecordBatchReaderBuilder::try_new(File::open(path).unwrap()).unwrap().build().unwrap();
    let mut rows = Vec::new();
    for batch in batches.map(Result::unwrap) {
        let row = |row| batch.columns().iter().map(|column| array_value_to_string(column, row).unwrap()).collect();
        rows.extend((0..batch.num_rows()).map(row));
    }
    rows
}
