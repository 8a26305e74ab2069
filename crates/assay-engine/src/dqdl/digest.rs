//! Aggregates that boil each batch of floats down to a few, and leave the rest of the arithmetic to the conclusion.
//!
//! So several statistics share one aggregate, and no result depends on which thread finished first.

use std::sync::{Arc, LazyLock};

use arrow::array::{Array, ArrayRef, AsArray, Float64Array};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{DataType, Float64Type};
use datafusion::common::ScalarValue;
use datafusion::common::utils::SingleRowListArrayBuilder;
use datafusion::error::Result;
use datafusion::logical_expr::{Accumulator, AggregateUDF, Volatility, create_udaf};

use super::moments::{Comoments, Moments, sum_with_error};
use crate::values::figures::Reading;

/// What is kept of each batch's rows that have no NULL.
#[derive(Debug, Clone, Copy)]
pub(super) enum Digest {
    /// The values themselves.
    Values,
    /// Floats with the same sum.
    Sum,
    Moments,
    /// Of two columns.
    Comoments,
}

impl Digest {
    /// Always the same one, because functions compare by address.
    pub fn function(self) -> Arc<AggregateUDF> {
        static FUNCTIONS: LazyLock<[Arc<AggregateUDF>; 4]> =
            LazyLock::new(|| [Digest::Values, Digest::Sum, Digest::Moments, Digest::Comoments].map(Digest::declare));
        FUNCTIONS[self as usize].clone()
    }

    fn declare(self) -> Arc<AggregateUDF> {
        let inputs = vec![DataType::Float64; if matches!(self, Self::Comoments) { 2 } else { 1 }];
        let list = DataType::new_large_list(DataType::Float64, true);
        Arc::new(create_udaf(
            &format!("{self:?}").to_lowercase(),
            inputs,
            Arc::new(list.clone()),
            Volatility::Immutable,
            Arc::new(move |_| Ok(Box::new(Digester { digest: self, kept: Vec::new() }))),
            Arc::new(vec![list]),
        ))
    }
}

/// All that a digest kept, in no particular order of batches.
pub(super) fn kept(reading: &Reading) -> Vec<f64> {
    floats(&reading.0)
}

fn floats(lists: &ArrayRef) -> Vec<f64> {
    let mut floats = Vec::new();
    for list in lists.as_list::<i64>().iter().flatten() {
        floats.extend_from_slice(list.as_primitive::<Float64Type>().values());
    }
    floats
}

#[derive(Debug)]
struct Digester {
    digest: Digest,
    kept: Vec<f64>,
}

impl Accumulator for Digester {
    fn update_batch(&mut self, columns: &[ArrayRef]) -> Result<()> {
        let complete = columns.iter().fold(None, |rows, column| NullBuffer::union(rows.as_ref(), column.nulls()));
        let present = |column: &ArrayRef| {
            let values = column.as_primitive::<Float64Type>().values();
            complete
                .as_ref()
                .map_or_else(|| values.clone(), |rows| rows.valid_indices().map(|row| values[row]).collect())
        };
        let values = present(&columns[0]);
        match self.digest {
            _ if values.is_empty() => {}
            Digest::Values => self.kept.extend_from_slice(&values),
            Digest::Sum => self.kept.extend(sum_with_error(values.iter().copied())),
            Digest::Moments => self.kept.extend(Moments::of_batch(&values)),
            Digest::Comoments => self.kept.extend(Comoments::of_batch(&values, &present(&columns[1]))),
        }
        Ok(())
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        self.kept.append(&mut floats(&states[0]));
        Ok(())
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let kept = Float64Array::from(std::mem::take(&mut self.kept));
        Ok(SingleRowListArrayBuilder::new(Arc::new(kept)).build_large_list_scalar())
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![self.evaluate()?])
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.kept.capacity() * size_of::<f64>()
    }
}
