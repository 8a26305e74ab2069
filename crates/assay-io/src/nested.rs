//! The fields of structs, as columns named by their paths.

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::compute::{is_null, nullif};
use arrow::datatypes::{DataType, Fields};
use arrow::error::ArrowError;

use crate::MAX_NESTING;

/// A column of a typed file: a field that is not a struct, or a struct that is kept whole.
#[derive(Clone, Debug)]
pub(crate) struct Leaf {
    pub name: String,
    /// Its place among the fields at each level.
    pub path: Vec<usize>,
    pub data_type: DataType,
}

/// The names of the objects and structs that are not opened into columns, because they have a declared type.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeptWhole(pub Vec<String>);

impl KeptWhole {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|whole| assay_sql::loosely_equal(whole, name))
    }
}

pub(crate) fn leaves(fields: &Fields, whole: &KeptWhole) -> Vec<Leaf> {
    let mut leaves = Vec::with_capacity(fields.len());
    collect(fields, "", &[], whole, &mut leaves);
    leaves
}

fn collect(fields: &Fields, prefix: &str, parent: &[usize], whole: &KeptWhole, leaves: &mut Vec<Leaf>) {
    for (place, field) in fields.iter().enumerate() {
        let (name, path) = (format!("{prefix}{}", field.name()), [parent, &[place]].concat());
        match field.data_type() {
            DataType::Struct(inner) if !inner.is_empty() && path.len() < MAX_NESTING && !whole.has(&name) => {
                collect(inner, &format!("{name}."), &path, whole, leaves);
            }
            data_type => leaves.push(Leaf { name, path, data_type: data_type.clone() }),
        }
    }
}

/// The field at `path`, which is NULL wherever a struct around it is.
pub(crate) fn extract(batch: &RecordBatch, path: &[usize]) -> Result<ArrayRef, ArrowError> {
    path[1..].iter().try_fold(batch.column(path[0]).clone(), |parent, &place| {
        let field = parent.as_struct().column(place);
        if parent.null_count() == 0 || field.data_type().is_null() {
            Ok(field.clone())
        } else {
            nullif(field, &is_null(&parent)?)
        }
    })
}

/// The type of a dictionary's or a run's values: how a file encodes a column is no part of the column's type.
pub(crate) fn decoded(data_type: &DataType) -> DataType {
    match data_type {
        DataType::Dictionary(_, values) => decoded(values),
        DataType::RunEndEncoded(_, values) => decoded(values.data_type()),
        other => other.clone(),
    }
}

/// The top-level fields that hold `wanted` leaves, in order, and each leaf's path in a batch of just those.
pub(crate) fn project(leaves: &[Leaf], wanted: &[usize]) -> (Vec<usize>, Vec<Vec<usize>>) {
    let mut roots: Vec<_> = wanted.iter().map(|&leaf| leaves[leaf].path[0]).collect();
    roots.sort_unstable();
    roots.dedup();
    let project = |path: &[usize]| [&[roots.partition_point(|&root| root < path[0])], &path[1..]].concat();
    let paths = wanted.iter().map(|&leaf| project(&leaves[leaf].path)).collect();
    (roots, paths)
}
