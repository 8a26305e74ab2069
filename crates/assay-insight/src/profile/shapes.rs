use assay_model::ColumnType;
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a table's columns hold. It covers every row of the source, whatever the table's filter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Profile {
    /// The table.
    pub table: String,
    /// When it was read.
    pub taken_at: DateTime<Utc>,
    /// Its rows.
    pub rows: u64,
    /// In the source's order.
    pub columns: Vec<ColumnProfile>,
    /// Settings that the data seems to call for.
    pub hints: Vec<String>,
}

/// What one column holds. Values are given as text, so that they stay exact.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ColumnProfile {
    /// The column.
    pub name: String,
    /// None for a list, binary or a time of day.
    #[serde(rename = "type")]
    pub column_type: Option<ColumnType>,
    /// A sensitive column has counts alone: no range, quantiles, histogram, values or patterns.
    pub sensitive: bool,
    /// Rows in which no value arrived.
    pub missing: u64,
    /// Rows whose value is not of the declared type.
    pub invalid: u64,
    /// The share of rows in which a value arrived, from 0 to 1. None if there are no rows.
    pub completeness: Option<f64>,
    /// How many different values it has.
    pub distinct: u64,
    /// Whether `distinct`, `quantiles`, `histogram`, `commonest` and `patterns` are estimates. All else is exact.
    pub estimated: bool,
    /// The smallest number, date or time. NaN and infinities are left out, here and in the quantiles and histogram.
    pub min: Option<String>,
    /// The largest number, date or time.
    pub max: Option<String>,
    /// The fewest characters in a text.
    pub min_length: Option<u64>,
    /// The most characters in a text.
    pub max_length: Option<u64>,
    /// Of numbers, dates and times.
    pub quantiles: Vec<Quantile>,
    /// Of numbers, dates and times: bins of equal width, from `min` to `max`.
    pub histogram: Vec<HistogramBin>,
    /// Values that repeat, commonest first.
    pub commonest: Vec<ValueCount>,
    /// The shapes of texts, commonest first: `A` is a capital, `9` a digit, and `a+` a run of other letters.
    pub patterns: Vec<ValueCount>,
}

/// The smallest value that a share of the values don't exceed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Quantile {
    /// From 0 to 1: 0.5 is the median.
    pub share: f64,
    /// The value.
    pub value: String,
}

/// The rows whose value lies from one bound up to the next bin's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HistogramBin {
    /// The smallest value that belongs to it.
    pub from: String,
    /// How many rows it has.
    pub rows: u64,
}

/// A value or a pattern, and the rows that have it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ValueCount {
    /// Cut short with `…` if it is long.
    pub value: String,
    /// How many rows have it.
    pub rows: u64,
}

impl Profile {
    /// Masks the columns that have been marked `sensitive` since it was taken.
    pub fn mask(&mut self, sensitive: &[String]) {
        for column in self.columns.iter_mut().filter(|column| !column.sensitive) {
            if sensitive.iter().any(|marked| assay_sql::covers(marked, &column.name)) {
                column.mask();
                self.hints.clear();
            }
        }
    }
}

impl ColumnProfile {
    /// Marks it sensitive, and forgets all that tells of its values.
    pub fn mask(&mut self) {
        self.sensitive = true;
        (self.min, self.max, self.min_length, self.max_length) = Default::default();
        (self.quantiles, self.histogram, self.commonest, self.patterns) = Default::default();
    }
}
