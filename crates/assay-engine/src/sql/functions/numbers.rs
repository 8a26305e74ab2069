//! Rounding, which keeps integers and decimals exact.

use std::sync::Arc;

use arrow::array::{ArrayRef, ArrowNativeTypeOp, AsArray, Float64Array};
use arrow::compute::binary;
use arrow::datatypes::{
    ArrowNativeType, ArrowPrimitiveType, DataType, Decimal128Type, Decimal256Type, Float64Type, Int64Type,
};
use assay_model::ColumnType;
use datafusion::common::ScalarValue;
use datafusion::logical_expr::Operator;

use super::{Routine, on_bad};
use crate::error::Result;
use crate::sql::expr::{folded, to_integer};
use crate::values::arithmetic::{Operation, calculate};
use crate::values::compare::compare;
use crate::values::conversion::{OnBad, to_column_type, to_float, to_number};
use crate::values::exact::{Digits, overflow, rescale};
use crate::values::number::canonical;
use crate::values::{Kind, Term};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rounding {
    /// A half goes away from zero.
    Nearest,
    TowardZero,
    Up,
    Down,
}

pub(super) fn call(name: &str, arguments: &[Term]) -> Result<Option<Term>> {
    let zero = || Term::constant(0i64.into());
    let rounding = match name {
        "round" => Rounding::Nearest,
        "ceil" => Rounding::Up,
        "floor" => Rounding::Down,
        _ => Rounding::TowardZero,
    };
    Ok(Some(match (name, arguments) {
        ("round" | "ceil" | "floor" | "trunc", [value]) => round(value, &zero(), rounding)?,
        ("round" | "ceil" | "floor" | "trunc", [value, places]) => round(value, &to_integer(places)?, rounding)?,
        // These come before a cast to an integer. With one argument, what arrived as text must spell a whole number.
        ("assay_truncate", [value]) if value.kind().is_number() => Term {
            spelling: value.spelling.clone(),
            decimal_comma: value.decimal_comma,
            ..round(value, &zero(), rounding)?
        },
        ("assay_truncate", [value, _]) if value.kind().is_number() || value.kind() == Kind::Text => {
            round(&to_number(value, OnBad::Null).or_else(|_| Term::null(&DataType::Int64))?, &zero(), rounding)?
        }
        ("assay_truncate", [value, ..]) => value.clone(),
        ("assay_bit", [value, is_try]) if value.kind() == Kind::Text => {
            to_column_type(value, ColumnType::Boolean, None, on_bad(is_try))
        }
        ("assay_bit", [value, _]) => Term::boolean(compare(value, Operator::NotEq, &zero(), OnBad::Error)?),
        _ => return Ok(None),
    }))
}

fn round(value: &Term, places: &Term, rounding: Rounding) -> Result<Term> {
    if value.kind() == Kind::Null {
        return Ok(value.clone());
    }
    let value = Term { spelling: None, ..to_number(value, OnBad::Error)? };
    let digits = Digits::of(&value);
    let wanted = match places.literal() {
        Some(&ScalarValue::Int64(Some(wanted @ -38..))) if value.kind().is_exact() => wanted,
        _ => return round_floats(&value, places, rounding),
    };
    if wanted >= i64::from(digits.places) {
        return Ok(value);
    }
    // One digit more, for 9.9 that becomes 10.
    let whole = digits.whole.max(wanted.min(0).unsigned_abs() as u16) + 1;
    let Some(roomy) = (Digits { whole, ..digits }).data_type() else { return round_floats(&value, places, rounding) };
    let (dropped, zeros) = ((i64::from(digits.places) - wanted) as u32, wanted.min(0).unsigned_abs() as u32);
    let (precision, scale) = ((i64::from(whole) + wanted.max(0)) as u8, wanted.max(0) as i8);
    let is_wide = matches!(roomy, DataType::Decimal256(..));
    let returns = if is_wide { DataType::Decimal256(precision, scale) } else { DataType::Decimal128(precision, scale) };
    let run = if is_wide { round_units::<Decimal256Type> } else { round_units::<Decimal128Type> };
    let routine = Routine::new(format!("round({rounding:?}, {wanted})"), returns.clone());
    Ok(routine.of([rescale(&value, &roomy)], move |values| run(&values[0], rounding, [dropped, zeros], &returns)))
}

/// Drops the last `dropped` digits, and puts `zeros` in their place.
fn round_units<T: ArrowPrimitiveType>(
    values: &ArrayRef,
    rounding: Rounding,
    [dropped, zeros]: [u32; 2],
    returns: &DataType,
) -> Result<ArrayRef> {
    let (zero, one, ten) = (T::Native::ZERO, T::Native::ONE, T::Native::usize_as(10));
    let (unit, factor) = (ten.pow_checked(dropped)?, ten.pow_checked(zeros)?);
    let round = |units: T::Native| {
        let (kept, rest) = (units.div_wrapping(unit), units.mod_wrapping(unit));
        let size = if rest.is_lt(zero) { rest.neg_wrapping() } else { rest };
        let goes_outward = match rounding {
            Rounding::Nearest => size.is_ge(unit.sub_wrapping(size)),
            Rounding::TowardZero => false,
            Rounding::Up => rest.is_gt(zero),
            Rounding::Down => rest.is_lt(zero),
        };
        let outward = if rest.is_lt(zero) { kept.sub_wrapping(one) } else { kept.add_wrapping(one) };
        (if goes_outward { outward } else { kept }).mul_wrapping(factor)
    };
    Ok(Arc::new(values.as_primitive::<T>().unary::<_, T>(round).with_data_type(returns.clone())))
}

fn round_floats(value: &Term, places: &Term, rounding: Rounding) -> Result<Term> {
    let round = move |value: f64, places: i64| {
        let factor = 10f64.powi(places.unsigned_abs().min(308) as i32);
        let scaled = if places < 0 { value / factor } else { value * factor };
        let whole = match rounding {
            Rounding::Nearest => scaled.round(),
            Rounding::TowardZero => scaled.trunc(),
            Rounding::Up => scaled.ceil(),
            Rounding::Down => scaled.floor(),
        };
        let rounded = if places < 0 { whole * factor } else { whole / factor };
        canonical(if scaled.is_finite() { rounded } else { value })
    };
    let routine = Routine::new(format!("round({rounding:?})"), DataType::Float64);
    Ok(routine.of([to_float(value, OnBad::Error)?, places.clone()], move |arguments| {
        let (values, places) = (arguments[0].as_primitive::<Float64Type>(), arguments[1].as_primitive::<Int64Type>());
        let rounded: Float64Array = binary(values, places, round)?;
        Ok(Arc::new(rounded))
    }))
}

/// `<<` and `>>`, which multiply and divide by a power of two, so that they never wrap.
pub(in crate::sql) fn shift(value: &Term, operation: Operation, bits: &Term) -> Result<Term> {
    let factor = Routine::new("power_of_two", DataType::Int64).of([to_integer(bits)?], |bits| {
        let power = |bits: i64| if (0..63).contains(&bits) { Ok(1i64 << bits) } else { Err(overflow()) };
        Ok(Arc::new(bits[0].as_primitive::<Int64Type>().try_unary::<_, Int64Type, _>(power)?))
    });
    let result = calculate(&to_integer(value)?, operation, &folded(factor))?;
    to_integer(&round(&result, &Term::constant(0i64.into()), Rounding::Down)?)
}
