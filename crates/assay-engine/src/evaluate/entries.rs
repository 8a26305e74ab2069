//! An expression's results for the entries of a dictionary, kept for as long as batches share it.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, DictionaryArray, Int32Array, new_null_array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::{cast, concat, take};
use arrow::datatypes::Int32Type;

use crate::error::Result;
use crate::values::TEXT;
use crate::values::bits::bits;

pub(super) struct Memo {
    dictionary: ArrayRef,
    /// `None` if some entry can't be evaluated: it may be in no row that counts.
    results: Option<Results>,
}

enum Results {
    /// A verdict for each entry, and the one for NULL.
    Verdicts { of_entries: Vec<bool>, shared: Option<bool>, of_null: Option<bool> },
    /// A value for each entry, and then one for NULL.
    Values(ArrayRef),
}

impl Memo {
    /// `evaluate` is given the entries, followed by a NULL.
    pub fn new(dictionary: &ArrayRef, evaluate: impl FnOnce(ArrayRef) -> Result<ArrayRef>) -> Result<Self> {
        let entries = concat(&[&cast(dictionary, &TEXT)?, &new_null_array(&TEXT, 1)])?;
        let results = evaluate(entries).ok().map(|results| {
            let verdicts = results.as_boolean_opt().map(|all| (all.slice(0, dictionary.len()), all.iter().next_back()));
            match verdicts {
                Some((verdicts, Some(of_null))) if verdicts.null_count() == 0 => Results::Verdicts {
                    of_entries: verdicts.values().iter().collect(),
                    shared: [false, true]
                        .into_iter()
                        .find(|&all| verdicts.true_count() == usize::from(all) * verdicts.len()),
                    of_null,
                },
                _ => Results::Values(results),
            }
        });
        Ok(Self { dictionary: dictionary.clone(), results })
    }

    pub fn is_of(&self, dictionary: &ArrayRef) -> bool {
        Arc::ptr_eq(&self.dictionary, dictionary) || self.dictionary.to_data().ptr_eq(&dictionary.to_data())
    }

    /// The result for each row.
    pub fn spread(&self, column: &DictionaryArray<Int32Type>) -> Result<Option<ArrayRef>> {
        let keys = column.keys();
        Ok(match &self.results {
            None => None,
            Some(Results::Verdicts { of_entries, shared, of_null }) => {
                let verdicts = match shared {
                    Some(true) => BooleanBuffer::new_set(keys.len()),
                    Some(false) => BooleanBuffer::new_unset(keys.len()),
                    None => bits(keys.values(), |key| of_entries.get(key as usize).copied().unwrap_or(false)),
                };
                Some(Arc::new(match (keys.nulls().map(NullBuffer::inner), of_null) {
                    (Some(present), Some(true)) => BooleanArray::from(&verdicts | &!present),
                    (Some(present), Some(false)) => BooleanArray::from(&verdicts & present),
                    _ => BooleanArray::new(verdicts, keys.nulls().cloned()),
                }))
            }
            Some(Results::Values(values)) if keys.null_count() == 0 => Some(take(values, keys, None)?),
            Some(Results::Values(values)) => {
                let null_entry = self.dictionary.len() as i32;
                Some(take(
                    values,
                    &Int32Array::from_iter_values(keys.iter().map(|key| key.unwrap_or(null_entry))),
                    None,
                )?)
            }
        })
    }
}
