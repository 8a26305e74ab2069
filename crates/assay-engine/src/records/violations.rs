//! One record for each row and check that failed: the form of `--violations`, of stored evidence, and of exports.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayBuilder, ArrayRef, Int64Builder, RecordBatch, StringBuilder, StringViewArray, TimestampMicrosecondArray,
};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef, TimeUnit};
use assay_io::BATCH_ROWS;
use assay_model::{Report, TableReport};
use serde::{Deserialize, Serialize, Serializer};

use crate::Violations;

/// A batch of records is handed on once their values take this much.
const MAX_BATCH_BYTES: usize = 16 << 20;

/// The columns of a record. Stored evidence has them, so none may go or change its meaning.
/// `key` and `values` hold JSON objects.
pub fn schema() -> SchemaRef {
    let text = |name, nullable| Field::new(name, DataType::Utf8, nullable);
    Arc::new(Schema::new(vec![
        text("run_id", false),
        text("table", false),
        text("check", false),
        text("rule", false),
        text("rule_version", false),
        text("file", true),
        Field::new("row", DataType::Int64, true),
        text("key", true),
        text("values", true),
        text("detail", true),
        Field::new("detected_at", time_type(), false),
    ]))
}

pub fn time_type() -> DataType {
    DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()))
}

/// What a table's records say besides their rows.
#[derive(Clone, Serialize, Deserialize)]
pub struct Labels {
    run_id: String,
    table: String,
    /// Each check's name, rule and version.
    checks: Vec<[String; 3]>,
    files: Vec<String>,
    detected_at: i64,
}

impl Labels {
    pub fn of(report: &Report, table: &TableReport) -> Self {
        Self {
            run_id: report.run_id.clone(),
            table: table.name.clone(),
            checks: table.checks.iter().map(|it| [&it.name, &it.rule, &it.rule_version].map(String::clone)).collect(),
            files: table.sources.iter().map(|file| file.path.clone()).collect(),
            detected_at: report.started_at.timestamp_micros(),
        }
    }
}

/// Gathers records, which are found a few at a time, into batches.
pub struct Records<'a> {
    labels: &'a Labels,
    /// `run_id` to `file`, which are the same for all of one [`Violations`].
    shared: [StringBuilder; 6],
    row: Int64Builder,
    key: StringBuilder,
    values: StringBuilder,
    detail: StringBuilder,
    json: Vec<u8>,
}

impl<'a> Records<'a> {
    pub fn new(labels: &'a Labels) -> Self {
        let (row, key, values, detail) = Default::default();
        Self { labels, shared: Default::default(), row, key, values, detail, json: Vec::new() }
    }

    /// Returns how many records that made.
    pub fn add(&mut self, found: &Violations) -> u64 {
        let Labels { run_id, table, checks, files, .. } = self.labels;
        let ([check, rule, version], file) = (&checks[found.check], found.file.map(|file| &files[file]));
        // A whole-table verdict is one record without a row.
        let count = found.rows.len().max(usize::from(file.is_none()));
        let shared = [run_id, table, check, rule, version].map(Some);
        for (column, text) in self.shared.iter_mut().zip(shared.into_iter().chain([file])) {
            (0..count).for_each(|_| column.append_option(text));
        }
        for index in 0..count {
            let is_there = |array: &dyn Array| index < array.len() && array.is_valid(index);
            self.row.append_option(is_there(&found.rows).then(|| found.rows.value(index) as i64));
            self.key.append_option(object(&mut self.json, &found.key, index));
            self.values.append_option(object(&mut self.json, &found.values, index));
            self.detail.append_option(found.detail.as_ref().filter(|it| is_there(it)).map(|it| it.value(index)));
        }
        count as u64
    }

    pub fn is_full(&self) -> bool {
        self.row.len() >= BATCH_ROWS
            || self.key.values_slice().len() + self.values.values_slice().len() >= MAX_BATCH_BYTES
    }

    /// The records so far, if there are any.
    pub fn take(&mut self) -> Option<RecordBatch> {
        if self.row.is_empty() {
            return None;
        }
        let times = TimestampMicrosecondArray::from_value(self.labels.detected_at, self.row.len());
        let mut columns: Vec<ArrayRef> = self.shared.iter_mut().map(ArrayBuilder::finish).collect();
        columns.push(Arc::new(self.row.finish()));
        columns.extend([&mut self.key, &mut self.values, &mut self.detail].map(ArrayBuilder::finish));
        columns.push(Arc::new(times.with_data_type(time_type())));
        Some(RecordBatch::try_new(schema(), columns).expect("the columns are built in the schema's order"))
    }
}

/// One row of `columns` as a JSON object; `None` if there is no column.
fn object<'a>(json: &'a mut Vec<u8>, columns: &[(String, StringViewArray)], row: usize) -> Option<&'a str> {
    if columns.first()?.1.len() <= row {
        return None;
    }
    json.clear();
    let entries = columns.iter().map(|(name, values)| (name, values.is_valid(row).then(|| values.value(row))));
    serde_json::Serializer::new(&mut *json).collect_map(entries).ok()?;
    str::from_utf8(json).ok()
}
