//! Partners that are already known for each row.

use arrow::array::{ArrayRef, AsArray, BooleanBufferBuilder};
use arrow::buffer::{BooleanBuffer, ScalarBuffer};
use arrow::datatypes::Int64Type;

use super::Matches;

#[derive(Debug)]
pub(crate) struct ByRow {
    /// The ids of the rows that have a partner, in rising order.
    rows: ScalarBuffer<i64>,
    /// Unless given, the nth of those rows has the nth partner.
    partners: Option<ScalarBuffer<u32>>,
}

impl ByRow {
    pub(super) fn new(rows: Vec<i64>) -> Self {
        Self { rows: rows.into(), partners: None }
    }

    pub(super) fn of(rows: &ArrayRef) -> Self {
        Self { rows: rows.as_primitive::<Int64Type>().values().clone(), partners: None }
    }

    pub(super) fn with_partners(self, partners: ScalarBuffer<u32>) -> Self {
        Self { partners: Some(partners), ..self }
    }

    pub fn find_run(&self, first_row: u64, count: usize) -> Matches {
        let first = first_row as i64;
        let mut found = BooleanBufferBuilder::new(count);
        found.append_n(count, false);
        let mut partners = vec![0; count];
        let [start, end] = [first, first + count as i64].map(|bound| self.rows.partition_point(|&row| row < bound));
        for place in start..end {
            let row = (self.rows[place] - first) as usize;
            found.set_bit(row, true);
            partners[row] = self.partner(place);
        }
        Matches::new(found.finish(), partners)
    }

    pub fn find(&self, rows: &[i64]) -> Matches {
        let places: Vec<_> = rows.iter().map(|row| self.rows.binary_search(row).ok()).collect();
        Matches::new(
            BooleanBuffer::from_iter(places.iter().map(Option::is_some)),
            places.iter().map(|place| place.map_or(0, |place| self.partner(place))).collect(),
        )
    }

    fn partner(&self, place: usize) -> u32 {
        self.partners.as_ref().map_or(place as u32, |partners| partners[place])
    }
}
