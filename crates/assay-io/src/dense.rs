//! Loops over plain buffers: values out of a dictionary, and around NULLs.

use std::sync::Arc;

use arrow::array::{ArrayData, ArrayRef, DictionaryArray, PrimitiveArray};
use arrow::buffer::{Buffer, NullBuffer, ScalarBuffer};
use arrow::datatypes::{ArrowDictionaryKeyType, ArrowNativeType};

use crate::vector::vectorized;

/// Adds the `entries` at `keys` to `out`; `None` if a key has no entry.
pub(crate) fn gather<T: Copy>(entries: &[T], keys: &[u32], out: &mut Vec<T>) -> Option<()> {
    are_below(keys, entries.len()).then_some(())?;
    out.extend(keys.iter().map(|&key| entries[key as usize]));
    Some(())
}

/// A dictionary array; `None` if a key has no word, even where it is NULL. Arrow's own check goes key by key.
pub(crate) fn coded<K: ArrowDictionaryKeyType<Native: Ord>>(
    keys: ScalarBuffer<K::Native>,
    nulls: Option<NullBuffer>,
    words: ArrayRef,
) -> Option<ArrayRef> {
    are_below(&keys, words.len()).then_some(())?;
    // SAFETY: every key is the place of a word.
    #[allow(unsafe_code)]
    Some(Arc::new(unsafe { DictionaryArray::new_unchecked(PrimitiveArray::<K>::new(keys, nulls), words) }))
}

fn are_below<K: ArrowNativeType + Ord>(keys: &[K], count: usize) -> bool {
    let Some(&first) = keys.first() else { return true };
    let (least, most) = vectorized(
        #[inline(always)]
        || keys.iter().fold((first, first), |(least, most), &key| (key.min(least), key.max(most))),
    );
    least >= K::default() && most.as_usize() < count
}

/// The bytes of an array's buffers, without what else their allocations hold.
pub(crate) fn bytes_in_use(data: &ArrayData) -> usize {
    let own = data.buffers().iter().chain(data.nulls().map(NullBuffer::buffer)).map(Buffer::len);
    own.chain(data.child_data().iter().map(bytes_in_use)).sum()
}

/// From one value for each valid row to one for each row, with zero where it is NULL.
pub(crate) fn spread<T: Copy + Default>(values: Vec<T>, nulls: Option<&NullBuffer>) -> Vec<T> {
    let Some(nulls) = nulls else { return values };
    let mut rows = Vec::with_capacity(nulls.len());
    if nulls.null_count() * 16 < nulls.len() {
        let mut rest = values.as_slice();
        for (start, end) in nulls.valid_slices() {
            let run;
            (run, rest) = rest.split_at(end - start);
            rows.resize(start, T::default());
            rows.extend_from_slice(run);
        }
        rows.resize(nulls.len(), T::default());
    } else {
        rows.resize(nulls.len(), T::default());
        nulls.valid_indices().zip(values).for_each(|(row, value)| rows[row] = value);
    }
    rows
}

pub(crate) fn batch_bytes(batch: &arrow::array::RecordBatch) -> usize {
    batch.columns().iter().map(|column| bytes_in_use(&column.to_data())).sum()
}
