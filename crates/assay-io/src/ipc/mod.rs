//! Arrow IPC, as a file (Feather) or a stream. It has no index of rows, so the wanted columns are read once and kept.

mod frames;

use std::io::BufReader;

use arrow::array::RecordBatchReader;
use arrow::error::ArrowError;
use arrow::ipc::reader::{FileReader, StreamReader};

use self::frames::Layout;
use crate::IoError;
use crate::batches::keep_batches;
use crate::files::Pinned;
use crate::guard::guarded;
use crate::nested::{self, KeptWhole, Leaf};
use crate::spool::Spool;
use crate::text::Piece;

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
        let (roots, paths) = nested::project(&self.leaves, columns);
        let failed = |error| damaged(&self.file, &error);
        guarded(&self.file.name, || {
            let batches = reader(&self.file, self.layout, Some(roots))?.map(|batch| match batch.map_err(failed)? {
                batch if batch.num_rows() > u32::MAX as usize => {
                    Err(self.file.error("the file is damaged: a batch claims billions of rows"))
                }
                batch => Ok(batch),
            });
            Ok(keep_batches(batches, &paths, &[], spool, &failed)?.pieces)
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

fn damaged(file: &Pinned, error: &ArrowError) -> IoError {
    // The other errors may quote values.
    let is_safe = matches!(error, ArrowError::IoError(..) | ArrowError::IpcError(_) | ArrowError::ParseError(_));
    let detail = if is_safe { format!(" ({error})") } else { String::new() };
    file.error(format!("this is not an Arrow file or stream, or it is damaged{detail}"))
}
