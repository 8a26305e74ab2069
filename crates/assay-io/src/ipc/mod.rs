//! Arrow IPC, as a file (Feather) or a stream. It has no index of rows, so the wanted columns are read once and kept.

mod frames;

use std::io::BufReader;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, RecordBatchReader, UInt32Array};
use arrow::compute::{cast, concat, take};
use arrow::datatypes::DataType;
use arrow::error::ArrowError;
use arrow::ipc::reader::{FileReader, StreamReader};

use self::frames::Layout;
use crate::files::Pinned;
use crate::guard::guarded;
use crate::nested::{self, KeptWhole, Leaf};
use crate::spool::Spool;
use crate::text::Piece;
use crate::{BATCH_ROWS, IoError};

const PART_ROWS: usize = 8 * BATCH_ROWS;

#[derive(Debug)]
pub(crate) struct ArrowFile {
    pub leaves: Vec<Leaf>,
    file: Pinned,
    layout: Layout,
}

impl ArrowFile {
    pub fn open(file: Pinned, whole: &KeptWhole) -> Result<Self, IoError> {
        let layout = guarded(&file.name, || Ok(frames::verify(&file.open()?)))?;
        let layout =
            layout.ok_or_else(|| file.error("this is not an Arrow file or stream, or it is damaged or cut short"))?;
        let schema = guarded(&file.name, || Ok(reader(&file, layout, None)?.schema()))?;
        let mut leaves = nested::leaves(schema.fields(), whole);
        leaves.iter_mut().for_each(|leaf| leaf.data_type = nested::decoded(&leaf.data_type));
        Ok(Self { leaves, file, layout })
    }

    pub fn load(&self, columns: &[usize], spool: &Spool) -> Result<Vec<Piece>, IoError> {
        let mut roots: Vec<_> = columns.iter().map(|&column| self.leaves[column].path[0]).collect();
        roots.sort_unstable();
        roots.dedup();
        let project = |path: &[usize]| [&[roots.partition_point(|&root| root < path[0])], &path[1..]].concat();
        let paths: Vec<_> = columns.iter().map(|&column| project(&self.leaves[column].path)).collect();
        let piece = |batches: &[RecordBatch]| -> Result<Piece, IoError> {
            let arrays = paths.iter().map(|path| gather(batches, path).map_err(|error| damaged(&self.file, &error)));
            let kept = spool.keep(arrays.map(|array| Ok(array?.into())).collect::<Result<_, _>>()?)?;
            Ok(Piece { rows: batches.iter().map(RecordBatch::num_rows).sum(), kept, profiles: Vec::new() })
        };
        guarded(&self.file.name, || {
            let (mut pieces, mut pending, mut rows) = (Vec::new(), Vec::new(), 0);
            for batch in reader(&self.file, self.layout, Some(roots.clone()))? {
                let mut batch = batch.map_err(|error| damaged(&self.file, &error))?;
                if batch.num_rows() > u32::MAX as usize {
                    return Err(self.file.error("the file is damaged: a batch claims billions of rows"));
                }
                while rows + batch.num_rows() >= PART_ROWS {
                    let needed = PART_ROWS - std::mem::take(&mut rows);
                    pending.push(batch.slice(0, needed));
                    pieces.push(piece(&std::mem::take(&mut pending))?);
                    batch = batch.slice(needed, batch.num_rows() - needed);
                }
                rows += batch.num_rows();
                pending.push(batch);
            }
            if rows > 0 {
                pieces.push(piece(&pending)?);
            }
            Ok(pieces)
        })
    }
}

fn reader(file: &Pinned, layout: Layout, roots: Option<Vec<usize>>) -> Result<Box<dyn RecordBatchReader>, IoError> {
    let (bytes, failed) = (BufReader::new(file.open()?), |error| damaged(file, &error));
    Ok(match layout {
        Layout::File => Box::new(FileReader::try_new(bytes, roots).map_err(failed)?),
        Layout::Stream => Box::new(StreamReader::try_new(bytes, roots).map_err(failed)?),
    })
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

fn damaged(file: &Pinned, error: &ArrowError) -> IoError {
    // The other errors may quote values.
    let is_safe = matches!(error, ArrowError::IoError(..) | ArrowError::IpcError(_) | ArrowError::ParseError(_));
    let detail = if is_safe { format!(" ({error})") } else { String::new() };
    file.error(format!("this is not an Arrow file or stream, or it is damaged{detail}"))
}
