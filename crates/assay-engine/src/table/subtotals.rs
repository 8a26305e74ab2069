//! Adds up a batch by group before DataFusion sees it, where the groups are few and need no hashing.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Decimal128Array, Int64Array, UInt32Array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::take;
use arrow::datatypes::{DataType, Int32Type};

use super::Selected;
use crate::error::Result;
use crate::values::exact::{Units, extremes, integers};

/// With more possible groups in a batch, subtotals would hardly shorten it.
const MOST_GROUPS: u64 = 1024;

/// What a column of a scan is to the aggregation above it, which sums all but the keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Key,
    /// Decimals in a type with room for their sum.
    Sum,
    /// Any values. The scan gives how many aren't NULL.
    Count,
}

/// A row for each group of the kept rows, or else for each of them: the count of rows, and the columns.
pub(super) fn subtotal(selected: Selected, roles: &[Role]) -> Result<(usize, Vec<ArrayRef>)> {
    let keys = selected.columns.iter().zip(roles).filter(|(_, role)| **role == Role::Key).map(|(key, _)| key);
    let Some(groups) = Groups::of(keys, selected.keep.as_ref(), selected.rows) else {
        let (rows, columns) = selected.kept()?;
        let column = |(column, role): (ArrayRef, &Role)| if *role == Role::Count { ones(&column) } else { column };
        return Ok((rows, columns.into_iter().zip(roles).map(column).collect()));
    };
    let column = |(column, role): (&ArrayRef, &Role)| -> Result<ArrayRef> {
        Ok(match role {
            Role::Key => take(column, &groups.examples, None)?,
            Role::Count => Arc::new(Int64Array::from(groups.counts(column))),
            Role::Sum => Arc::new(groups.sums(column)?.with_data_type(column.data_type().clone())),
        })
    };
    Ok((groups.present.len(), selected.columns.iter().zip(roles).map(column).collect::<Result<_>>()?))
}

fn ones(values: &ArrayRef) -> ArrayRef {
    let valid = values.logical_nulls().map_or_else(|| BooleanBuffer::new_set(values.len()), NullBuffer::into_inner);
    Arc::new(Int64Array::from_iter_values(valid.iter().map(i64::from)))
}

struct Groups {
    /// Each row's group. Rows that aren't kept are in the last, which is never present.
    of_rows: Vec<u16>,
    /// By group.
    sizes: Vec<i64>,
    present: Vec<usize>,
    /// A row of each present group.
    examples: UInt32Array,
}

impl Groups {
    fn of<'a>(keys: impl Iterator<Item = &'a ArrayRef>, keep: Option<&BooleanBuffer>, rows: usize) -> Option<Self> {
        let (mut of_rows, mut count) = (vec![0u16; rows], 1);
        for key in keys {
            let codes: ArrayRef = match key.data_type() {
                DataType::Dictionary(..) => Arc::new(key.as_dictionary_opt::<Int32Type>()?.keys().clone()),
                DataType::Boolean => arrow::compute::cast(key, &DataType::Int32).ok()?,
                _ => key.clone(),
            };
            let (least, greatest) = extremes(&codes)?;
            // The last code is NULL's.
            let span = if least > greatest { 1 } else { greatest.abs_diff(least).checked_add(2)? };
            let stride = count as u16;
            count = span.checked_mul(count).filter(|&count| count <= MOST_GROUPS)?;
            let mut offsets: Vec<_> = integers(&codes)?.iter().map(|value| value.wrapping_sub(least) as u16).collect();
            codes
                .nulls()
                .iter()
                .for_each(|valid| (!valid.inner()).set_indices().for_each(|row| offsets[row] = span as u16 - 1));
            of_rows.iter_mut().zip(offsets).for_each(|(group, offset)| *group += offset * stride);
        }
        keep.iter().for_each(|&keep| (!keep).set_indices().for_each(|row| of_rows[row] = count as u16));

        let (mut sizes, mut examples) = (vec![0; count as usize + 1], vec![0; count as usize + 1]);
        for (&group, row) in of_rows.iter().zip(0..) {
            sizes[usize::from(group)] += 1;
            examples[usize::from(group)] = row;
        }
        let present: Vec<_> = (0..count as usize).filter(|&group| sizes[group] > 0).collect();
        let examples = UInt32Array::from_iter_values(present.iter().map(|&group| examples[group]));
        Some(Self { of_rows, sizes, present, examples })
    }

    fn null_rows(column: &ArrayRef) -> Vec<usize> {
        column.logical_nulls().map(|valid| (!valid.inner()).set_indices().collect()).unwrap_or_default()
    }

    fn counts(&self, column: &ArrayRef) -> Vec<i64> {
        let mut counts = self.sizes.clone();
        Self::null_rows(column).into_iter().for_each(|row| counts[usize::from(self.of_rows[row])] -= 1);
        self.present.iter().map(|&group| counts[group]).collect()
    }

    fn sums(&self, column: &ArrayRef) -> Result<Decimal128Array> {
        let (units, mut sums) = (Units::of(column)?.wide(), vec![0i128; self.sizes.len()]);
        // Whatever lies under a NULL is added and taken away again, which wrapping undoes exactly.
        for (&group, &units) in self.of_rows.iter().zip(units.iter()) {
            sums[usize::from(group)] = sums[usize::from(group)].wrapping_add(units);
        }
        for row in Self::null_rows(column) {
            let sum = &mut sums[usize::from(self.of_rows[row])];
            *sum = sum.wrapping_sub(units[row]);
        }
        Ok(self
            .present
            .iter()
            .zip(self.counts(column))
            .map(|(&group, count)| (count > 0).then_some(sums[group]))
            .collect())
    }
}
