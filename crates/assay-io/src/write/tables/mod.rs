//! Destinations that are tables, of PostgreSQL or Delta Lake. They keep their own columns, and commit by themselves.

mod copy;
mod delta;
mod delta_files;
mod delta_form;
mod postgres;
mod shape;
mod transaction;

use std::path::{Path, PathBuf};

use arrow::array::RecordBatch;
use arrow::datatypes::{Schema, SchemaRef};
use assay_model::{Access, Service, SourceSpec};

use self::delta::{DeltaStaging, DeltaTarget};
pub use self::delta_form::DeltaForm;
use self::postgres::{PostgresStaging, PostgresTarget};
pub(super) use self::shape::{POSTGRES_TYPE, Shape};
pub use self::transaction::Transactions;
pub(super) use self::transaction::commit_together;
use super::{Ledger, Placement, WriteError, real_path};
use crate::database::Address;
use crate::files::local_path;
use crate::objects;

/// A table that no other run can change unnoticed.
pub(super) enum Held {
    Postgres(PostgresTarget),
    Delta(DeltaTarget),
}

/// Rows that a table's readers can't see yet.
pub(super) enum Staging<'a> {
    Postgres(PostgresStaging<'a>),
    Delta(Box<DeltaStaging<'a>>),
}

/// What to call the table that `spec` names, and a path that is the same however `spec` spells it.
pub(super) fn identify(spec: &SourceSpec) -> Result<(String, PathBuf), String> {
    let SourceSpec { location, root, access: Access { table, .. }, .. } = spec;
    match Service::of(location) {
        Some(Service::Postgres) => {
            let address = Address::parse(Service::Postgres, location, root).map_err(|error| error.to_string())?;
            let table = table.as_deref().ok_or("it needs a `table`")?;
            Ok((address.naming(Some(table)), postgres::identity(&address, table)?))
        }
        Some(service) if service.is_database() => Err("PostgreSQL is the only database that is written to".into()),
        Some(_) => {
            let (bucket, key) = objects::split(location).map_err(|error| error.to_string())?;
            Ok((location.clone(), Path::new(&bucket.replacen("s3a:", "s3:", 1)).join(key)))
        }
        None => {
            let path = local_path(location).map_err(|error| error.to_string())?;
            Ok((location.clone(), real_path(&root.join(path))))
        }
    }
}

impl Held {
    pub fn take(
        spec: &SourceSpec,
        path: &Path,
        transactions: &Transactions,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Self, WriteError> {
        Ok(match Service::of(&spec.location) {
            Some(Service::Postgres) => Self::Postgres(PostgresTarget::lock(spec, transactions, is_cancelled)?),
            _ => Self::Delta(DeltaTarget::open(spec, path, is_cancelled)?),
        })
    }

    /// `None` if the table is yet to be made.
    pub fn schema(&self) -> Option<&SchemaRef> {
        match self {
            Self::Postgres(table) => table.schema.as_ref(),
            Self::Delta(table) => table.schema.as_ref(),
        }
    }

    /// A table that somebody has emptied holds no load, whatever was recorded.
    pub fn ledger(&self) -> Result<Ledger, WriteError> {
        match self {
            Self::Postgres(table) => table.ledger(),
            Self::Delta(table) => table.ledger(),
        }
    }

    pub fn stage(&self, rows: &Schema, placement: Placement) -> Result<(Shape, Staging<'_>), WriteError> {
        Ok(match self {
            Self::Postgres(table) => table.stage(rows, placement).map(|(shape, it)| (shape, Staging::Postgres(it)))?,
            Self::Delta(table) => table.stage(rows, placement).map(|(shape, it)| (shape, Staging::Delta(it.into())))?,
        })
    }
}

impl Staging<'_> {
    /// Adds rows of the staging's [`Shape`], and returns their count.
    pub fn push(&mut self, batches: Vec<RecordBatch>) -> Result<u64, WriteError> {
        match self {
            Self::Postgres(staging) => staging.push(&batches),
            Self::Delta(staging) => staging.push(batches),
        }
    }

    pub fn finish(&mut self, ledger: Option<&Ledger>) -> Result<(), WriteError> {
        let ledger = ledger.map(serde_json::to_string).transpose()?;
        match self {
            Self::Postgres(staging) => staging.ledger = ledger,
            Self::Delta(staging) => staging.finish(ledger)?,
        }
        Ok(())
    }
}

impl std::fmt::Debug for Held {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Held")
    }
}

impl std::fmt::Debug for Staging<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Staging")
    }
}
