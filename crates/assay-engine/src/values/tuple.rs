//! Several values packed into one, and the places in which two such tuples differ.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, LargeBinaryArray, StringViewArray};
use arrow::datatypes::DataType;
use arrow::row::{RowConverter, SortField};
use datafusion::logical_expr::Expr;

use super::kernel::Kernel;
use super::{TEXT, Term};
use crate::error::Result;

const LENGTH_BYTES: usize = size_of::<usize>();

/// Of at least one value. Never NULL.
pub(crate) fn pack(values: &[Term]) -> Term {
    let values = values.iter().map(|value| value.expr.clone()).collect();
    Term::new(Pack.call(values, DataType::LargeBinary), DataType::LargeBinary)
}

/// A byte for each place: 1 where the tuples differ, else 0. NULL if either is NULL.
pub(crate) fn differences(left: &Term, right: &Term) -> Expr {
    Differences.call(vec![left.expr.clone(), right.expr.clone()], DataType::LargeBinary)
}

/// Those [`differences`] as a list of the places' names.
pub(crate) fn named(differences: Expr, names: Vec<String>) -> Expr {
    Named(names).call(vec![differences], TEXT)
}

/// Each value in Arrow's row format, after its length.
#[derive(Debug)]
struct Pack;

impl Kernel for Pack {
    fn run(&self, columns: &[ArrayRef]) -> Result<ArrayRef> {
        let mut tuples = vec![Vec::new(); columns[0].len()];
        for column in columns {
            let converter = RowConverter::new(vec![SortField::new(column.data_type().clone())])?;
            for (tuple, value) in tuples.iter_mut().zip(&converter.convert_columns(std::slice::from_ref(column))?) {
                tuple.extend(value.data().len().to_le_bytes());
                tuple.extend(value.data());
            }
        }
        Ok(Arc::new(LargeBinaryArray::from_iter_values(tuples)))
    }
}

fn unpack(mut tuple: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = tuple.split_first_chunk::<LENGTH_BYTES>()?;
        let value;
        (value, tuple) = rest.split_at_checked(usize::from_le_bytes(*length))?;
        Some(value)
    })
}

#[derive(Debug)]
struct Differences;

impl Kernel for Differences {
    fn run(&self, sides: &[ArrayRef]) -> Result<ArrayRef> {
        let differences = sides[0].as_binary::<i64>().iter().zip(sides[1].as_binary::<i64>()).map(|(left, right)| {
            Some(Vec::from_iter(unpack(left?).zip(unpack(right?)).map(|(left, right)| u8::from(left != right))))
        });
        Ok(Arc::new(differences.collect::<LargeBinaryArray>()))
    }
}

#[derive(Debug)]
struct Named(Vec<String>);

impl Kernel for Named {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let list = |differences: &[u8]| {
            let names = self.0.iter().zip(differences).filter(|(_, differs)| **differs == 1);
            Vec::from_iter(names.map(|(name, _)| name.as_str())).join(", ")
        };
        Ok(Arc::new(
            arguments[0]
                .as_binary::<i64>()
                .iter()
                .map(|differences| differences.map(list))
                .collect::<StringViewArray>(),
        ))
    }
}
