//! Partners that were found ahead of the pass, and are read back a part at a time.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, new_empty_array};
use arrow::buffer::ScalarBuffer;
use arrow::compute::concat;
use arrow::datatypes::{DataType, Int64Type};
use assay_io::Table;

use super::Matches;
use super::index::{NO_ROW, row_count};
use crate::error::Result;
use crate::spill::{Put, Shelf, piece};
use crate::values::bits::bits;

/// The partners of one part's rows.
pub(crate) struct Slab {
    first_row: u64,
    /// By the row's place in the part.
    partners: ScalarBuffer<u32>,
    columns: Arc<[ArrayRef]>,
}

/// The place of the part that has this row.
pub(crate) fn part_of(table: &Table, row: u64) -> usize {
    table.parts().partition_point(|part| part.first_row <= row) - 1
}

/// Puts rows in the slots of their parts. The columns are their ids, rising, and then those of their partners.
pub(super) fn put_by_part(table: &Table, columns: &[ArrayRef], put: &Put) -> Result<()> {
    let (ids, mut start) = (columns[0].as_primitive::<Int64Type>().values(), 0);
    while let Some(&first) = ids.get(start) {
        let place = part_of(table, first as u64);
        let end = table.parts()[place].first_row + table.parts()[place].rows as u64;
        let length = ids[start..].partition_point(|&id| (id as u64) < end);
        put(place, &piece::of_columns(columns.iter().map(|column| column.slice(start, length)))?)?;
        start += length;
    }
    Ok(())
}

impl Slab {
    pub(super) fn read(shelf: &Shelf, table: &Table, part: usize, types: &[DataType]) -> Result<Self> {
        let (first_row, rows) = (table.parts()[part].first_row, row_count(table.parts()[part].rows)?);
        let pieces = shelf.pieces(part).map(piece::rows).collect::<Result<Vec<_>>>()?;
        let ids = pieces.iter().flat_map(|piece| piece.column(0).as_primitive::<Int64Type>().values());
        let mut partners = vec![NO_ROW; rows as usize];
        ids.zip(0..).for_each(|(&id, partner)| partners[(id as u64 - first_row) as usize] = partner);
        let column = |(place, data_type): (usize, &DataType)| {
            let pieces: Vec<&dyn Array> = pieces.iter().map(|piece| piece.column(place + 1).as_ref()).collect();
            Ok(if pieces.is_empty() { new_empty_array(data_type) } else { concat(&pieces)? })
        };
        let columns = types.iter().enumerate().map(column).collect::<Result<_>>()?;
        Ok(Self { first_row, partners: partners.into(), columns })
    }

    pub fn has(&self, row: u64) -> bool {
        (self.first_row..self.first_row + self.partners.len() as u64).contains(&row)
    }

    pub fn find(&self, rows: &[i64]) -> Matches {
        let partners: Vec<_> = rows.iter().map(|&row| self.partners[(row as u64 - self.first_row) as usize]).collect();
        let found = bits(&partners, |partner| partner != NO_ROW);
        Matches { columns: Some(self.columns.clone()), ..Matches::new(found, partners) }
    }
}
