//! The columns that a destination gets: their names, their types, and how cells take those types.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BooleanArray};
use arrow::buffer::BooleanBuffer;
use arrow::compute::FilterBuilder;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use rayon::prelude::*;

use super::exact::{cast_exactly, is_text};
use super::tables::POSTGRES_TYPE;
use super::{Destination, WriteError};
use crate::convert::{MAX_DIGITS, normal_type, widen};
use crate::error::listed;
use crate::unify::unify;
use crate::{Batches, Cells, ColumnInfo, Table};

/// How a table's columns become a destination's.
#[derive(Clone, Debug)]
pub struct Columns {
    fields: Vec<Field>,
    /// For each field, the table's column.
    sources: Vec<usize>,
}

impl Columns {
    /// The columns of accepted rows: typed, unless the destination is text. With `published`, they take its order,
    /// and its types wherever those can hold theirs.
    pub fn accepted(
        table: &Table,
        destination: &Destination,
        published: Option<&SchemaRef>,
    ) -> Result<Self, WriteError> {
        let own = Self::new(table, |_, own| if destination.is_text() { DataType::Utf8 } else { own });
        // A table's types never change, and its writer holds the rows to them.
        if destination.table().is_some() {
            return Ok(own.for_table(table, destination));
        }
        published.map_or(Ok(own.clone()), |published| {
            own.fit(table, published).map_err(|error| error.at(destination.name()))
        })
    }

    /// The columns as they arrived: text, except where a typed file's own type is kept and the destination has types.
    /// Those that `is_masked` are text.
    pub fn as_arrived(table: &Table, destination: &Destination, is_masked: impl Fn(&ColumnInfo) -> bool) -> Self {
        let is_text =
            |info: &ColumnInfo| destination.is_text() || info.inferred || info.declared.is_some() || is_masked(info);
        Self::new(table, |info, own| if is_text(info) { DataType::Utf8 } else { own })
    }

    /// The types to make a table with: those of the database that the rows came from, and room for later loads in a
    /// decimal whose size was inferred from this one.
    fn for_table(mut self, table: &Table, destination: &Destination) -> Self {
        for (field, &source) in self.fields.iter_mut().zip(&self.sources) {
            let Some((column, _)) = &table.columns[source] else { continue };
            let mut postgres_type = column.postgres_type.clone().filter(|_| column.info.declared.is_none());
            match *field.data_type() {
                DataType::Decimal128(..) if column.info.inferred && destination.is_database() => {
                    postgres_type.get_or_insert("numeric".into());
                }
                DataType::Decimal128(_, scale) if column.info.inferred => {
                    field.set_data_type(DataType::Decimal128(MAX_DIGITS, scale));
                }
                _ => {}
            }
            field.metadata_mut().extend(postgres_type.map(|name| (POSTGRES_TYPE.to_owned(), name)));
        }
        self
    }

    fn new(table: &Table, choose: impl Fn(&ColumnInfo, DataType) -> DataType) -> Self {
        let field = |index| {
            let (info, own) = (table.column(index)?, table.original_type(index)?);
            // Views and dictionaries are ways to hold values in memory, and many readers don't know them.
            let own = match own {
                _ if is_text(own) || own.is_null() => DataType::Utf8,
                DataType::Dictionary(_, values) => *values.clone(),
                DataType::BinaryView => DataType::Binary,
                _ => own.clone(),
            };
            Some((Field::new(&info.name, choose(info, own), true), index))
        };
        let (fields, sources) = (0..table.names().len()).filter_map(field).unzip();
        Self { fields, sources }
    }

    fn fit(self, table: &Table, published: &Schema) -> Result<Self, WriteError> {
        let theirs: Vec<_> = published.fields().iter().map(|field| field.name().clone()).collect();
        let ours: Vec<_> = self.fields.iter().map(|field| field.name().clone()).collect();
        let places = align(&theirs, &ours)?;
        let field = |(old, &place): (&Arc<Field>, &usize)| {
            let (old_type, own) = (old.data_type(), self.fields[place].data_type());
            let is_declared = table.column(self.sources[place]).is_some_and(|info| info.declared.is_some());
            let data_type = match unify(old_type, own) {
                _ if is_declared || old_type.is_null() => own.clone(),
                // Inferred types grow with the values: 12, then 12.5, then 1012.75.
                Some(wider) if wider != normal_type(old_type) && !fits(table, self.sources[place], old) => wider,
                _ if is_text(old_type) => DataType::Utf8,
                _ => old_type.clone(),
            };
            Field::new(old.name(), data_type, true)
        };
        let fields = published.fields().iter().zip(&places).map(field).collect();
        Ok(Self { fields, sources: places.iter().map(|&place| self.sources[place]).collect() })
    }

