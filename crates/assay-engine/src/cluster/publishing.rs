//! A destination's rows, read and encoded by workers. The driver puts their pieces in order in its one staged file.

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};
use arrow::buffer::BooleanBuffer;
use assay_io::write::{Columns, Form, WriteError, Writer, stretches};
use assay_io::{BATCH_ROWS, Table};
use serde::{Deserialize, Serialize};

use super::{Driver, Failure, Lane, Task, Work};
use crate::error::{Error, Result};
use crate::spill::{Put, piece};
use crate::table::{Relation, RowSet};

/// A job's pieces wait on disk until it ends, so a large table takes several jobs.
const STRETCHES_PER_JOB: usize = 512;

/// What a destination takes of a table. Batches go by their part and their place in it.
pub struct Selection<'a> {
    pub columns: &'a Columns,
    pub rows: &'a dyn Fn(usize, usize) -> BooleanBuffer,
    /// Changes a batch's columns, or adds to them. With it, the rows themselves come back.
    pub complete: Option<&'a Complete<'a>>,
}

type Complete<'a> = dyn Fn(usize, usize, Vec<ArrayRef>) -> Vec<ArrayRef> + 'a;

/// Some parts, each with the wanted rows of its batches.
type Stretch = Vec<(usize, Vec<RowSet>)>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub table: String,
    /// A piece with the destination's columns and no rows.
    fields: Vec<u8>,
    sources: Vec<usize>,
    form: Option<Form>,
    stretches: Vec<Stretch>,
}

/// A worker's errors are the destination's, like those of reading and encoding here.
fn failed(error: Error) -> WriteError {
    if let Error::Cancelled = error { WriteError::Cancelled } else { WriteError::new(error) }
}

fn io(error: WriteError) -> Error {
    Error::Io(error.to_string())
}

impl Driver {
    pub fn fill(&self, relation: &Arc<Relation>, wanted: &Selection, writer: &mut Writer) -> Result<(), WriteError> {
        let (table, form) = (&relation.table, writer.form().filter(|_| wanted.complete.is_none()));
        let rows_of = |part: usize| {
            let batches = 0..table.parts()[part].rows.div_ceil(BATCH_ROWS);
            let rows: Vec<_> = batches.map(|batch| RowSet::of(&(wanted.rows)(part, batch))).collect();
            (!rows.iter().all(RowSet::is_empty)).then_some((part, rows))
        };
        for job in stretches(table).chunks(STRETCHES_PER_JOB) {
            let stretches = job.iter().map(|parts| parts.clone().filter_map(rows_of).collect::<Stretch>());
            let stretches: Vec<_> = stretches.filter(|stretch| !stretch.is_empty()).collect();
            if stretches.is_empty() {
                continue;
            }
            let request = Request {
                table: relation.name.clone(),
                fields: piece::of_batch(&RecordBatch::new_empty(wanted.columns.schema([]))).map_err(failed)?,
                sources: wanted.columns.sources().to_vec(),
                form,
                stretches: stretches.clone(),
            };
            let sent = self.run(Work::over(stretches.len(), Task::Encode(request))).map_err(failed)?;
            let mut pieces = (0..stretches.len()).flat_map(|slot| sent.pieces(slot));
            if form.is_some() {
                pieces.try_for_each(|piece| writer.append(piece.map_err(failed)?))?;
                continue;
            }
            let batches = stretches.iter().flatten().flat_map(|(part, rows)| {
                rows.iter().enumerate().filter(|(_, rows)| !rows.is_empty()).map(|(batch, _)| (*part, batch))
            });
            writer.extend(batches.zip(pieces).map(|((part, batch), piece)| {
                let columns = piece::rows(piece).map_err(failed)?.columns().to_vec();
                Ok(wanted.complete.iter().fold(columns, |columns, complete| complete(part, batch, columns)))
            }))?;
        }
        Ok(())
    }
}

impl Request {
    /// Sends each of the lane's stretches to the slot of its place.
    pub fn perform(&self, table: &Table, lane: Lane, put: &Put) -> Result<(), Failure> {
        let schema = piece::rows(Ok(self.fields.clone()))?.schema();
        let columns = Columns::of(&schema, self.sources.clone());
        for slot in lane.share(self.stretches.len()) {
            let mut batches = self.stretches[slot].iter().flat_map(|(part, rows)| take(table, *part, rows, &columns));
            let sent = match self.form {
                Some(form) => form.encode(&schema, batches, |piece| put(slot, piece).map_err(failed)).map_err(io),
                None => batches.try_for_each(|columns| put(slot, &piece::of_columns(columns.map_err(io)?)?)),
            };
            sent.map_err(|error| Failure(slot, error))?;
        }
        Ok(())
    }
}

/// The wanted rows of each batch that has any.
fn take<'a>(
    table: &'a Table,
    part: usize,
    wanted: &'a [RowSet],
    columns: &'a Columns,
) -> Box<dyn Iterator<Item = Result<Vec<ArrayRef>, WriteError>> + 'a> {
    let batches = match table.read(part, &Vec::from_iter(0..table.names().len())) {
        Ok(batches) => batches.zip(wanted).filter(|(cells, rows)| cells.is_err() || !rows.is_empty()),
        Err(error) => return Box::new(std::iter::once(Err(error.into()))),
    };
    Box::new(batches.map(|(cells, rows)| {
        let cells = cells?;
        columns.take(&cells, &rows.bits(cells[0].values().len()))
    }))
}
