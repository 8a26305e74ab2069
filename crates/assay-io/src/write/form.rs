//! All that another machine needs to write rows for a destination.

use arrow::array::ArrayRef;
use arrow::datatypes::SchemaRef;
use serde::{Deserialize, Serialize};

use super::WriteError;
use super::csv_file::Stretch;
use super::parquet_file::ParquetFile;
use super::tables::DeltaForm;

pub(super) type Rows = Result<Vec<ArrayRef>, WriteError>;

/// How a destination's rows are encoded.
#[derive(Clone, Serialize, Deserialize)]
pub enum Form {
    /// A piece is a file of one row group.
    Parquet,
    /// A piece is some lines, and then their count of rows.
    Text { delimiter: u8 },
    /// A piece names a file that has been written into the table's folder, and that no commit has added yet.
    Delta(DeltaForm),
}

impl Form {
    /// Gives pieces for [`Writer::append`](super::Writer::append).
    pub fn encode(
        &self,
        schema: &SchemaRef,
        batches: impl Iterator<Item = Rows>,
        mut give: impl FnMut(&[u8]) -> Result<(), WriteError>,
    ) -> Result<(), WriteError> {
        let mut batches = batches.peekable();
        while batches.peek().is_some() {
            match self {
                Self::Delta(table) => table.write(schema, &mut batches, &mut give)?,
                Self::Parquet => {
                    let (mut file, factory) = ParquetFile::create(Vec::new(), schema.clone())?;
                    let mut group = factory.start()?;
                    while let Some(columns) = batches.next_if(|_| !group.is_full()) {
                        group.write(&columns?)?;
                    }
                    file.push(group.close()?)?;
                    give(&file.finish(None)?)?;
                }
                Self::Text { delimiter } => {
                    let (mut lines, mut rows) = (Stretch::new(*delimiter), 0);
                    while let Some(columns) = batches.next_if(|_| !lines.is_full()) {
                        rows += lines.write(&columns?)?;
                    }
                    give(&[lines.close()?.as_slice(), &rows.to_le_bytes()].concat())?;
                }
            }
        }
        Ok(())
    }
}
