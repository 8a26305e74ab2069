//! Moves plain values into place: out of a dictionary, and around NULLs.

use arrow::buffer::NullBuffer;

/// Adds the `entries` at `keys` to `out`; `None` if a key has no entry.
pub(crate) fn gather<T: Copy>(entries: &[T], keys: &[u32], out: &mut Vec<T>) -> Option<()> {
    let Some(last) = entries.len().checked_sub(1) else { return keys.is_empty().then_some(()) };
    let mut largest = 0;
    out.extend(keys.iter().map(|&key| {
        largest = largest.max(key);
        entries[last.min(key as usize)]
    }));
    (largest as usize <= last).then_some(())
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
