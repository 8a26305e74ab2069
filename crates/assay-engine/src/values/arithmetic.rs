//! `+`, `-`, `*`, `/` and `%`: the true value or an error, and NULL for a division by zero.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ArrowNativeTypeOp, AsArray, Decimal128Array, Float64Array, PrimitiveArray};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{
    ArrowNativeType, ArrowPrimitiveType, DataType, Decimal128Type, Decimal256Type, Float64Type, Int64Type,
};
use arrow::error::ArrowError;
use datafusion::common::DFSchema;
use datafusion::logical_expr::{ExprSchemable, Operator, binary_expr, cast, lit};

use super::conversion::{OnBad, to_float, to_instant, to_number};
use super::exact::{Digits, Units, overflow, rescale};
use super::kernel::Kernel;
use super::number::canonical;
use super::{Kind, Term};
use crate::error::{Error, Result};

/// The places that a quotient has at least.
const QUOTIENT_PLACES: u16 = 18;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Division that drops the fraction when both sides are whole numbers.
    DivideWhole,
    Remainder,
}

pub(crate) fn calculate(left: &Term, operation: Operation, right: &Term) -> Result<Term> {
    if [left, right].iter().any(|side| side.kind().is_instant() || matches!(side.kind(), Kind::Span | Kind::Other)) {
        return calculate_times(left, operation, right);
    }
    let (a, b) = (to_number(left, OnBad::Error)?, to_number(right, OnBad::Error)?);
    let is_whole = |term: &Term| term.kind().is_exact() && Digits::of(term).places == 0;
    let operation = match operation {
        Operation::DivideWhole if !(is_whole(&a) && is_whole(&b)) => Operation::Divide,
        other => other,
    };
    if a.kind() == Kind::Integer && b.kind() == Kind::Integer && operation != Operation::Divide {
        return Ok(Calculate { operation, shift: 0, returns: DataType::Int64, fits: false }.of(a, b));
    }
    if let Some(result) = (a.kind().is_exact() && b.kind().is_exact()).then(|| decimal(&a, operation, &b)).flatten() {
        return Ok(result);
    }
    let kernel = Calculate { operation, shift: 0, returns: DataType::Float64, fits: false };
    Ok(kernel.of(to_float(left, OnBad::Error)?, to_float(right, OnBad::Error)?))
}

/// `None` if the result has so many places that no decimal leaves room for its whole part.
fn decimal(left: &Term, operation: Operation, right: &Term) -> Option<Term> {
    let (a, b) = (Digits::of(left), Digits::of(right));
    let aligned = a.covering(b);
    let result = match operation {
        Operation::Add | Operation::Subtract => Digits { whole: aligned.whole + 1, ..aligned },
        Operation::Remainder | Operation::DivideWhole => aligned,
        Operation::Multiply => Digits { whole: a.whole + b.whole, places: a.places + b.places },
        Operation::Divide => Digits { whole: a.whole + b.places, places: QUOTIENT_PLACES.max(a.places + 6) },
    };
    let is_narrow = result.total() <= 38 && a.total() <= 38 && b.total() <= 38;
    let of_width = |digits: Digits| match is_narrow {
        true => DataType::Decimal128(digits.total().max(1) as u8, digits.places as i8),
        false => DataType::Decimal256(digits.total().clamp(1, 76) as u8, digits.places as i8),
    };
    if result.places > 56 || (operation == Operation::Divide && result.places + b.places > 56) {
        return None;
    }
    let operand = |term: &Term| match operation {
        // The kernel multiplies narrow numbers as they are.
        Operation::Multiply if is_narrow && !matches!(term.data_type, DataType::Decimal256(..)) => term.clone(),
        Operation::Multiply | Operation::Divide => rescale(term, &of_width(Digits::of(term))),
        _ => rescale(term, &of_width(aligned)),
    };
    let shift = if operation == Operation::Divide { result.places + b.places - a.places } else { 0 };
    let fits = is_narrow && operation == Operation::Multiply;
    Some(
        Calculate { operation, shift: shift.into(), returns: of_width(result), fits }.of(operand(left), operand(right)),
    )
}

