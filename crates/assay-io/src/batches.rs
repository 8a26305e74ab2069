//! Keeps some columns of a stream of Arrow batches.

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, UInt32Array};
use arrow::compute::{cast, concat, take};
use arrow::datatypes::DataType;
use arrow::error::ArrowError;

use crate::dense::bytes_in_use;
use crate::raw::Raw;
use crate::spool::Spool;
use crate::streamed::Fetched;
use crate::text::{Piece, Profile};
use crate::{BATCH_ROWS, IoError, nested};

const PART_ROWS: usize = 8 * BATCH_ROWS;

/// Keeps the field at each of `paths`. Those that `inferred` marks are text whose type is yet to be found.
pub(crate) fn keep_batches(
    batches: impl Iterator<Item = Result<RecordBatch, IoError>>,
    paths: &[Vec<usize>],
    inferred: &[bool],
    spool: &Spool,
    fail: &dyn Fn(ArrowError) -> IoError,
) -> Result<Fetched, IoError> {
    let mut fetched = Fetched::default();
    let mut keep = |batches: &[RecordBatch]| -> Result<(), IoError> {
        let columns = paths.iter().map(|path| gather(batches, path).map(Raw::from).map_err(fail));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        let profile = |(raw, &is_inferred)| if is_inferred { Profile::of(raw, false) } else { Profile::default() };
        let profiles = columns.iter().zip(inferred).map(profile).collect();
        fetched.bytes += columns.iter().map(|raw| bytes_in_use(&raw.array.to_data()) as u64).sum::<u64>();
        let rows = batches.iter().map(RecordBatch::num_rows).sum();
        fetched.pieces.push(Piece { rows, kept: spool.keep(columns)?, profiles });
        Ok(())
    };
    let (mut pending, mut rows) = (Vec::new(), 0);
    for batch in batches {
        let mut batch = batch?;
        while rows + batch.num_rows() >= PART_ROWS {
            let needed = PART_ROWS - std::mem::take(&mut rows);
            pending.push(batch.slice(0, needed));
            keep(&std::mem::take(&mut pending))?;
            batch = batch.slice(needed, batch.num_rows() - needed);
        }
        rows += batch.num_rows();
        pending.push(batch);
    }
    if rows > 0 {
        keep(&pending)?;
    }
    Ok(fetched)
}

/// One column of `batches` in buffers of its own, so that the columns not wanted can be freed.
fn gather(batches: &[RecordBatch], path: &[usize]) -> Result<ArrayRef, ArrowError> {
    let column =
        |batch| nested::extract(batch, path).and_then(|array| cast(&array, &nested::decoded(array.data_type())));
    let arrays = batches.iter().map(column).collect::<Result<Vec<_>, _>>()?;
    let array = match &arrays[..] {
        [only] => take(only, &UInt32Array::from_iter_values(0..only.len() as u32), None)?,
        several => concat(&several.iter().map(AsRef::as_ref).collect::<Vec<_>>())?,
    };
    Ok(if *array.data_type() == DataType::Utf8View { std::sync::Arc::new(array.as_string_view().gc()) } else { array })
}
