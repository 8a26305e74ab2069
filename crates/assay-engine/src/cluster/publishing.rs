//! A destination's rows, read and written by workers. The driver takes their pieces in order, for its one commit.

use arrow::array::{ArrayRef, RecordBatch};
use arrow::buffer::BooleanBuffer;
use assay_io::Table;
use assay_io::write::{Columns, Form, WriteError, Writer};
use serde::{Deserialize, Serialize};

use super::parts::{PartsFolder, Place, SLOTS_PER_JOB};
use super::{Failure, Lane, Task, Work};
use crate::JudgedRows;
use crate::error::{Error, Result};
use crate::records::rejected::Provenance;
use crate::spill::{Put, piece};
use crate::table::RowSet;

/// What a destination takes of a table. Batches go by their part and their place in it.
pub struct Selection<'a> {
    pub columns: &'a Columns,
    pub rows: &'a dyn Fn(usize, usize) -> BooleanBuffer,
    /// For a quarantine.
    pub provenance: Option<&'a Provenance>,
}

/// Some parts, each with what is wanted of its batches.
type Stretch = Vec<(usize, Vec<Wanted>)>;

#[derive(Serialize, Deserialize)]
struct Wanted {
    rows: RowSet,
    /// The rows that fail each check, for a quarantine.
    failures: Vec<(usize, RowSet)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RowsRequest {
    pub table: String,
    /// A piece with the columns that are taken from the table, and no rows.
    fields: Vec<u8>,
    sources: Vec<usize>,
    provenance: Option<Provenance>,
    form: Option<Form>,
    place: Place,
    stretches: Vec<Stretch>,
}

/// A worker's errors are the destination's, like those of reading and encoding here.
fn failed(error: Error) -> WriteError {
    if let Error::Cancelled = error { WriteError::Cancelled } else { WriteError::new(error) }
}

impl JudgedRows {
    /// Has the workers read some of the rows again, and write them for a destination.
    pub fn fill_from_workers(&self, wanted: &Selection, writer: &mut Writer) -> Result<(), WriteError> {
        self.fill(wanted, writer).map_err(|error| writer.blame(error))
    }

    fn fill(&self, wanted: &Selection, writer: &mut Writer) -> Result<(), WriteError> {
        let driver = self.driver().map_err(failed)?;
        let (form, folder) = (writer.form()?, PartsFolder::new(writer.parts_folder().as_deref()));
        for job in writer.stretches(self.table()).chunks(SLOTS_PER_JOB) {
            let stretches =
                job.iter().map(|parts| parts.clone().filter_map(|part| self.wanted(wanted, part)).collect());
            let stretches: Vec<Stretch> = stretches.filter(|stretch: &Stretch| !stretch.is_empty()).collect();
            let slots = stretches.len();
            if slots == 0 {
                continue;
            }
            let request = RowsRequest {
                table: self.name().to_owned(),
                fields: piece::of_batch(&RecordBatch::new_empty(wanted.columns.schema([]))).map_err(failed)?,
                sources: wanted.columns.sources().to_vec(),
                provenance: wanted.provenance.cloned(),
                form: form.clone(),
                place: folder.place(),
                stretches,
            };
            let sent = driver.run(Work::over(slots, Task::WriteRows(request.into()))).map_err(failed)?;
            let mut pieces = (0..slots).flat_map(|slot| sent.pieces(slot)).map(|receipt| folder.collect(receipt));
            match form {
                Some(_) => pieces.try_for_each(|piece| writer.append(piece.map_err(failed)?))?,
                None => writer.extend(pieces.map(|it| Ok(piece::rows(it).map_err(failed)?.columns().to_vec())))?,
            }
        }
        Ok(())
    }

    /// `None` if no row of the part is wanted.
    fn wanted(&self, selection: &Selection, part: usize) -> Option<(usize, Vec<Wanted>)> {
        let wanted = |batch| {
            let rows = RowSet::of(&(selection.rows)(part, batch));
            let is_explained = selection.provenance.is_some() && !rows.is_empty();
            let failures = if is_explained { self.failures(part, batch) } else { Vec::new() };
            Wanted { rows, failures: failures.iter().map(|(check, failed)| (*check, RowSet::of(failed))).collect() }
        };
        let batches: Vec<_> = self.table().parts()[part].batches().map(wanted).collect();
        batches.iter().any(|batch| !batch.rows.is_empty()).then_some((part, batches))
    }
}

impl RowsRequest {
    /// Sends the receipts of each of the lane's stretches to the slot of its place.
    pub fn perform(&self, table: &Table, lane: Lane, put: &Put) -> Result<(), Failure> {
        let columns = Columns::of(&piece::rows(Ok(self.fields.clone()))?.schema(), self.sources.clone());
        let schema = columns.schema(self.provenance.iter().flat_map(|_| Provenance::fields()));
        for slot in lane.share(self.stretches.len()) {
            let give = |piece: &[u8]| put(slot, &self.place.hand_over(piece)?);
            let mut batches = self.stretches[slot].iter().flat_map(|(part, it)| self.take(table, *part, it, &columns));
            let sent = match &self.form {
                Some(form) => form.encode(&schema, batches, |piece| give(piece).map_err(failed)).map_err(Error::from),
                None => batches.try_for_each(|columns| give(&piece::of_columns(columns?)?)),
            };
            sent.map_err(|error| Failure(slot, error))?;
        }
        Ok(())
    }

    /// The wanted rows of each batch that has any.
    fn take<'a>(
        &'a self,
        table: &'a Table,
        part: usize,
        wanted: &'a [Wanted],
        columns: &'a Columns,
    ) -> Box<dyn Iterator<Item = Result<Vec<ArrayRef>, WriteError>> + 'a> {
        let batches = match table.read(part, &Vec::from_iter(0..table.names().len())) {
            Ok(batches) => batches.zip(wanted).enumerate(),
            Err(error) => return Box::new(std::iter::once(Err(error.into()))),
        };
        let batches = batches.filter(|(_, (cells, wanted))| cells.is_err() || !wanted.rows.is_empty());
        Box::new(batches.map(move |(batch, (cells, wanted))| {
            let cells = cells?;
            let length = cells[0].values().len();
            let rows = wanted.rows.bits(length);
            let taken = columns.take(&cells, &rows)?;
            let Some(provenance) = &self.provenance else { return Ok(taken) };
            let failures: Vec<_> =
                wanted.failures.iter().map(|(check, failed)| (*check, failed.bits(length))).collect();
            Ok(provenance.complete(table, (part, batch), &rows, &failures, taken))
        }))
    }
}
