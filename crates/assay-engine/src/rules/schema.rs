//! How a table's columns differ from those that it should have.

use arrow::datatypes::DataType;
use assay_io::ColumnInfo;
use assay_io::convert::{data_type, type_name};
use assay_model::ColumnType;
use assay_sql::find_column;

use crate::table::Relation;

/// A column's type, as far as its values tell.
#[derive(Debug, Clone)]
pub(crate) struct SeenType {
    data_type: DataType,
    is_inferred: bool,
    has_no_value: bool,
}

impl SeenType {
    pub fn of(column: &ColumnInfo) -> Self {
        Self { data_type: column.data_type.clone(), is_inferred: column.inferred, has_no_value: column.all_null }
    }

    pub fn stated(column_type: ColumnType) -> Self {
        Self { data_type: data_type(column_type), is_inferred: false, has_no_value: false }
    }

    pub fn matches(&self, other: &Self) -> bool {
        self.has_no_value
            || other.has_no_value
            || self.data_type == other.data_type
            || self.fits(other)
            || other.fits(self)
    }

    /// An inferred decimal's digits say only what this load happened to hold.
    fn fits(&self, other: &Self) -> bool {
        let DataType::Decimal128(precision, scale) = self.data_type else { return false };
        let whole = |precision: u8, scale: i8| i16::from(precision) - i16::from(scale);
        self.is_inferred
            && match other.data_type {
                DataType::Float64 => true,
                DataType::Decimal128(room, places) | DataType::Decimal256(room, places) => {
                    other.is_inferred || (scale <= places && whole(precision, scale) <= whole(room, places))
                }
                _ => false,
            }
    }
}

impl std::fmt::Display for SeenType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&type_name(&self.data_type))
    }
}

/// A column that a table should have.
pub(crate) struct Expected {
    pub name: String,
    /// `None` allows any.
    pub of_type: Option<SeenType>,
    pub is_optional: bool,
}

impl Expected {
    /// The columns of a reference, which must all be loaded for their types to count.
    pub fn all_of(reference: &Relation) -> Vec<Self> {
        let expect = |(index, name): (usize, &String)| Self {
            name: name.clone(),
            of_type: reference.table.column(index).map(SeenType::of),
            is_optional: false,
        };
        reference.table.names().iter().enumerate().map(expect).collect()
    }
}

pub(crate) struct Differences {
    /// For each expected column, its place in the table.
    pub places: Vec<Option<usize>>,
    pub missing: Vec<String>,
    pub extra: Vec<String>,
    /// "total is string, not float"
    pub retyped: Vec<String>,
}

impl Differences {
    pub fn between(table: &Relation, expected: &[Expected]) -> Self {
        let names = table.table.names();
        // A column answers for one name, and an exact name comes first.
        let mut places: Vec<_> = expected.iter().map(|column| table.place_of(&column.name)).collect();
        let mut is_taken = vec![false; names.len()];
        places.iter().flatten().for_each(|&place| is_taken[place] = true);
        for (place, column) in places.iter_mut().zip(expected).filter(|(place, _)| place.is_none()) {
            *place =
                find_column(names, &column.name).ok().filter(|&found| !std::mem::replace(&mut is_taken[found], true));
        }
        let (mut missing, mut retyped) = (Vec::new(), Vec::new());
        for (place, column) in places.iter().zip(expected) {
            match (place.map(|place| table.table.column(place).map(SeenType::of)), &column.of_type) {
                (None, _) if !column.is_optional => missing.push(column.name.clone()),
                (Some(Some(found)), Some(wanted)) if !found.matches(wanted) => {
                    retyped.push(format!("{} is {found}, not {wanted}", column.name));
                }
                _ => {}
            }
        }
        let extra =
            names.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken).map(|(name, _)| name.clone()).collect();
        Self { places, missing, extra, retyped }
    }

    /// One sentence for each kind of difference, naming every column.
    pub fn notes(&self) -> Vec<String> {
        let kinds = [("missing", &self.missing, ", "), ("extra", &self.extra, ", "), ("retyped", &self.retyped, "; ")];
        let found = kinds.into_iter().filter(|(_, columns, _)| !columns.is_empty());
        found.map(|(kind, columns, separator)| format!("{kind}: {}", columns.join(separator))).collect()
    }

    /// A sentence on the first two columns that are in the wrong order, if any are.
    pub fn disorder(&self, table: &Relation) -> Option<String> {
        let (places, names) = (Vec::from_iter(self.places.iter().flatten()), table.table.names());
        let pair = places.windows(2).find(|pair| pair[0] > pair[1])?;
        Some(format!("out of order: {} should come before {}", names[*pair[0]], names[*pair[1]]))
    }
}
