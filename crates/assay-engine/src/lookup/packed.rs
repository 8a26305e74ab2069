//! Keys made of integers, dates or short decimals, numbered within the ranges that they span.

use arrow::array::{Array, ArrayRef};
use assay_io::vectorized;
use rayon::prelude::*;

use super::NullKeys;
use crate::values::exact::{extremes, integers};

/// The code of a key that holds a NULL or lies outside the ranges.
pub(super) const NO_CODE: u64 = u64::MAX;

/// Gives each key within some ranges a number of its own, below [`span`](Self::span).
pub(super) struct Packing {
    /// Each column's least value, and its count of values from there.
    ranges: Vec<(i64, u64)>,
    pub span: u64,
}

impl Packing {
    /// `None` unless every key of these batches can have a code.
    pub fn covering<B: AsRef<[ArrayRef]> + Sync>(batches: &[B], nulls: NullKeys) -> Option<Self> {
        let range = |column: usize| {
            let extremes = batches.par_iter().map(|batch| {
                let key = &batch.as_ref()[column];
                extremes(key).filter(|_| nulls == NullKeys::NeverMatch || key.null_count() == 0)
            });
            let (least, greatest) =
                extremes.try_reduce(|| (i64::MAX, i64::MIN), |a, b| Some((a.0.min(b.0), a.1.max(b.1))))?;
            Some((least, if least > greatest { 0 } else { greatest.abs_diff(least).checked_add(1)? }))
        };
        let ranges = (0..batches.first()?.as_ref().len()).map(range).collect::<Option<Vec<_>>>()?;
        let span = ranges.iter().try_fold(1u64, |span, (_, count)| span.checked_mul(*count))?;
        (span < NO_CODE).then_some(Self { ranges, span })
    }

    pub fn codes(&self, keys: &[ArrayRef]) -> Vec<u64> {
        let mut codes = vec![0u64; keys.first().map_or(0, |key| key.len())];
        for (place, (key, &(least, count))) in keys.iter().zip(&self.ranges).enumerate() {
            let Some(values) = integers(key) else { return vec![NO_CODE; key.len()] };
            vectorized(
                #[inline(always)]
                || {
                    for (code, value) in codes.iter_mut().zip(values.iter()) {
                        let offset = value.wrapping_sub(least) as u64;
                        let earlier = if place == 0 { 0 } else { code.wrapping_mul(count) };
                        *code =
                            if (offset < count) & (*code != NO_CODE) { earlier.wrapping_add(offset) } else { NO_CODE };
                    }
                },
            );
            if let Some(valid) = key.nulls() {
                (!valid.inner()).set_indices().for_each(|row| codes[row] = NO_CODE);
            }
        }
        codes
    }
}

/// A set of codes, one bit each.
pub(super) struct CodeSet(Vec<u64>);

impl CodeSet {
    pub fn new(span: u64) -> Self {
        Self(vec![0; span.div_ceil(64) as usize])
    }

    /// Whether the code was new. [`NO_CODE`] always is, and is never held.
    #[inline]
    pub fn insert(&mut self, code: u64) -> bool {
        let Some(word) = self.0.get_mut((code / 64) as usize) else { return true };
        let before = *word;
        *word |= 1 << (code % 64);
        *word != before
    }

    #[inline]
    pub fn contains(&self, code: u64) -> bool {
        self.0.get((code / 64) as usize).is_some_and(|word| word >> (code % 64) & 1 == 1)
    }
}
