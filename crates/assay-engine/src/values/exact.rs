//! Integers and decimals, which are never rounded on their way to a common type.

use std::borrow::Cow;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Decimal128Array};
use arrow::datatypes::{
    DataType, Date32Type, Decimal64Type, Decimal128Type, Int32Type, Int64Type, TimeUnit, TimestampMicrosecondType,
};
use assay_io::convert::Number;
use assay_io::vectorized;
use datafusion::common::ScalarValue;
use datafusion::logical_expr::cast;

use super::kernel::Kernel;
use super::number::{count_digits, power_of_ten};
use super::{Kind, Term};
use crate::error::{Error, Result};

/// How many digits a number may have before and after its point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Digits {
    pub whole: u16,
    pub places: u16,
}

impl Digits {
    pub fn of(term: &Term) -> Self {
        match (&term.data_type, term.literal_number()) {
            (&DataType::Decimal128(precision, scale) | &DataType::Decimal256(precision, scale), _) => {
                let places = u16::from(scale.unsigned_abs());
                Self { whole: u16::from(precision).saturating_sub(places), places }
            }
            (_, Some(Number::Exact { digits, .. })) => Self { whole: count_digits(digits).into(), places: 0 },
            _ => Self { whole: 19, places: 0 },
        }
    }

    pub fn covering(self, other: Self) -> Self {
        Self { whole: self.whole.max(other.whole), places: self.places.max(other.places) }
    }

    pub fn total(self) -> u16 {
        self.whole + self.places
    }

    /// The narrowest decimal that holds every such number.
    pub fn data_type(self) -> Option<DataType> {
        match self.total().max(1) {
            precision @ ..=38 => Some(DataType::Decimal128(precision as u8, self.places as i8)),
            precision @ ..=76 => Some(DataType::Decimal256(precision as u8, self.places as i8)),
            _ => None,
        }
    }
}

/// The type that holds the values of all these integers and decimals, if one does.
pub(crate) fn common_type<'a>(terms: impl IntoIterator<Item = &'a Term> + Clone) -> Option<DataType> {
    if terms.clone().into_iter().all(|term| term.kind() == Kind::Integer) {
        return Some(DataType::Int64);
    }
    terms.into_iter().map(Digits::of).reduce(Digits::covering)?.data_type()
}

/// The same number in a type with at least as many places.
pub(crate) fn rescale(term: &Term, to: &DataType) -> Term {
    let expr = match *to {
        _ if term.data_type == *to => term.expr.clone(),
        _ if let Some(value) = term.literal().and_then(|value| value.cast_to(to).ok()) => return Term::constant(value),
        DataType::Decimal128(precision, scale) if !matches!(term.data_type, DataType::Decimal256(..)) => {
            let shift = scale.unsigned_abs() - Digits::of(term).places as u8;
            Rescale { precision, scale, shift }.call(vec![term.expr.clone()], to.clone())
        }
        _ => cast(term.expr.clone(), to.clone()),
    };
    Term::new(expr, to.clone())
}

/// The number as a value of an integer or decimal type, if it is exactly one.
pub(crate) fn value_of_type(number: Number, data_type: &DataType) -> Option<ScalarValue> {
    let places = match *data_type {
        DataType::Decimal128(_, scale) | DataType::Decimal256(_, scale) => scale.unsigned_abs(),
        _ => 0,
    };
    let (floor, ceiling) = units_around(number, places)?;
    let units = (floor == ceiling).then_some(floor)?;
    match *data_type {
        DataType::Decimal128(precision, scale) => {
            (count_digits(units) <= precision).then_some(ScalarValue::Decimal128(Some(units), precision, scale))
        }
        DataType::Decimal256(precision, scale) => Some(ScalarValue::Decimal256(Some(units.into()), precision, scale)),
        _ => i64::try_from(units).ok().map(ScalarValue::from),
    }
}

/// The number counted in units of the last of `places` places, rounded down and up.
pub(crate) fn units_around(number: Number, places: u8) -> Option<(i128, i128)> {
    let Number::Exact { digits, scale } = number else { return None };
    if scale <= places {
        let units = digits.checked_mul(power_of_ten(places - scale)?)?;
        return Some((units, units));
    }
    let unit = power_of_ten(scale - places)?;
    let floor = digits.div_euclid(unit);
    Some((floor, floor + i128::from(digits.rem_euclid(unit) != 0)))
}

