//! Hiding more of recorded violations than was hidden when they were recorded.

use std::collections::BTreeSet;
use std::sync::Arc;

use arrow::array::{AsArray, RecordBatch, StringArray};
use assay_engine::MASK;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::damaged;
use crate::Error;

/// What one reader may not see of one table's violations. By default, nothing is hidden.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Veil {
    /// Their values are masked. Letter case and outer spaces don't count.
    pub columns: Vec<String>,
    /// Their `detail` is left out.
    pub checks: BTreeSet<String>,
}

impl Veil {
    /// Whether this column's values are masked.
    pub fn masks(&self, column: &str) -> bool {
        self.columns.iter().any(|masked| assay_sql::covers(masked, column))
    }

    /// Masks a row's cells. A NULL stays one, as it does when a run masks.
    pub fn mask<'a>(&self, cells: impl IntoIterator<Item = (&'a String, &'a mut Option<String>)>) {
        for (_, value) in cells.into_iter().filter(|(column, value)| value.is_some() && self.masks(column)) {
            *value = Some(MASK.into());
        }
    }

    pub(super) fn cover(&self, records: &RecordBatch) -> Result<RecordBatch, Error> {
        let text = |name: &str| records[name].as_string::<i32>().iter();
        let mut columns = records.columns().to_vec();
        for (column, field) in columns.iter_mut().zip(records.schema_ref().fields()) {
            let covered: StringArray = match field.name().as_str() {
                name @ ("key" | "values") if !self.columns.is_empty() => text(name)
                    .map(|json| json.map(|json| self.mask_json(json)).transpose())
                    .collect::<Result<_, _>>()?,
                "detail" if !self.checks.is_empty() => {
                    let is_shown = |check: Option<&str>| check.is_some_and(|check| !self.checks.contains(check));
                    text("detail")
                        .zip(text("check"))
                        .map(|(detail, check)| detail.filter(|_| is_shown(check)))
                        .collect()
                }
                _ => continue,
            };
            *column = Arc::new(covered);
        }
        RecordBatch::try_new(records.schema(), columns).map_err(damaged)
    }

    fn mask_json(&self, json: &str) -> Result<String, Error> {
        // The parser's own message may quote a value.
        let mut cells: IndexMap<String, Option<String>> =
            serde_json::from_str(json).map_err(|_| damaged("a row's values are not a JSON object"))?;
        self.mask(&mut cells);
        serde_json::to_string(&cells).map_err(damaged)
    }
}