    /// Those that gave this [`schema`](Self::schema) and these [`sources`](Self::sources).
    pub fn of(schema: &Schema, sources: Vec<usize>) -> Self {
        Self { fields: schema.fields().iter().map(|field| Field::clone(field)).collect(), sources }
    }

    /// Keeps the columns whose names pass `keep`.
    pub fn only(self, keep: impl Fn(&str) -> bool) -> Self {
        let (fields, sources) =
            self.fields.into_iter().zip(self.sources).filter(|(field, _)| keep(field.name())).unzip();
        Self { fields, sources }
    }

    /// For each of these columns, its place in the table.
    pub fn sources(&self) -> &[usize] {
        &self.sources
    }

    /// These columns, followed by `more`.
    pub fn schema(&self, more: impl IntoIterator<Item = Field>) -> SchemaRef {
        Arc::new(Schema::new(self.fields.iter().cloned().chain(more).collect::<Vec<_>>()))
    }

    /// The `rows` of a batch that holds all of the table's columns.
    pub fn take(&self, cells: &[Cells], rows: &BooleanBuffer) -> Result<Vec<ArrayRef>, WriteError> {
        let filter = FilterBuilder::new(&BooleanArray::new(rows.clone(), None)).optimize().build();
        let column = |(field, &source): (&Field, &usize)| {
            let cells = &cells[source];
            match (field.data_type(), cells.values().data_type()) {
                (DataType::Utf8, _) => {
                    let text = filter.filter(&cells.text())?;
                    // The Parquet writer takes a dictionary of strings, but not one of views.
                    let is_coded_views =
                        matches!(text.data_type(), DataType::Dictionary(_, values) if **values != DataType::Utf8);
                    Ok(if is_coded_views { widen(&text) } else { text })
                }
                (DataType::Decimal128(wide, places), DataType::Decimal64(narrow, scale))
                    if (wide, places) == (narrow, scale) =>
                {
                    Ok(filter.filter(cells.values())?)
                }
                _ => cast_exactly(&filter.filter(&cells.original())?, field),
            }
        };
        self.fields.iter().zip(&self.sources).map(column).collect()
    }
}

/// Whether `field` can hold every value of one of the table's columns.
fn fits(table: &Table, column: usize, field: &Field) -> bool {
    (0..table.parts().len()).into_par_iter().all(|part| {
        let fit = |mut batches: Batches| {
            batches.all(|cells| cells.is_ok_and(|cells| cast_exactly(&cells[0].original(), field).is_ok()))
        };
        table.read(part, &[column]).is_ok_and(fit)
    })
}

/// For each published column, its place among the new ones.
fn align(published: &[String], new: &[String]) -> Result<Vec<usize>, WriteError> {
    let mut unused = vec![true; new.len()];
    let mut claim = |name: &String| {
        assay_sql::find_column(new, name).ok().filter(|&place| std::mem::replace(&mut unused[place], false))
    };
    let places: Vec<_> = published.iter().map(&mut claim).collect();
    let missing: Vec<_> =
        published.iter().zip(&places).filter(|(_, place)| place.is_none()).map(|(name, _)| name).collect();
    let extra: Vec<_> = new.iter().zip(unused).filter(|(_, unused)| *unused).map(|(name, _)| name).collect();
    let differences = [("lack", missing), ("add", extra)].into_iter().filter(|(_, names)| !names.is_empty());
    let differences: Vec<_> = differences.map(|(verb, names)| format!("{verb} {}", listed(names))).collect();
    if differences.is_empty() {
        return Ok(places.into_iter().flatten().collect());
    }
    Err(WriteError::new(format!(
        "the new rows must have the columns that it has, but they {}",
        differences.join(" and ")
    )))
}
