//! One run's evidence file, joined with the decisions about it.

use std::fmt::Display;
use std::fs::File;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray, TimestampMicrosecondArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use assay_engine::records::violations::{self, time_type};
use assay_io::BATCH_ROWS;
use assay_io::write::{RECORD_FORMAT, RECORD_FORMAT_KEY};
use assay_store::{Decision, Disposition, RunSummary};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReaderBuilder, RowSelection};
use roaring::RoaringTreemap;

use crate::Error;
use crate::history::Connection;

/// The columns of a reject: its id, a violation's, and its disposition.
pub(super) fn schema() -> SchemaRef {
    let text = |name| Arc::new(Field::new(name, DataType::Utf8, true));
    let mut fields = vec![Arc::new(Field::new("id", DataType::Int64, false))];
    fields.extend(violations::schema().fields().iter().cloned());
    fields.extend([
        text("disposition"),
        text("decided_by"),
        Field::new("decided_at", time_type(), true).into(),
        text("reason"),
    ]);
    Arc::new(Schema::new(fields))
}

pub(crate) struct Evidence {
    path: PathBuf,
    records: u64,
    decisions: Vec<Decision>,
}

impl Evidence {
    /// `None` if the run had no violations, or they were pruned.
    pub(crate) fn of(connection: &Connection, run: &RunSummary) -> Result<Option<Self>, Error> {
        let Some(name) = &run.evidence else { return Ok(None) };
        let decisions = connection.call(connection.store.decisions(&run.run_id))?;
        Ok(Some(Self { path: connection.evidence_file(name), records: run.violations, decisions }))
    }

    /// Whether the file is on this machine.
    pub(crate) fn is_here(&self) -> bool {
        self.path.exists()
    }

    /// The ids of all records, or of those that have `disposition` now.
    pub(crate) fn ids(&self, disposition: Option<Disposition>) -> RoaringTreemap {
        let mut ids = RoaringTreemap::new();
        if disposition.is_none_or(|wanted| wanted == Disposition::Open) {
            ids.insert_range(1..self.records + 1);
        }
        for decision in self.decisions.iter().filter(|_| disposition.is_some()) {
            if Some(decision.disposition) == disposition { ids |= &decision.records } else { ids -= &decision.records }
        }
        ids
    }

    /// Those of `ids` that pass a test. `test` gets a batch of `columns`, and gives a verdict for each record.
    pub(crate) fn matching(
        &self,
        ids: &RoaringTreemap,
        columns: &[&str],
        test: impl Fn(&RecordBatch) -> Vec<bool>,
    ) -> Result<RoaringTreemap, Error> {
        let mut found = RoaringTreemap::new();
        self.read(ids, columns, |ids, batch| {
            found.extend(ids.iter().zip(test(&batch)).filter(|(_, passes)| *passes).map(|(id, _)| id));
            Ok(())
        })?;
        Ok(found)
    }

    /// Gives `take` the records with these `ids`, in batches of [`schema`].
    pub(super) fn rejects(
        &self,
        ids: &RoaringTreemap,
        mut take: impl FnMut(&RecordBatch) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // For each wanted record, the place of the decision in force, counted from 1.
        let mut in_force = vec![0_u32; ids.max().map_or(0, |last| last as usize + 1)];
        for (decision, place) in self.decisions.iter().zip(1..) {
            (&decision.records & ids).iter().for_each(|id| in_force[id as usize] = place);
        }
        let stored = violations::schema();
        let names: Vec<_> = stored.fields().iter().map(|field| field.name().as_str()).collect();
        self.read(ids, &names, |ids, batch| {
            let decisions = || {
                ids.iter()
                    .map(|&id| (in_force[id as usize] as usize).checked_sub(1).map(|place| &self.decisions[place]))
            };
            let text = |of: fn(Option<&Decision>) -> Option<&str>| {
                Arc::new(decisions().map(of).collect::<StringArray>()) as ArrayRef
            };
            let times: TimestampMicrosecondArray = decisions().map(|it| Some(it?.at.timestamp_micros())).collect();
            let mut columns: Vec<ArrayRef> =
                vec![Arc::new(Int64Array::from_iter_values(ids.iter().map(|&id| id as i64)))];
            columns.extend_from_slice(batch.columns());
            columns.extend([
                text(|it| Some(it.map_or(Disposition::Open, |it| it.disposition).as_str())),
                text(|it| Some(&it?.by)),
                Arc::new(times.with_data_type(time_type())),
                text(|it| Some(&it?.reason)),
            ]);
            take(&RecordBatch::try_new(schema(), columns).map_err(|error| self.unreadable(error))?)
        })
    }

    fn read(
        &self,
        ids: &RoaringTreemap,
        columns: &[&str],
        mut take: impl FnMut(&[u64], RecordBatch) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if ids.is_empty() {
            return Ok(());
        }
        let reader = self.open()?;
        let projection = ProjectionMask::columns(reader.parquet_schema(), columns.iter().copied());
        let selection = RowSelection::from_consecutive_ranges(places(ids), self.records as usize);
        let reader =
            reader.with_projection(projection).with_row_selection(selection).with_batch_size(BATCH_ROWS).build();
        let mut ids = ids.iter();
        for batch in reader.map_err(|error| self.unreadable(error))? {
            let batch = batch.map_err(|error| self.unreadable(error))?;
            take(&ids.by_ref().take(batch.num_rows()).collect::<Vec<_>>(), batch)?;
        }
        Ok(())
    }

    fn open(&self) -> Result<ParquetRecordBatchReaderBuilder<File>, Error> {
        let file = File::open(&self.path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                self.unreadable("it is not there; evidence stays beside the project that made the run")
            }
            _ => self.unreadable(error),
        })?;
        let reader = ParquetRecordBatchReaderBuilder::try_new(file).map_err(|error| self.unreadable(error))?;
        let footer = reader.metadata().file_metadata();
        let pairs = footer.key_value_metadata().into_iter().flatten();
        let format = pairs
            .filter(|pair| pair.key == RECORD_FORMAT_KEY)
            .find_map(|pair| pair.value.as_ref()?.parse::<u32>().ok());
        if format > Some(RECORD_FORMAT) {
            return Err(self.unreadable("a newer Assay wrote it"));
        }
        let has = |field: &Arc<Field>| {
            reader.schema().field_with_name(field.name()).is_ok_and(|it| it.data_type() == field.data_type())
        };
        if footer.num_rows() as u64 != self.records || !violations::schema().fields().iter().all(has) {
            return Err(self.unreadable("it is not the file that the run wrote"));
        }
        Ok(reader)
    }

    fn unreadable(&self, cause: impl Display) -> Error {
        Error::Io(format!("cannot read the evidence in {}: {cause}", self.path.display()))
    }
}

/// Ids, which count from 1, as stretches of places in the file.
fn places(ids: &RoaringTreemap) -> impl Iterator<Item = Range<usize>> {
    let mut ids = ids.iter().peekable();
    std::iter::from_fn(move || {
        let first = ids.next()?;
        let mut last = first;
        while let Some(next) = ids.next_if_eq(&(last + 1)) {
            last = next;
        }
        Some(first as usize - 1..last as usize)
    })
}
