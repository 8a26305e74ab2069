//! Fitting rows to a table whose columns have their types already.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, RecordBatch, make_array};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use assay_sql::find_column;

use crate::convert::widen;
use crate::error::{listed, quoted};
use crate::write::WriteError;
use crate::write::exact::cast_exactly;

/// The key of a field's metadata that names the type to give it in a new PostgreSQL table.
pub(in crate::write) const POSTGRES_TYPE: &str = "postgres_type";

/// The table's columns that the rows fill, and which of the rows' columns fills each.
pub(in crate::write) struct Shape {
    pub(super) schema: SchemaRef,
    places: Vec<usize>,
}

impl Shape {
    /// Every column of `rows` must be among the table's.
    pub(super) fn new(rows: &Schema, table: &Schema) -> Result<Self, WriteError> {
        let names: Vec<_> = table.fields().iter().map(|field| field.name().clone()).collect();
        let (mut places, mut extra) = (vec![None; names.len()], Vec::new());
        for (place, field) in rows.fields().iter().enumerate() {
            match find_column(&names, field.name()) {
                Ok(column) if places[column].is_none() => places[column] = Some(place),
                _ => extra.push(field.name()),
            }
        }
        if !extra.is_empty() {
            return Err(WriteError::new(format!("the new rows have columns that it lacks: {}", listed(extra))));
        }
        let filled = table.fields().iter().zip(places).filter_map(|(field, place)| Some((field.clone(), place?)));
        let (fields, places): (Vec<_>, _) = filled.unzip();
        Ok(Self { schema: Arc::new(Schema::new(fields)), places })
    }

    /// Fails if any value would be rounded on its way in.
    pub fn fit(&self, columns: &[ArrayRef]) -> Result<RecordBatch, WriteError> {
        let fitted = self.schema.fields().iter().zip(&self.places).map(|(field, &place)| fit(&columns[place], field));
        Ok(RecordBatch::try_new(self.schema.clone(), fitted.collect::<Result<_, _>>()?)?)
    }
}

fn fit(array: &ArrayRef, field: &Field) -> Result<ArrayRef, WriteError> {
    if !field.is_nullable() && array.logical_null_count() > 0 {
        return Err(WriteError::new(format!("column {} takes no NULL there", quoted(field.name()))));
    }
    // Every moment is in UTC, and Arrow's casts would shift one that gains a zone.
    let unzoned = |data_type: &DataType| match data_type {
        DataType::Timestamp(unit, _) => DataType::Timestamp(*unit, None),
        other => other.clone(),
    };
    let array = retyped(&widen(array), unzoned)?;
    let plain = field.clone().with_data_type(unzoned(field.data_type()));
    let fitted = cast(&cast_exactly(&array, &plain)?, plain.data_type())?;
    retyped(&fitted, |_| field.data_type().clone())
}

fn retyped(array: &ArrayRef, change: impl Fn(&DataType) -> DataType) -> Result<ArrayRef, WriteError> {
    Ok(match array.data_type() {
        own @ DataType::Timestamp(..) => make_array(array.to_data().into_builder().data_type(change(own)).build()?),
        _ => array.clone(),
    })
}
