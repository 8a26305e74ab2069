//! Rejected rows as they arrived, each with the checks that it broke and where it came from.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, Int64Array, StringArray, StringBuilder};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::{DataType, Field};
use assay_io::Table;
use assay_model::TableReport;
use serde::{Deserialize, Serialize};

use crate::MASK;

/// The columns that follow a row's own. Users keep these files, so none may go or change its meaning.
pub const CHECKS: &str = "_assay_checks";
pub const FILE: &str = "_assay_file";
pub const ROW: &str = "_assay_row";
pub const LOAD: &str = "_assay_load";
const RUN: &str = "_assay_run";

/// Whether a column is a row's own, and not one that a quarantine added.
pub fn is_data(column: &str) -> bool {
    ![CHECKS, FILE, ROW, LOAD, RUN].iter().any(|added| column.trim().eq_ignore_ascii_case(added))
}

/// What a quarantine adds to a table's rows, and what it hides of them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Provenance {
    /// From [`check_names`].
    pub checks: Vec<String>,
    /// For each of the rows' own columns.
    pub is_masked: Vec<bool>,
    /// Each file's path, and its id as a load.
    pub files: Vec<(String, String)>,
    pub run_id: String,
}

impl Provenance {
    /// The columns that are added.
    pub fn fields() -> [Field; 5] {
        [CHECKS, FILE, ROW, LOAD, RUN]
            .map(|name| Field::new(name, if name == ROW { DataType::Int64 } else { DataType::Utf8 }, true))
    }

    /// Masks the `columns` of a batch's `rejected` rows, and adds ours.
    pub fn complete(
        &self,
        table: &Table,
        (part, batch): (usize, usize),
        rejected: &BooleanBuffer,
        failures: &[(usize, BooleanBuffer)],
        mut columns: Vec<ArrayRef>,
    ) -> Vec<ArrayRef> {
        for (column, _) in columns.iter_mut().zip(&self.is_masked).filter(|(_, is_masked)| **is_masked) {
            *column = masked(column);
        }
        let (path, load) = &self.files[table.parts()[part].file];
        let [path, load, run] = [path, load, &self.run_id].map(|text| repeated(text, rejected));
        let (checks, rows) = (broken_checks(&self.checks, failures, rejected), places(table, part, batch, rejected));
        columns.extend([checks, path, rows, load, run]);
        columns
    }
}

/// One text for each of `rows`.
pub fn repeated(text: &str, rows: &BooleanBuffer) -> ArrayRef {
    Arc::new(StringArray::from_iter_values(std::iter::repeat_n(text, rows.count_set_bits())))
}

/// The places of some of a batch's rows in their file, from 1.
pub fn places(table: &Table, part: usize, batch: usize, rows: &BooleanBuffer) -> ArrayRef {
    let first = table.parts()[part].first_row_of(batch) as usize;
    Arc::new(Int64Array::from_iter_values(rows.set_indices().map(|row| (first + row) as i64)))
}

/// Each check's name, as JSON.
pub fn check_names(table: &TableReport) -> Vec<String> {
    table.checks.iter().map(|check| serde_json::Value::from(check.name.as_str()).to_string()).collect()
}

/// For each rejected row, a JSON array of the `checks` that it fails.
pub fn broken_checks(checks: &[String], failures: &[(usize, BooleanBuffer)], rejected: &BooleanBuffer) -> ArrayRef {
    let (mut column, mut names) = (StringBuilder::new(), String::new());
    for row in rejected.set_indices() {
        names.clear();
        for (check, _) in failures.iter().filter(|(_, failed)| failed.value(row)) {
            names.push(if names.is_empty() { '[' } else { ',' });
            names.push_str(&checks[*check]);
        }
        names.push_str(if names.is_empty() { "[]" } else { "]" });
        column.append_value(&names);
    }
    Arc::new(column.finish())
}

/// The mask in the place of each value.
pub fn masked(column: &ArrayRef) -> ArrayRef {
    let nulls = column.logical_nulls();
    let masks = (0..column.len()).map(|row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)).then_some(MASK));
    Arc::new(masks.collect::<StringArray>())
}
