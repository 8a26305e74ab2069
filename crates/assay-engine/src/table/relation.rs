//! One loaded table.

use std::fmt;
use std::sync::{Arc, OnceLock};

use arrow::datatypes::DataType;
use assay_io::{BATCH_ROWS, Cells, Table};
use assay_sql::find_column;
use foldhash::HashMap;

use super::cache::ColumnCache;
use super::{Facet, TableColumn, TableRows};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::values::TEXT;

pub(crate) struct Relation {
    pub name: String,
    pub table: Arc<Table>,
    pub context: Arc<Context>,
    /// Set once the table has been judged.
    pub accepted: OnceLock<Result<Arc<TableRows>>>,
    places: HashMap<String, usize>,
    cache: ColumnCache,
}

/// Some columns of up to [`BATCH_ROWS`] neighbouring rows.
pub(crate) struct Batch {
    /// Its place in its part.
    pub index: usize,
    pub first_row: u64,
    pub rows: usize,
    pub cells: Vec<Cells>,
}

impl Relation {
    pub(super) fn new(name: &str, table: Table, context: &Arc<Context>) -> Self {
        Self {
            name: name.to_owned(),
            places: table.names().iter().cloned().zip(0..).collect(),
            cache: ColumnCache::new(&table, context.clone()),
            table: Arc::new(table),
            context: context.clone(),
            accepted: OnceLock::new(),
        }
    }

    /// The place of the column with exactly this name.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    /// The column that a rule calls `name`.
    pub fn column(&self, name: &str) -> Result<TableColumn> {
        let place = self.place_of(name).map_or_else(|| find_column(self.table.names(), name), Ok);
        self.column_at(place.map_err(|error| Error::MissingColumn {
            column: name.to_owned(),
            message: format!("table `{}`: {error}", self.name),
        })?)
    }

    pub fn column_at(&self, index: usize) -> Result<TableColumn> {
        let info = self.table.column(index).ok_or_else(|| {
            Error::rule(format!("column `{}` of `{}` was not loaded", self.table.names()[index], self.name))
        })?;
        Ok(TableColumn { index, info: info.clone(), from_text_file: self.table.is_text() })
    }

    /// The column and form that a name in an expression stands for, with its type.
    pub fn field(&self, name: &str) -> Result<(usize, Facet, DataType)> {
        if let Some(&index) = self.places.get(name) {
            return Ok((index, Facet::Value, self.column_at(index)?.info.data_type));
        }
        let derived = Facet::DERIVED.into_iter().find_map(|facet| {
            let index = *self.places.get(name.strip_suffix(facet.suffix())?)?;
            Some((index, facet, if facet == Facet::Arrived { DataType::Boolean } else { TEXT }))
        });
        derived.ok_or_else(|| Error::rule(format!("table `{}` has no column `{name}`", self.name)))
    }

    /// Announces a scan, so that columns which several scans want are decoded once.
    pub fn expect(&self, columns: &[usize]) {
        columns.iter().for_each(|&column| self.cache.expect(column));
    }

    pub fn read(&self, part: usize, columns: &[usize]) -> Result<impl Iterator<Item = Result<Batch>> + Send + use<>> {
        let kept =
            columns.iter().map(|&column| self.cache.get(&self.table, part, column)).collect::<Result<Vec<_>>>()?;
        let unkept: Vec<_> =
            columns.iter().zip(&kept).filter(|(_, kept)| kept.is_none()).map(|(&column, _)| column).collect();
        let mut stream = (!unkept.is_empty()).then(|| self.table.read(part, &unkept)).transpose()?;
        let (first_row, rows) = (self.table.parts()[part].first_row, self.table.parts()[part].rows);
        let (control, name) = (self.context.options.control.clone(), self.name.clone());

        Ok((0..rows.div_ceil(BATCH_ROWS)).map(move |index| {
            control.proceed()?;
            let start = index * BATCH_ROWS;
            let rows = (rows - start).min(BATCH_ROWS);
            let mut fresh = stream.as_mut().and_then(Iterator::next).transpose()?.unwrap_or_default().into_iter();
            let cells = kept.iter().map(|kept| {
                let cells = kept.as_ref().map_or_else(|| fresh.next(), |batches| batches.get(index).cloned());
                cells.filter(|cells| cells.values().len() == rows)
            });
            let cells = cells.collect::<Option<_>>();
            let cells = cells.ok_or_else(|| Error::Io(format!("`{name}` has fewer rows than its files declare")))?;
            Ok(Batch { index, first_row: first_row + start as u64, rows, cells })
        }))
    }
}

impl fmt::Debug for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
