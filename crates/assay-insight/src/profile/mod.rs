//! What a table's columns hold, in bounded memory.
//!
//! Each column is read once, on its own. Its values are counted exactly until there are too many different ones. From
//! there, a sample of the different values gives their number, and a sample of the rows gives all else.

mod describe;
mod distinct;
pub(crate) mod pattern;
mod shapes;
mod summary;
mod value;

use assay_io::{LoadOptions, Source, Table};
use chrono::{DateTime, Utc};
use rayon::prelude::*;

pub(crate) use distinct::Distinct;
pub use shapes::{ColumnProfile, HistogramBin, Profile, Quantile, ValueCount};
pub(crate) use summary::Summary;
pub(crate) use value::{Kind, Value, each_value};

use crate::{ReadError, Stop};

/// The bytes of one table's parsed text that stay in memory. The rest goes to a temporary file.
pub(crate) const MEMORY: usize = 128 << 20;

/// Reads a table, and describes each of its columns.
pub fn profile(table: &assay_model::Table, now: DateTime<Utc>, stop: Stop) -> Result<Profile, ReadError> {
    profile_with(table, now, stop, |_| false)
}

/// Like [`profile`]; the columns that `is_secret` picks are masked too.
pub(crate) fn profile_with(
    table: &assay_model::Table,
    now: DateTime<Utc>,
    stop: Stop,
    is_secret: fn(&Summary) -> bool,
) -> Result<Profile, ReadError> {
    let loaded = load(table, MEMORY, |_, _| true)?;
    let columns = each_summary(&loaded, stop, |summary| {
        let mut column = describe::column(&summary);
        if summary.sensitive || is_secret(&summary) {
            column.mask();
        }
        column
    })?;
    loaded.verify_unchanged()?;
    Ok(Profile { table: table.name.clone(), taken_at: now, rows: loaded.rows(), columns, hints: loaded.hints().into() })
}

/// Loads the columns that `is_wanted` picks by place and name.
pub(crate) fn load(
    table: &assay_model::Table,
    memory: usize,
    is_wanted: impl Fn(usize, &str) -> bool,
) -> Result<Table, ReadError> {
    let source = Source::open(&table.source, &table.columns)?;
    let wanted: Vec<_> = (0..source.names().len()).filter(|&place| is_wanted(place, &source.names()[place])).collect();
    Ok(source.load(&wanted, &LoadOptions { memory })?)
}

/// Sums up each loaded column. A summary is large, so only what `keep` makes of it is held.
pub(crate) fn each_summary<T: Send>(
    table: &Table,
    stop: Stop,
    keep: impl Fn(Summary) -> T + Sync,
) -> Result<Vec<T>, ReadError> {
    let loaded: Vec<_> = (0..table.names().len()).filter_map(|place| Some((place, table.column(place)?))).collect();
    loaded.into_par_iter().map(|(place, info)| Summary::of(table, place, info, stop).map(&keep)).collect()
}
