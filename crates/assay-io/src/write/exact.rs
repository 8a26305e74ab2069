//! Changing a column's type without changing a value.

use arrow::array::{Array, ArrayRef, AsArray, new_null_array};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field};

use super::WriteError;
use crate::convert::{to_text, widen};
use crate::error::quoted;

/// `array` as the field's type, or an error if any value would come out as another.
pub(super) fn cast_exactly(array: &ArrayRef, field: &Field) -> Result<ArrayRef, WriteError> {
    let wanted = field.data_type();
    if array.data_type() == wanted {
        return Ok(array.clone());
    }
    if array.logical_null_count() == array.len() {
        return Ok(new_null_array(wanted, array.len()));
    }
    if is_text(wanted) {
        return Ok(to_text(array));
    }
    let array = widen(array);
    let is_same = |converted: &ArrayRef| match is_text(array.data_type()) {
        true => is_spelt_alike(&to_text(&array), &to_text(converted), wanted.is_numeric()),
        // A count of days casts to a date and back, but 46035 is not one.
        false if array.data_type().is_numeric() != wanted.is_numeric() => false,
        false => cast(converted, array.data_type()).is_ok_and(|back| back.to_data() == array.to_data()),
    };
    cast(&array, wanted).ok().filter(is_same).ok_or_else(|| {
        WriteError::new(format!(
            "column {} is {wanted} there, which can't hold all of its values exactly; \
             declare a type that can under `columns`",
            quoted(field.name())
        ))
    })
}

/// Text is the same as a number only where the number would be spelt that way, give or take zeros after its point.
fn is_spelt_alike(one: &ArrayRef, other: &ArrayRef, are_numbers: bool) -> bool {
    let plain = |text| match text {
        Some(text) if are_numbers && str::contains(text, '.') => {
            Some(str::trim_end_matches(text, '0').trim_end_matches('.'))
        }
        text => text,
    };
    one.as_string_view().iter().map(plain).eq(other.as_string_view().iter().map(plain))
}

pub(super) fn is_text(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => is_text(values),
        other => other.is_string(),
    }
}