fn calculate_times(left: &Term, operation: Operation, right: &Term) -> Result<Term> {
    let days = |date: &Term| Term::new(cast(date.expr.clone(), DataType::Int32), DataType::Int32);
    let date = |days: Term| Term::new(cast(cast(days.expr, DataType::Int32), DataType::Date32), DataType::Date32);
    let instant = |term| to_instant(term, OnBad::Error);
    let (left, right) = match (left.kind(), operation, right.kind()) {
        (Kind::Null, ..) => return Ok(left.clone()),
        (.., Kind::Null) => return Ok(right.clone()),
        (Kind::Date, Operation::Subtract, Kind::Date) => return calculate(&days(left), operation, &days(right)),
        (Kind::Date, Operation::Add | Operation::Subtract, Kind::Integer) => {
            return calculate(&days(left), operation, right).map(date);
        }
        (Kind::Integer, Operation::Add, Kind::Date) => return calculate_times(right, operation, left),
        // Text that is taken from a date, or that a date is taken from, holds dates too.
        (Kind::Text, Operation::Subtract, Kind::Date) | (Kind::Date, Operation::Subtract, Kind::Text) => {
            let day = |term| instant(term).map(|term| Term::new(cast(term.expr, DataType::Date32), DataType::Date32));
            return calculate_times(&day(left)?, operation, &day(right)?);
        }
        _ => {
            let convert = |term| match Term::kind(term) {
                Kind::Date | Kind::Text => instant(term),
                _ => Ok(Term::clone(term)),
            };
            (convert(left)?, convert(right)?)
        }
    };
    let operator = match operation {
        Operation::Add => Operator::Plus,
        Operation::Subtract => Operator::Minus,
        Operation::Multiply => Operator::Multiply,
        Operation::Divide | Operation::DivideWhole => Operator::Divide,
        Operation::Remainder => Operator::Modulo,
    };
    let sample = |term: &Term| datafusion::common::ScalarValue::try_new_null(&term.data_type).map(lit);
    let returns =
        binary_expr(sample(&left)?, operator, sample(&right)?).get_type(&DFSchema::empty()).map_err(|_| {
            Error::rule(format!("`{operator}` cannot combine {} with {}", left.kind().noun(), right.kind().noun()))
        })?;
    Ok(Term::new(binary_expr(left.expr, operator, right.expr), returns))
}

#[derive(Debug)]
struct Calculate {
    operation: Operation,
    /// The places that a dividend gains first.
    shift: u32,
    returns: DataType,
    /// A product that its type is sure to hold.
    fits: bool,
}

impl Calculate {
    fn of(self, left: Term, right: Term) -> Term {
        let returns = self.returns.clone();
        Term::new(self.call(vec![left.expr, right.expr], returns.clone()), returns)
    }

    fn floats(&self, left: &Float64Array, right: &Float64Array) -> ArrayRef {
        let apply = |a: f64, b: f64| match self.operation {
            Operation::Add => a + b,
            Operation::Subtract => a - b,
            Operation::Multiply => a * b,
            Operation::Divide | Operation::DivideWhole => a / b,
            Operation::Remainder => a % b,
        };
        let values = left.values().iter().zip(right.values()).map(|(&a, &b)| canonical(apply(a, b)));
        Arc::new(Float64Array::new(values.collect(), self.nulls(left, right)))
    }

