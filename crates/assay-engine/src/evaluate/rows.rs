//! The rows that an expression is evaluated on.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, Int64Array, UInt32Array};
use arrow::buffer::BooleanBuffer;
use arrow::compute::{nullif, take};
use assay_io::Cells;
use assay_io::convert::widen;

use crate::error::Result;
use crate::lookup::Matches;
use crate::table::{Batch, Facet};

/// A batch, some rows of one, or the entries of one column's dictionary.
pub(crate) struct Rows {
    count: usize,
    first_row: u64,
    /// Their places in the batch, unless they are all of it.
    places: Option<UInt32Array>,
    inputs: Inputs,
    /// The results of the probes made so far, by their places in the program.
    pub(super) matches: Vec<Option<Arc<Matches>>>,
}

enum Inputs {
    Cells(Vec<Cells>),
    Entries(ArrayRef),
}

impl Rows {
    pub fn of(batch: Batch) -> Self {
        let Batch { rows: count, first_row, cells, .. } = batch;
        Self { count, first_row, places: None, inputs: Inputs::Cells(cells), matches: Vec::new() }
    }

    pub(super) fn of_entries(entries: ArrayRef) -> Self {
        Self { count: entries.len(), first_row: 0, places: None, inputs: Inputs::Entries(entries), matches: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The place in the table of its batch's first row.
    pub fn first_row(&self) -> u64 {
        self.first_row
    }

    pub fn cells(&self, slot: usize) -> Option<&Cells> {
        match &self.inputs {
            Inputs::Cells(cells) => cells.get(slot),
            Inputs::Entries(_) => None,
        }
    }

    pub fn take(&self, rows: &UInt32Array) -> Result<Self> {
        let inputs = match &self.inputs {
            Inputs::Cells(cells) => Inputs::Cells(cells.iter().map(|cells| cells.take(rows)).collect()),
            Inputs::Entries(entries) => Inputs::Entries(take(entries, rows, None)?),
        };
        let places = match &self.places {
            Some(places) => take(places, rows, None)?.as_primitive().clone(),
            None => rows.clone(),
        };
        Ok(Self { count: rows.len(), first_row: self.first_row, places: Some(places), inputs, matches: Vec::new() })
    }

    /// The first row's place in the table, if the others follow it without gaps.
    pub(super) fn run_start(&self) -> Option<u64> {
        self.places.is_none().then_some(self.first_row)
    }

    /// Their places in the table, in rising order.
    pub(super) fn ids(&self) -> Int64Array {
        let first = self.first_row as i64;
        match &self.places {
            Some(places) => places.unary(|place| first + i64::from(place)),
            None => Int64Array::from_iter_values(first..first + self.count as i64),
        }
    }

    pub(super) fn field(&self, slot: usize, facet: Facet) -> Result<ArrayRef> {
        let cells = match &self.inputs {
            Inputs::Cells(cells) => &cells[slot],
            Inputs::Entries(entries) => return Ok(entries.clone()),
        };
        Ok(match facet {
            Facet::Value => cells.values().clone(),
            Facet::Original => cells.text(),
            Facet::Text => match cells.values().logical_nulls() {
                Some(valid) => nullif(&widen(&cells.text()), &BooleanArray::from(!valid.inner()))?,
                None => cells.text(),
            },
            Facet::Arrived => {
                let arrived =
                    cells.arrived().map_or_else(|| BooleanBuffer::new_set(self.count), |valid| valid.into_inner());
                Arc::new(BooleanArray::from(arrived))
            }
        })
    }
}
