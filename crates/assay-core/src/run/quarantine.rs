//! Rejected rows as they arrived, each with the checks that it broke and where it came from.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, Int64Array, StringArray, StringBuilder};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::{DataType, Field};
use assay_engine::MASK;
use assay_engine::cluster::Selection;
use assay_io::ColumnInfo;
use assay_io::write::{Batch, Columns, Locked, Placement, Readers, WriteError, Writer, text_digest};
use assay_model::{PublishMode, Report, TableReport};

use super::stage::Load;
use crate::loads;

/// The columns that follow a row's own. Users keep these files, so none may go or change its meaning.
pub(crate) const CHECKS: &str = "_assay_checks";
pub(crate) const FILE: &str = "_assay_file";
pub(crate) const ROW: &str = "_assay_row";
pub(crate) const LOAD: &str = "_assay_load";
const RUN: &str = "_assay_run";

/// Whether a column is a row's own, and not one that a quarantine added.
pub(crate) fn is_data(column: &str) -> bool {
    ![CHECKS, FILE, ROW, LOAD, RUN].iter().any(|added| column.trim().eq_ignore_ascii_case(added))
}

pub(super) struct Rejected<'a, 'l> {
    load: &'a Load<'a>,
    run_id: &'a str,
    locked: &'l Locked,
    columns: Columns,
    /// For each of `columns`.
    is_masked: Vec<bool>,
    readers: Readers,
    /// Each check's name, as JSON.
    checks: Vec<String>,
    has_rejected: Vec<bool>,
}

impl<'a, 'l> Rejected<'a, 'l> {
    pub(super) fn new(load: &'a Load<'a>, report: &'a Report, locked: &'l Locked) -> Self {
        let data = load.rows.table();
        let masks = load.table.quarantine.as_ref().is_some_and(|quarantine| quarantine.mask_sensitive);
        let columns =
            Columns::as_arrived(data, locked.destination(), |info: &ColumnInfo| masks && info.sensitive).only(is_data);
        let sensitive =
            || columns.sources().iter().map(|&source| data.column(source).is_some_and(|info| info.sensitive));
        let mut has_rejected = vec![false; data.parts().len()];
        for place in loads::batches(data) {
            has_rejected[place.part] |= load.rows.fate(place.part, place.batch).rejected.count_set_bits() > 0;
        }
        Self {
            load,
            run_id: &report.run_id,
            locked,
            is_masked: sensitive().map(|is_sensitive| masks && is_sensitive).collect(),
            readers: if !masks && sensitive().any(|it| it) { Readers::Owner } else { Readers::Usual },
            columns,
            checks: check_names(&report.tables[load.place]),
            has_rejected,
        }
    }

    /// A file is replaced. A folder has a file for each reading, which only the same reading replaces.
    /// So has a database's table in effect, where published rows are appended. `None` if there is nothing to write.
    pub(super) fn start(&self) -> Result<Option<Writer<'l>>, WriteError> {
        let name = format!("load-{}", &text_digest(&self.load.ids.join(" "))[..16]);
        let destination = self.locked.destination();
        let is_stale = || destination.path().join(format!("{name}.parquet")).exists();
        if destination.is_folder() && !self.has_rejected.contains(&true) && !is_stale() {
            return Ok(None);
        }
        let added = [CHECKS, FILE, ROW, LOAD, RUN]
            .map(|name| Field::new(name, if name == ROW { DataType::Int64 } else { DataType::Utf8 }, true));
        let appends = self.load.table.publish.as_ref().is_some_and(|publish| publish.mode == PublishMode::Append);
        let placement = match destination.is_database() && appends {
            true => Placement::ReplaceMatching { column: LOAD, values: self.load.ids },
            false => Placement::ReplacePart(&name),
        };
        self.locked.stage(self.columns.schema(added), placement, self.readers).map(Some)
    }

    pub(super) fn wants(&self, part: usize) -> bool {
        self.has_rejected[part]
    }

    pub(super) fn pick(&self, batch: Batch) -> Result<Option<Vec<ArrayRef>>, WriteError> {
        let rejected = self.load.rows.fate(batch.part, batch.index).rejected;
        let taken = (rejected.count_set_bits() > 0).then(|| self.columns.take(batch.cells, &rejected)).transpose()?;
        Ok(taken.map(|columns| self.complete(batch.part, batch.index, columns)))
    }

    pub(super) fn fill_from_workers(&self, writer: &mut Writer) -> Result<(), WriteError> {
        let wanted = Selection {
            columns: &self.columns,
            rows: &|part, batch| self.load.rows.fate(part, batch).rejected,
            complete: Some(&|part, batch, columns| self.complete(part, batch, columns)),
        };
        self.load.rows.fill_from_workers(&wanted, writer)
    }

    /// Masks the `columns` of a batch's rejected rows, and adds ours.
    fn complete(&self, part: usize, index: usize, mut columns: Vec<ArrayRef>) -> Vec<ArrayRef> {
        let (batch, rejected) =
            (loads::Place::of(self.load.rows.table(), part, index), self.load.rows.fate(part, index).rejected);
        let count = rejected.count_set_bits();
        for (column, _) in columns.iter_mut().zip(&self.is_masked).filter(|(_, is_masked)| **is_masked) {
            *column = masked(column);
        }
        let repeated =
            |text: &str| Arc::new(StringArray::from_iter_values(std::iter::repeat_n(text, count))) as ArrayRef;
        let rows = rejected.set_indices().map(|row| (batch.first_row + row as u64) as i64);
        columns.extend([
            broken_checks(&self.checks, &self.load.rows.failures(part, index), &rejected),
            repeated(&self.load.rows.table().files()[batch.file].path),
            Arc::new(Int64Array::from_iter_values(rows)),
            repeated(&self.load.ids[batch.file]),
            repeated(self.run_id),
        ]);
        columns
    }
}

/// Each check's name, as JSON.
pub(crate) fn check_names(table: &TableReport) -> Vec<String> {
    table.checks.iter().map(|check| serde_json::Value::from(check.name.as_str()).to_string()).collect()
}

/// For each rejected row, a JSON array of the `checks` that it fails.
pub(crate) fn broken_checks(
    checks: &[String],
    failures: &[(usize, BooleanBuffer)],
    rejected: &BooleanBuffer,
) -> ArrayRef {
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
pub(crate) fn masked(column: &ArrayRef) -> ArrayRef {
    let nulls = column.logical_nulls();
    let masks = (0..column.len()).map(|row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)).then_some(MASK));
    Arc::new(masks.collect::<StringArray>())
}
