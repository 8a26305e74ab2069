//! A Delta table's new files, written by a machine other than the one that commits them.

use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::Schema;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use delta_kernel::transaction::WriteState;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Shape;
use super::delta_files::{NewFile, NewFiles};
use crate::delta::DeltaFolder;
use crate::objects::Prefix;
use crate::write::WriteError;

/// All that it takes to write files for one commit. It may hold secrets.
#[derive(Clone, Serialize, Deserialize)]
pub struct DeltaForm {
    /// A bucket's URL as the project has it, or a `file:` URL.
    pub(super) location: String,
    pub(super) options: Vec<(String, String)>,
    pub(super) state: Vec<u8>,
    pub(super) partitions: Vec<String>,
    /// The table's columns, as a batch without rows.
    pub(super) columns: Vec<u8>,
}

/// The first line of a piece. The file's entry for the log follows it.
#[derive(Serialize, Deserialize)]
struct Heading {
    location: String,
    bytes: u64,
    rows: u64,
}

impl DeltaForm {
    /// Gives a piece for each file.
    pub(in crate::write) fn write(
        &self,
        rows: &Schema,
        batches: impl Iterator<Item = Result<Vec<ArrayRef>, WriteError>>,
        mut give: impl FnMut(&[u8]) -> Result<(), WriteError>,
    ) -> Result<(), WriteError> {
        let (folder, shape) = (self.folder()?, Shape::new(rows, &from_bytes(&self.columns)?.schema())?);
        let failed = |error| WriteError::new(folder.explain(error));
        let state = WriteState::decode(&self.state).map_err(failed)?;
        let mut files = NewFiles::new(&folder, state, self.partitions.clone());
        for columns in batches {
            files.push(vec![shape.fit(&columns?)?]).map_err(failed)?;
        }
        files.flush().map_err(failed)?;
        files.take().iter().try_for_each(|file| give(&file.to_piece()?))?;
        files.keep();
        Ok(())
    }

    fn folder(&self) -> Result<DeltaFolder, WriteError> {
        let path = Url::parse(&self.location).ok().filter(|url| url.scheme() == "file");
        let folder = match path.and_then(|url| url.to_file_path().ok()) {
            Some(path) => DeltaFolder::local(&path),
            None => {
                Prefix::of(&self.location, &self.options)?.as_ref().map_or(Err(String::new()), DeltaFolder::in_bucket)
            }
        };
        folder.map_err(|cause| WriteError::new(format!("a worker can't open it ({cause}); {SHARED}")))
    }
}

pub(super) const SHARED: &str = "every worker must be able to write to the same table at the same place";

impl NewFile {
    fn to_piece(&self) -> Result<Vec<u8>, WriteError> {
        let heading = Heading { location: self.location.to_string(), bytes: self.bytes, rows: self.rows };
        Ok([serde_json::to_vec(&heading)?, to_bytes(&self.action)?].join(&b'\n'))
    }

    pub(super) fn from_piece(piece: &[u8]) -> Result<Self, WriteError> {
        let (heading, action) = piece.split_at(memchr::memchr(b'\n', piece).map_or(0, |end| end + 1));
        let Heading { location, bytes, rows } = serde_json::from_slice(heading)?;
        Ok(Self { location: location.parse().map_err(WriteError::new)?, bytes, rows, action: from_bytes(action)? })
    }
}

pub(super) fn to_bytes(batch: &RecordBatch) -> Result<Vec<u8>, WriteError> {
    let mut writer = StreamWriter::try_new(Vec::new(), batch.schema_ref())?;
    writer.write(batch)?;
    Ok(writer.into_inner()?)
}

fn from_bytes(bytes: &[u8]) -> Result<RecordBatch, WriteError> {
    StreamReader::try_new(bytes, None)?.next().transpose()?.ok_or_else(|| WriteError::new("a piece came empty"))
}
