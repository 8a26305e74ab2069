//! Records as lines of JSON or CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};

use crate::convert::to_text;

const JSON_COLUMNS: [&str; 2] = ["key", "values"];

pub(super) fn csv_lines(records: &RecordBatch, out: &mut impl Write) -> io::Result<()> {
    let (columns, mut out) = (texts(records), csv::WriterBuilder::new().buffer_capacity(1 << 18).from_writer(out));
    for row in 0..records.num_rows() {
        for column in &columns {
            out.write_field(kept_as_text(cell(column, row).unwrap_or_default()).as_bytes())?;
        }
        out.write_record(None::<&[u8]>)?;
    }
    out.flush()
}

/// Writes each record as a JSON object on a line of its own.
pub fn json_lines(records: &RecordBatch, out: &mut impl Write) -> io::Result<()> {
    let fields = records.schema_ref().fields().iter().enumerate().map(|(place, field)| {
        let lead = format!("{}\"{}\":", if place == 0 { '{' } else { ',' }, field.name());
        (lead, field.data_type().is_integer() || JSON_COLUMNS.contains(&field.name().as_str()))
    });
    let columns: Vec<_> = fields.zip(texts(records)).collect();
    for row in 0..records.num_rows() {
        for ((lead, is_json), column) in &columns {
            out.write_all(lead.as_bytes())?;
            match cell(column, row) {
                Some(json) if *is_json => out.write_all(json.as_bytes())?,
                text => serde_json::to_writer(&mut *out, &text)?,
            }
        }
        out.write_all(b"}\n")?;
    }
    Ok(())
}

fn texts(records: &RecordBatch) -> Vec<ArrayRef> {
    records.columns().iter().map(to_text).collect()
}

fn cell(column: &ArrayRef, row: usize) -> Option<&str> {
    let column = column.as_string_view();
    column.is_valid(row).then(|| column.value(row))
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn kept_as_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}
