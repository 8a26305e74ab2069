//! A Parquet file's columns, and the Arrow types in which they are decoded.

use std::ops::Range;
use std::sync::Arc;

use arrow::datatypes::{DataType, FieldRef, Fields, Schema, TimeUnit};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::Type as Physical;
use parquet::errors::ParquetError;
use parquet::schema::types::SchemaDescriptor;

use crate::nested::{self, KeptWhole, Leaf};
use crate::raw::SHORT_DIGITS;

/// The metadata that decodes into compact types; the columns with their own types; and the Parquet columns of each.
type Plan = (ArrowReaderMetadata, Vec<Leaf>, Vec<Range<usize>>);

pub(super) fn plan(natural: &ArrowReaderMetadata, whole: &KeptWhole) -> Result<Plan, ParquetError> {
    let descriptor = natural.parquet_schema();
    let own = Retype { descriptor, next: 0, change: own_type }.fields(natural.schema().fields());
    let leaves = nested::leaves(&own, whole);
    let mut next = 0;
    let mut columns = Vec::with_capacity(leaves.len());
    let mut fields = own.to_vec();
    for leaf in &leaves {
        let start = next;
        next += column_count(&leaf.data_type);
        columns.push(start..next);
        if let ([root], Some(column)) = (&leaf.path[..], descriptor.columns().get(start)) {
            fields[*root] = retyped(&fields[*root], compact_type(&leaf.data_type, column.physical_type()));
        }
    }
    if next != descriptor.num_columns() {
        return Err(ParquetError::General("its schema has a shape that is not supported".into()));
    }
    let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
    Ok((ArrowReaderMetadata::try_new(natural.metadata().clone(), options)?, leaves, columns))
}

fn own_type(natural: &DataType, physical: Physical) -> DataType {
    match (natural, physical) {
        // Nanoseconds end in 2262, and such files often mark "no end" with the year 9999.
        (DataType::Timestamp(_, zone), Physical::INT96) => DataType::Timestamp(TimeUnit::Microsecond, zone.clone()),
        _ => nested::decoded(natural),
    }
}

fn compact_type(own: &DataType, physical: Physical) -> DataType {
    match (own, physical) {
        (DataType::Utf8 | DataType::LargeUtf8, _) => DataType::Utf8View,
        (&DataType::Decimal128(precision @ ..=SHORT_DIGITS, scale), Physical::INT64) => {
            DataType::Decimal64(precision, scale)
        }
        _ => own.clone(),
    }
}

fn column_count(data_type: &DataType) -> usize {
    match data_type {
        DataType::Struct(fields) => fields.iter().map(|field| column_count(field.data_type())).sum(),
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _)
        | DataType::Map(item, _) => column_count(item.data_type()),
        _ => 1,
    }
}

fn retyped(field: &FieldRef, data_type: DataType) -> FieldRef {
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}

/// Walks a schema beside its Parquet columns, changing the type of each.
struct Retype<'a> {
    descriptor: &'a SchemaDescriptor,
    next: usize,
    change: fn(&DataType, Physical) -> DataType,
}

impl Retype<'_> {
    fn fields(&mut self, fields: &Fields) -> Fields {
        fields.iter().map(|field| self.field(field)).collect()
    }

    fn field(&mut self, field: &FieldRef) -> FieldRef {
        let data_type = match field.data_type() {
            DataType::Struct(fields) => DataType::Struct(self.fields(fields)),
            DataType::List(item) => DataType::List(self.field(item)),
            DataType::LargeList(item) => DataType::LargeList(self.field(item)),
            DataType::Map(entries, sorted) => DataType::Map(self.field(entries), *sorted),
            other => {
                let column = self.descriptor.columns().get(self.next).filter(|_| !other.is_nested());
                self.next += column_count(other);
                column.map_or_else(|| other.clone(), |column| (self.change)(other, column.physical_type()))
            }
        };
        retyped(field, data_type)
    }
}
