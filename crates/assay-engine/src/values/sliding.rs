//! Sums, means and deviations of floats over a moving window.
//!
//! DataFusion subtracts the value that leaves a window, so one huge value or NaN spoils every window after it.
//! Here each window is the end of one block of rows merged with the start of the next, and nothing is subtracted.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Float64Array};
use arrow::datatypes::{DataType, Float64Type};
use datafusion::error::Result;
use datafusion::logical_expr::{PartitionEvaluator, Volatility, WindowUDF, create_udwf};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Statistic {
    Sum,
    Mean,
    /// The sample's.
    Deviation,
}

/// The statistic over each row and the `rows` − 1 before it.
pub(crate) fn sliding(statistic: Statistic, rows: usize) -> Arc<WindowUDF> {
    let evaluator = move || Ok(Box::new(Sliding { statistic, rows }) as Box<dyn PartitionEvaluator>);
    let name = format!("sliding_{statistic:?}_{rows}");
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
            Statistic::Deviation => (self.count > 1.0).then(|| (self.squared_distances / (self.count - 1.0)).sqrt()),
        }
    }
}

#[derive(Debug)]
struct Sliding {
    statistic: Statistic,
    rows: usize,
}

impl PartitionEvaluator for Sliding {
    fn evaluate_all(&mut self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let values: Vec<_> = arguments[0].as_primitive::<Float64Type>().iter().map(Summary::of).collect();
        let mut figures = Vec::with_capacity(rows);
        let mut earlier_ends: Vec<Summary> = Vec::new();
        for block in values.chunks(self.rows.max(1)) {
            let mut start = Summary::default();
            for (place, value) in block.iter().enumerate() {
                start = start.merge(*value);
                let earlier = earlier_ends.get(place + 1).copied().unwrap_or_default();
                figures.push(earlier.merge(start).get(self.statistic));
            }
            earlier_ends = block.to_vec();
            for place in (1..block.len()).rev() {
                earlier_ends[place - 1] = earlier_ends[place - 1].merge(earlier_ends[place]);
            }
        }
        Ok(Arc::new(Float64Array::from(figures)))
    }
}
