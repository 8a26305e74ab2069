//! Integers and decimals against constant bounds, in one comparison a value.

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::DataType;
use datafusion::logical_expr::{Expr, Operator};

use super::Term;
use super::bits::bits;
use super::exact::{Digits, Units, units_around};
use super::kernel::Kernel;
use crate::error::Result;

/// Whether `value` meets every condition, or `None` unless it and they are exact and they are constants.
pub(crate) fn meets(value: &Term, conditions: &[(Operator, &Term)]) -> Option<Expr> {
    if !matches!(value.data_type, DataType::Int64 | DataType::Decimal128(..)) {
        return None;
    }
    let (mut min, mut max) = (i128::MIN, i128::MAX);
    for (operator, bound) in conditions {
        let (floor, ceiling) = units_around(bound.literal_number()?, Digits::of(value).places as u8)?;
        match operator {
            Operator::Eq => (min, max) = (min.max(ceiling), max.min(floor)),
            Operator::GtEq => min = min.max(ceiling),
            Operator::Gt => min = min.max(floor.checked_add(1)?),
            Operator::LtEq => max = max.min(floor),
            Operator::Lt => max = max.min(ceiling.checked_sub(1)?),
            _ => return None,
        }
    }
    Some(UnitsWithin { min, max }.call(vec![value.expr.clone()], DataType::Boolean))
}

#[derive(Debug)]
struct UnitsWithin {
    min: i128,
    max: i128,
}

impl Kernel for UnitsWithin {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let array = &arguments[0];
        let clamped =
            |least: i128, greatest: i128| Some((self.min.max(least), self.max.min(greatest))).filter(|(a, b)| a <= b);
        let within = match Units::of(array)? {
            Units::Small(values) => clamped(i32::MIN.into(), i32::MAX.into())
                .map(|(min, max)| bits(values, |v| (v >= min as i32) & (v <= max as i32))),
            Units::Medium(values) => clamped(i64::MIN.into(), i64::MAX.into())
                .map(|(min, max)| bits(values, |v| v.wrapping_sub(min as i64) as u64 <= (max - min) as u64)),
            Units::Large(values) => Some(bits(values, |v| (v >= self.min) & (v <= self.max))),
        };
        let within = within.unwrap_or_else(|| BooleanBuffer::new_unset(array.len()));
        Ok(Arc::new(BooleanArray::new(within, array.nulls().cloned())))
    }

    fn takes_narrow_numbers(&self) -> bool {
        true
    }
}
