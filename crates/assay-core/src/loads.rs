//! A load is one source file, named by its content. A row of it is known by that name and its place.

use std::collections::HashMap;

use arrow::buffer::BooleanBuffer;
use assay_io::IoError;
use assay_io::write::load_id;
use assay_model::Table;
use rayon::prelude::*;
use roaring::RoaringTreemap;

/// The id of each of a table's files.
pub(crate) fn ids(table: &Table, data: &assay_io::Table) -> Result<Vec<String>, IoError> {
    let id = |file| load_id(data, file, table.source.read.sheet.as_deref());
    let mut ids = (0..data.files().len()).into_par_iter().map(id).collect::<Result<Vec<_>, _>>()?;
    // To an append, a second copy of a file is the same load again. Anywhere else its rows are rows of their own.
    if !table.appends() {
        let mut copies = HashMap::new();
        for id in &mut ids {
            if let copy @ 2.. = *copies.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1_u64) {
                *id += &format!("-copy{copy}");
            }
        }
    }
    Ok(ids)
}

/// Where one batch of a table lies.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub part: usize,
    pub batch: usize,
    pub file: usize,
    /// The place of its first row in its file, from 1.
    pub first_row: u64,
    pub rows: usize,
}

/// Every batch, in source order.
pub(crate) fn batches(data: &assay_io::Table) -> impl Iterator<Item = Place> {
    let parts = data.parts().iter().enumerate();
    parts.flat_map(move |(part, it)| it.batches().map(move |batch| Place::of(data, part, batch)))
}

impl Place {
    pub(crate) fn of(data: &assay_io::Table, part: usize, batch: usize) -> Self {
        let whole = data.parts()[part];
        Self { part, batch, file: whole.file, first_row: whole.first_row_of(batch), rows: whole.rows_in(batch) }
    }
}

/// Adds the rows of a batch that `bits` marks.
pub(crate) fn add_rows(rows: &mut RoaringTreemap, first_row: u64, bits: &BooleanBuffer) {
    for (start, end) in bits.set_slices() {
        rows.insert_range(first_row + start as u64..first_row + end as u64);
    }
}

/// Marks the rows of a batch that are among `rows`.
pub(crate) fn bits(rows: &RoaringTreemap, first_row: u64, length: usize) -> BooleanBuffer {
    BooleanBuffer::collect_bool(length, |row| rows.contains(first_row + row as u64))
}