    fn checked<T: ArrowPrimitiveType>(
        &self,
        sides: &[ArrayRef],
        precision: Option<u8>,
    ) -> Result<ArrayRef, ArrowError> {
        let (left, right) = (sides[0].as_primitive::<T>(), sides[1].as_primitive::<T>());
        let ten = T::Native::usize_as(10);
        let factor = ten.pow_checked(self.shift)?;
        let limit = precision.map(|precision| ten.pow_checked(precision.into())).transpose()?;
        let nulls = self.nulls(left, right);
        let mut values = vec![T::Native::ZERO; left.len()];
        for (row, value) in
            values.iter_mut().enumerate().filter(|(row, _)| nulls.as_ref().is_none_or(|n| n.is_valid(*row)))
        {
            let (a, b) = (left.value(row), right.value(row));
            *value = match self.operation {
                Operation::Add => a.add_checked(b)?,
                Operation::Subtract => a.sub_checked(b)?,
                Operation::Multiply => a.mul_checked(b)?,
                Operation::Divide => rounded_quotient(a.mul_checked(factor)?, b)?,
                Operation::DivideWhole => a.div_checked(b)?,
                Operation::Remainder => a.mod_wrapping(b),
            };
            if limit.is_some_and(|limit| magnitude(*value).is_ge(limit)) {
                return Err(ArrowError::ArithmeticOverflow(String::new()));
            }
        }
        Ok(Arc::new(PrimitiveArray::<T>::new(values.into(), nulls).with_data_type(self.returns.clone())))
    }

    fn product(&self, sides: &[ArrayRef]) -> Result<ArrayRef> {
        let values = match (Units::of(&sides[0])?, Units::of(&sides[1])?) {
            (Units::Medium(a), Units::Medium(b)) => {
                a.iter().zip(b).map(|(&a, &b)| i128::from(a) * i128::from(b)).collect()
            }
            (a, b) => a.times(1).into_iter().zip(b.times(1)).map(|(a, b)| a.wrapping_mul(b)).collect::<Vec<_>>(),
        };
        let nulls = NullBuffer::union(sides[0].nulls(), sides[1].nulls());
        Ok(Arc::new(Decimal128Array::new(values.into(), nulls).with_data_type(self.returns.clone())))
    }

    fn nulls<T: ArrowPrimitiveType>(&self, left: &PrimitiveArray<T>, right: &PrimitiveArray<T>) -> Option<NullBuffer> {
        let nulls = NullBuffer::union(left.nulls(), right.nulls());
        if matches!(self.operation, Operation::Add | Operation::Subtract | Operation::Multiply) {
            return nulls;
        }
        let divisible = super::bits::bits(right.values(), |divisor| !divisor.is_zero());
        NullBuffer::union(nulls.as_ref(), Some(&NullBuffer::new(divisible)))
    }
}

fn magnitude<N: ArrowNativeTypeOp>(value: N) -> N {
    if value.is_lt(N::ZERO) { value.neg_wrapping() } else { value }
}

/// Rounds half away from zero.
fn rounded_quotient<N: ArrowNativeTypeOp>(dividend: N, divisor: N) -> Result<N, ArrowError> {
    let quotient = dividend.div_checked(divisor)?;
    let rest = magnitude(dividend.sub_wrapping(quotient.mul_wrapping(divisor)));
    if rest.is_lt(magnitude(divisor).sub_wrapping(rest)) {
        return Ok(quotient);
    }
    let is_negative = dividend.is_lt(N::ZERO) != divisor.is_lt(N::ZERO);
    if is_negative { quotient.sub_checked(N::ONE) } else { quotient.add_checked(N::ONE) }
}

impl Kernel for Calculate {
    fn can_fail(&self) -> bool {
        true
    }

    fn run(&self, sides: &[ArrayRef]) -> Result<ArrayRef> {
        match self.returns {
            _ if self.fits => return self.product(sides),
            DataType::Int64 => self.checked::<Int64Type>(sides, None),
            DataType::Decimal128(precision, _) => self.checked::<Decimal128Type>(sides, Some(precision)),
            DataType::Decimal256(precision, _) => self.checked::<Decimal256Type>(sides, Some(precision)),
            _ => Ok(self.floats(sides[0].as_primitive::<Float64Type>(), sides[1].as_primitive::<Float64Type>())),
        }
        .map_err(|_| overflow())
    }

    fn takes_narrow_numbers(&self) -> bool {
        self.fits
    }
}