pub(crate) fn overflow() -> Error {
    Error::rule("arithmetic overflow: a result is too large for its type")
}

/// The unscaled values of an integer or decimal array, in the width that it has.
pub(crate) enum Units<'a> {
    Small(&'a [i32]),
    Medium(&'a [i64]),
    Large(&'a [i128]),
}

impl<'a> Units<'a> {
    pub fn of(array: &'a dyn Array) -> Result<Self> {
        match array.data_type() {
            DataType::Int32 => Ok(Self::Small(array.as_primitive::<Int32Type>().values())),
            DataType::Int64 => Ok(Self::Medium(array.as_primitive::<Int64Type>().values())),
            DataType::Decimal64(..) => Ok(Self::Medium(array.as_primitive::<Decimal64Type>().values())),
            DataType::Decimal128(..) => Ok(Self::Large(array.as_primitive::<Decimal128Type>().values())),
            other => Err(Error::rule(format!("expected integers or decimals, and found {other}"))),
        }
    }

    pub fn wide(&self) -> Cow<'a, [i128]> {
        if let Self::Large(values) = self { Cow::Borrowed(values) } else { Cow::Owned(self.times(1)) }
    }

    /// Each value times `factor`. The caller knows from the types that the products fit.
    pub fn times(&self, factor: i128) -> Vec<i128> {
        match (self, i64::try_from(factor)) {
            (Self::Medium(values), Ok(factor)) => values.iter().map(|&v| i128::from(v) * i128::from(factor)).collect(),
            (Self::Medium(values), _) => values.iter().map(|&v| i128::from(v).wrapping_mul(factor)).collect(),
            (Self::Small(values), _) => values.iter().map(|&v| i128::from(v).wrapping_mul(factor)).collect(),
            (Self::Large(values), _) => values.iter().map(|&v| v.wrapping_mul(factor)).collect(),
        }
    }
}

/// The unscaled values of any type that 64 bits hold.
pub(crate) fn integers(key: &ArrayRef) -> Option<Cow<'_, [i64]>> {
    let widened = |values: &[i32]| Cow::Owned(values.iter().copied().map(i64::from).collect());
    Some(match key.data_type() {
        DataType::Int32 => widened(key.as_primitive::<Int32Type>().values()),
        DataType::Date32 => widened(key.as_primitive::<Date32Type>().values()),
        DataType::Int64 => Cow::Borrowed(key.as_primitive::<Int64Type>().values()),
        DataType::Decimal64(..) => Cow::Borrowed(key.as_primitive::<Decimal64Type>().values()),
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            Cow::Borrowed(key.as_primitive::<TimestampMicrosecondType>().values())
        }
        DataType::Decimal128(..=18, _) => {
            key.as_primitive::<Decimal128Type>().values().iter().map(|&units| units as i64).collect()
        }
        _ => return None,
    })
}

/// The least and greatest value; the least is the greater if there are none.
pub(crate) fn extremes(key: &ArrayRef) -> Option<(i64, i64)> {
    let values = integers(key)?;
    let widen = |(mut least, mut greatest): (i64, i64), values: &[i64]| {
        vectorized(
            #[inline(always)]
            || {
                for &value in values {
                    (least, greatest) = (least.min(value), greatest.max(value));
                }
                (least, greatest)
            },
        )
    };
    Some(match key.nulls() {
        Some(valid) => {
            valid.valid_slices().fold((i64::MAX, i64::MIN), |range, (start, end)| widen(range, &values[start..end]))
        }
        None => widen((i64::MAX, i64::MIN), &values),
    })
}

#[derive(Debug)]
struct Rescale {
    precision: u8,
    scale: i8,
    shift: u8,
}

impl Kernel for Rescale {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let units = Units::of(&arguments[0])?.times(power_of_ten(self.shift).ok_or_else(overflow)?);
        let array = Decimal128Array::new(units.into(), arguments[0].nulls().cloned());
        Ok(Arc::new(array.with_precision_and_scale(self.precision, self.scale)?))
    }

    fn takes_narrow_numbers(&self) -> bool {
        true
    }
}
