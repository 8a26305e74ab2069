//! A look at a table's rows. Sensitive values are masked.

use arrow::array::{Array, AsArray, UInt32Array};
use arrow::datatypes::DataType;
use assay_engine::MASK;
use assay_io::{LoadOptions, Source, Table};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::unreadable;
use crate::loads::{self, Place};
use crate::{Error, Project, selection};

/// Longer values are cut.
const MAX_CELL_CHARACTERS: usize = 1000;

/// A column of a source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DataColumn {
    pub name: String,
    /// Such as `integer` or `decimal(9,2)`.
    #[serde(rename = "type")]
    pub column_type: String,
    pub sensitive: bool,
}

/// A table's first rows.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    pub columns: Vec<DataColumn>,
    /// Values as they arrived. `***` stands for a sensitive one.
    pub rows: Vec<Vec<Option<String>>>,
    /// The rows in the table.
    pub table_rows: u64,
}

/// The columns of a table, and up to `rows` of its first rows.
pub fn preview(project: &Project, table: &str, rows: usize) -> Result<Preview, Error> {
    let tables = &project.model().tables;
    let table = tables.get(table).ok_or_else(|| selection::unknown("there is no table", table, tables.keys()))?;
    let source = Source::open(&table.source, &table.columns).map_err(unreadable)?;
    let every = Vec::from_iter(0..source.names().len());
    let data = source.load(&every, &LoadOptions::default()).map_err(unreadable)?;
    let first = loads::batches(&data).flat_map(|place| (0..place.rows).map(move |row| (place, row)));
    read(&data, &Vec::from_iter(first.take(rows)))
}

/// The loaded columns of the rows at these places in their batches.
pub(crate) fn read(data: &Table, rows: &[(Place, usize)]) -> Result<Preview, Error> {
    let (loaded, columns): (Vec<_>, Vec<_>) = (0..data.names().len())
        .filter_map(|index| {
            let info = data.column(index)?;
            let column_type = assay_io::convert::type_name(&info.data_type);
            Some((index, DataColumn { name: info.name.clone(), column_type, sensitive: info.sensitive }))
        })
        .unzip();
    let mut cells = vec![Vec::new(); rows.len()];
    for part in std::collections::BTreeSet::from_iter(rows.iter().map(|(place, _)| place.part)) {
        let here = || rows.iter().enumerate().filter(|(_, (place, _))| place.part == part);
        let batches = here().map(|(_, (place, _))| place.batch + 1).max().unwrap_or(0);
        for (batch, arrays) in data.read(part, &loaded).map_err(unreadable)?.take(batches).enumerate() {
            let (targets, taken): (Vec<_>, Vec<_>) =
                here().filter(|(_, (place, _))| place.batch == batch).map(|(at, (_, row))| (at, *row as u32)).unzip();
            let taken = UInt32Array::from(taken);
            for (column, array) in columns.iter().zip(arrays.map_err(unreadable)?) {
                let text = arrow::compute::cast(&array.take(&taken).text(), &DataType::Utf8View).map_err(unreadable)?;
                for (place, target) in targets.iter().enumerate() {
                    let value = || if column.sensitive { MASK } else { text.as_string_view().value(place) };
                    cells[*target]
                        .push(text.is_valid(place).then(|| value().chars().take(MAX_CELL_CHARACTERS).collect()));
                }
            }
        }
    }
    Ok(Preview { columns, rows: cells, table_rows: data.rows() })
}
