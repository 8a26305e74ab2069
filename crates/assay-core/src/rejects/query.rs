//! Which violations are meant.

use std::collections::HashMap;

use arrow::array::{Array, AsArray, RecordBatch};
use arrow::datatypes::Int64Type;
use assay_store::Disposition;
use roaring::RoaringTreemap;

use super::Evidence;
use crate::Error;
use crate::history::LAST;

/// A choice of violations. By default, all of the newest run's; each setting narrows it.
#[derive(Clone, Debug)]
pub struct RejectQuery {
    /// `None` for every run.
    pub(super) run: Option<String>,
    pub(super) table: Option<String>,
    pub(super) check: Option<String>,
    /// Whether `check` names no rule.
    is_check_alone: bool,
    pub(super) ids: Vec<u64>,
    file: Option<String>,
    rows: RoaringTreemap,
    key: Vec<(String, String)>,
    disposition: Option<Disposition>,
}

impl Default for RejectQuery {
    fn default() -> Self {
        let (table, check, ids, file, rows, key, disposition) = Default::default();
        Self { run: Some(LAST.into()), table, check, is_check_alone: false, ids, file, rows, key, disposition }
    }
}

impl RejectQuery {
    /// Those of this run: its id, the start of that, or `last`.
    pub fn run(self, run: impl Into<String>) -> Self {
        Self { run: Some(run.into()), ..self }
    }

    /// Those of every run whose evidence is still kept.
    pub fn all_runs(self) -> Self {
        Self { run: None, ..self }
    }

    /// Those of this table. `last` then means its newest run.
    pub fn table(self, name: impl Into<String>) -> Self {
        Self { table: Some(name.into()), ..self }
    }

    /// Those of the check, or of the rule, of this name.
    pub fn check(self, name: impl Into<String>) -> Self {
        Self { check: Some(name.into()), ..self }
    }

    /// Those of the check of this name, and not of others whose rule has it.
    pub(crate) fn check_alone(self, name: &str) -> Self {
        Self { is_check_alone: true, ..self.check(name) }
    }

    /// Those in this source file, spelt as in the report.
    pub fn file(self, path: impl Into<String>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    /// Those in this row of their file. Repeat it for several rows.
    pub fn row(mut self, row: u64) -> Self {
        self.rows.insert(row);
        self
    }

    /// Those whose key has this value in `column`. Repeat it for a key of several columns.
    pub fn key(mut self, column: impl Into<String>, value: impl Into<String>) -> Self {
        self.key.push((column.into(), value.into()));
        self
    }

    /// The one with this id in its run. Repeat it for several.
    pub fn id(mut self, id: u64) -> Self {
        self.ids.push(id);
        self
    }

    /// Those that have this disposition now.
    pub fn disposition(self, disposition: Disposition) -> Self {
        Self { disposition: Some(disposition), ..self }
    }

    /// The ids of the records that are meant. Only the columns that tell are read.
    pub(super) fn select(&self, evidence: &Evidence) -> Result<RoaringTreemap, Error> {
        let mut ids = evidence.ids(self.disposition);
        if !self.ids.is_empty() {
            ids &= self.ids.iter().collect::<RoaringTreemap>();
        }
        let of_check: &[_] = if self.is_check_alone { &["check"] } else { &["check", "rule"] };
        let names = [(&self.table, &["table"][..]), (&self.check, of_check), (&self.file, &["file"])];
        for (name, columns) in names.into_iter().filter_map(|(name, columns)| Some((name.as_ref()?, columns))) {
            ids = evidence.matching(&ids, columns, |batch| any_text(batch, |text| text == name))?;
        }
        if !self.rows.is_empty() {
            let is_wanted = |row: Option<i64>| row.is_some_and(|row| self.rows.contains(row as u64));
            let test = |batch: &RecordBatch| batch["row"].as_primitive::<Int64Type>().iter().map(is_wanted).collect();
            ids = evidence.matching(&ids, &["row"], test)?;
        }
        for (column, value) in &self.key {
            let spelt = serde_json::Value::from(value.as_str()).to_string();
            let has_value = |json: &str| json.contains(&spelt) && key_value(json, column).as_ref() == Some(value);
            ids = evidence.matching(&ids, &["key"], |batch| any_text(batch, has_value))?;
        }
        Ok(ids)
    }
}

/// For each record, whether any of the batch's columns passes.
fn any_text(batch: &RecordBatch, passes: impl Fn(&str) -> bool) -> Vec<bool> {
    let columns: Vec<_> = batch.columns().iter().map(|column| column.as_string::<i32>()).collect();
    (0..batch.num_rows())
        .map(|row| columns.iter().any(|column| column.is_valid(row) && passes(column.value(row))))
        .collect()
}

fn key_value(json: &str, column: &str) -> Option<String> {
    let key: HashMap<String, Option<String>> = serde_json::from_str(json).ok()?;
    let (names, mut values): (Vec<_>, Vec<_>) = key.into_iter().unzip();
    values.swap_remove(assay_sql::find_column(&names, column).ok()?)
}
