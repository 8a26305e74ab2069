//! The project's tables as the engine reads them.

mod cache;
mod catalog;
mod column;
mod relation;
mod row_set;
mod sample;
mod scan;
mod subtotals;
mod view;

pub(crate) use catalog::{Catalog, Needs};
pub(crate) use column::{Facet, ROW_ID, TableColumn, row_id};
pub(crate) use relation::{Batch, Relation};
pub(crate) use row_set::{RowSet, TableRows};
pub(crate) use scan::{Scan, is_scan, split};
pub(crate) use subtotals::Role;
pub(crate) use view::{Selected, Selection, View};
