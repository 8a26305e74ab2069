//! One type for a column that typed files hold in different types.

use arrow::datatypes::DataType;

use crate::convert::{MAX_DIGITS, normal_type};

/// The narrowest normal type that holds every value of both, if there is one. 64-bit integers meet floats as floats,
/// because that is what pandas makes of an integer column with a gap; each value is checked when it is read.
pub(crate) fn unify(one: &DataType, other: &DataType) -> Option<DataType> {
    use DataType::*;
    match (normal_type(one), normal_type(other)) {
        (one, other) if one.equals_datatype(&other) => Some(one),
        (Int64, Float64) | (Float64, Int64) => Some(Float64),
        (Date32, moment @ Timestamp(..)) | (moment @ Timestamp(..), Date32) => Some(moment),
        (one, other) => {
            let (one, other) = (digits(&one)?, digits(&other)?);
            let scale = one.1.max(other.1);
            match u8::try_from(one.0.max(other.0) + i16::from(scale)).ok()? {
                precision @ ..=MAX_DIGITS => Some(Decimal128(precision, scale)),
                precision @ ..=76 => Some(Decimal256(precision, scale)),
                _ => None,
            }
        }
    }
}

/// The digits of an exact type before and after its point.
fn digits(data_type: &DataType) -> Option<(i16, i8)> {
    match *data_type {
        DataType::Int64 => Some((19, 0)),
        DataType::Decimal128(precision, scale) | DataType::Decimal256(precision, scale) => {
            Some((i16::from(precision) - i16::from(scale), scale))
        }
        _ => None,
    }
}
