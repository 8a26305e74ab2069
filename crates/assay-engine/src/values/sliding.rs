//! Sums, means and deviations of floats over a moving window.
//!
//! DataFusion subtracts the value that leaves a window, so one huge value or NaN spoils every window after it.
//! Here each window is the end of one block of rows merged with the start of the next, and nothing is subtracted.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Float64Array};
use arrow::datatypes::{DataType, Float64Type};
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::{PartitionEvaluator, Volatility, WindowUDF, create_udwf};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Statistic {
    Sum,
    Mean,
    /// The sample's.
    Deviation,
    Variance,
    PopulationDeviation,
    PopulationVariance,
}

/// The statistic over each row and the `rows` − 1 before it. Without `rows`, it is over the call's frame.
pub(crate) fn sliding(statistic: Statistic, rows: Option<usize>) -> Arc<WindowUDF> {
    let evaluator =
        move || Ok(Box::new(Sliding { statistic, rows, window: Window::default() }) as Box<dyn PartitionEvaluator>);
    let name = format!("sliding_{statistic:?}_{rows:?}");
    Arc::new(create_udwf(
        &name,
        DataType::Float64,
        DataType::Float64.into(),
        Volatility::Immutable,
        Arc::new(evaluator),
    ))
}

#[derive(Debug, Clone, Copy, Default)]
struct Summary {
    count: f64,
    sum: f64,
    squared_distances: f64,
}

impl Summary {
    fn of(value: Option<f64>) -> Self {
        value.map_or_else(Self::default, |sum| Self { count: 1.0, sum, squared_distances: 0.0 })
    }

    fn merge(self, other: Self) -> Self {
        if self.count == 0.0 || other.count == 0.0 {
            return if self.count == 0.0 { other } else { self };
        }
        let count = self.count + other.count;
        let gap = self.sum / self.count - other.sum / other.count;
        let between = gap * gap * self.count * other.count / count;
        Self {
            count,
            sum: self.sum + other.sum,
            squared_distances: self.squared_distances + other.squared_distances + between,
        }
    }

    fn get(self, statistic: Statistic) -> Option<f64> {
        match statistic {
            Statistic::Sum => (self.count > 0.0).then_some(self.sum),
            Statistic::Mean => (self.count > 0.0).then(|| self.sum / self.count),
            Statistic::Variance => (self.count > 1.0).then(|| self.squared_distances / (self.count - 1.0)),
            Statistic::PopulationVariance => (self.count > 0.0).then(|| self.squared_distances / self.count),
            Statistic::Deviation => self.get(Statistic::Variance).map(f64::sqrt),
            Statistic::PopulationDeviation => self.get(Statistic::PopulationVariance).map(f64::sqrt),
        }
    }
}

#[derive(Debug, Default)]
struct Window {
    rows: Range<usize>,
    /// For each row of the earlier block, last first: from it to that block's end.
    earlier: Vec<Summary>,
    /// The rows after that block.
    later: Summary,
}

impl Window {
    fn move_to(&mut self, values: &Float64Array, rows: Range<usize>) -> Summary {
        let value = |row| Summary::of(values.is_valid(row).then(|| values.value(row)));
        let leaving = rows.start.checked_sub(self.rows.start).filter(|_| rows.end >= self.rows.end);
        match leaving.and_then(|leaving| self.earlier.len().checked_sub(leaving)) {
            Some(staying) => {
                self.earlier.truncate(staying);
                self.later = (self.rows.end..rows.end).fold(self.later, |later, row| later.merge(value(row)));
            }
            None => {
                self.earlier.clear();
                self.later = Summary::default();
                for row in rows.clone().rev() {
                    self.earlier.push(value(row).merge(self.earlier.last().copied().unwrap_or_default()));
                }
            }
        }
        self.rows = rows;
        self.earlier.last().copied().unwrap_or_default().merge(self.later)
    }
}

#[derive(Debug)]
struct Sliding {
    statistic: Statistic,
    rows: Option<usize>,
    window: Window,
}

impl PartitionEvaluator for Sliding {
    fn uses_window_frame(&self) -> bool {
        self.rows.is_none()
    }

    fn evaluate(&mut self, arguments: &[ArrayRef], frame: &Range<usize>) -> Result<ScalarValue> {
        let (values, rows) = (arguments[0].as_primitive::<Float64Type>(), frame.start.min(frame.end)..frame.end);
        Ok(self.window.move_to(values, rows).get(self.statistic).into())
    }

    fn evaluate_all(&mut self, arguments: &[ArrayRef], count: usize) -> Result<ArrayRef> {
        let (values, rows) = (arguments[0].as_primitive::<Float64Type>(), self.rows.unwrap_or(usize::MAX).max(1));
        let figure = |end: usize| self.window.move_to(values, end.saturating_sub(rows)..end).get(self.statistic);
        Ok(Arc::new((1..=count).map(figure).collect::<Float64Array>()))
    }
}
