//! The least and greatest values, lengths and ages, which only analyzers ask for.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Int64Array};
use arrow::datatypes::DataType;
use assay_dqdl::{Extreme, Quantity};
use assay_model::Function;
use datafusion::logical_expr::cast;

use super::gauge::Gauge;
use super::scope::{Scope, ScopedRows};
use super::statistics::of_numbers;
use crate::bind::Binder;
use crate::error::Result;
use crate::rules::measured::Measured;
use crate::values::Term;
use crate::values::figures::{Aggregator, Reading};
use crate::values::kernel::Kernel;

const MICROSECONDS: f64 = 1e6;

pub(super) fn bind(name: &str, quantity: Quantity, end: Extreme, scope: &Scope, binder: &mut Binder) -> Result<Gauge> {
    let column = binder.column(name)?;
    // The oldest row has the earliest time.
    let function = if (end == Extreme::Least) != (quantity == Quantity::Age) { Function::Min } else { Function::Max };
    let as_instants = quantity == Quantity::Age || (quantity == Quantity::Value && column.value().kind().is_instant());
    let values = (quantity != Quantity::Length).then(|| Measured::new(&column, function, as_instants)).transpose()?;
    let value = match &values {
        None => Term::new(Length.call(vec![column.original().expr], DataType::Int64), DataType::Int64),
        Some(instants) if as_instants => Term::new(cast(instants.value.expr.clone(), DataType::Int64), DataType::Int64),
        Some(numbers) => numbers.value.clone(),
    };
    let now = binder.context().options.now.timestamp_micros() as f64;
    let finish = move |readings: &[Reading]| {
        readings[0].float().map(|extreme| match quantity {
            Quantity::Age => (now - extreme) / MICROSECONDS,
            _ if as_instants => extreme / MICROSECONDS,
            _ => extreme,
        })
    };
    let figures = |rows: &mut ScopedRows| Ok(vec![rows.figure(function, &value)?]);
    let columns = Vec::from_iter(values.as_ref().map(|values| (&column, values)));
    Ok(of_numbers(String::new(), &columns, scope, binder, figures, finish)?.secret_if(column.info.sensitive))
}

/// The count of characters; 0 for NULL.
#[derive(Debug)]
struct Length;

impl Kernel for Length {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let lengths =
            arguments[0].as_string_view().iter().map(|text| text.map_or(0, |text| text.chars().count() as i64));
        Ok(Arc::new(Int64Array::from_iter_values(lengths)))
    }
}
