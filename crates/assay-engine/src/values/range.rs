//! Integers and decimals against constant bounds, in one comparison a value.

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::DataType;
use assay_io::vectorized;
use datafusion::logical_expr::{Expr, Operator};

use super::Term;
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

/// Packs one bit for each value. Going through bytes lets the compiler use vector instructions.
#[inline(always)]
pub(crate) fn bits<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> BooleanBuffer {
    let (blocks, rest) = values.as_chunks::<64>();
    let mut words = vec![0; blocks.len() + 1];
    vectorized(
        #[inline(always)]
        || {
            for (word, block) in words.iter_mut().zip(blocks) {
                *word = pack(block, &test);
            }
        },
    );
    words[blocks.len()] = pack(rest, &test);
    BooleanBuffer::new(words.into(), 0, values.len())
}

#[inline(always)]
fn pack<T: Copy>(block: &[T], test: &impl Fn(T) -> bool) -> u64 {
    let mut bytes = [0u8; 64];
    bytes.iter_mut().zip(block).for_each(|(byte, &value)| *byte = test(value).into());
    // The product gathers the low bit of each of eight bytes in its top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let eights = bytes.as_chunks::<8>().0.iter().enumerate();
    eights.fold(0, |word, (place, eight)| word | gather(eight) << (place * 8)).to_le()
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
