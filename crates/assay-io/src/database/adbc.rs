//! Any database, through its ADBC driver.

use std::sync::Arc;

use adbc_core::options::{AdbcVersion, OptionConnection, OptionDatabase, OptionValue};
use adbc_core::{Connection, Database, Driver, LOAD_FLAG_DEFAULT, Optionable, Statement};
use adbc_driver_manager::{ManagedConnection, ManagedDriver};
use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, RecordBatchReader};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, SchemaRef};
use arrow::error::ArrowError;
use assay_model::SourceSpec;
use assay_sql::sqlparser::ast::Expr;
use parking_lot::Mutex;

use super::{Relation, dotted, quote};
use crate::batches::keep_batches;
use crate::convert::spell_each;
use crate::nested::{self, KeptWhole, Leaf};
use crate::secrets::Secrets;
use crate::spool::Spool;
use crate::streamed::{Fetched, Streamed};
use crate::waiting::CANCELLED;
use crate::{Connections, IoError};

/// The drivers of databases that read double quotes as text.
const QUOTE_WITH_BACKTICKS: [&str; 4] = ["bigquery", "databricks", "mysql", "spark"];

pub(crate) struct AdbcTable {
    name: String,
    relation: Relation,
    quote_mark: char,
    schema: SchemaRef,
    leaves: Vec<Leaf>,
    connection: Mutex<ManagedConnection>,
    secrets: Secrets,
    is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl AdbcTable {
    pub fn open(
        driver: &str,
        spec: &SourceSpec,
        whole: &KeptWhole,
        connections: &Connections,
    ) -> Result<Self, IoError> {
        let table = spec.access.table.as_deref().map(dotted);
        let library = driver.rsplit(std::path::is_separator).next().unwrap_or(driver);
        let name = format!("{library}/{}", table.as_deref().unwrap_or("(query)"));
        let secrets = Secrets::of(&spec.location, &spec.access.options);
        let failed = |cause: String| IoError::new(&name, secrets.hide(cause.trim()));
        let relation = Relation::new(spec, table).map_err(failed)?;
        relation.refuse_semicolons().map_err(failed)?;

        let mut connection = connect(driver, spec).map_err(failed)?;
        let none = format!("SELECT * FROM {} WHERE 1 = 0", relation.sql);
        let schema =
            execute(&mut connection, &none, |rows| Ok(rows.schema())).map_err(|error| failed(error.message))?;
        let mut leaves = nested::leaves(schema.fields(), whole);
        for leaf in &mut leaves {
            let is_uuid = is_uuid(schema.field(leaf.path[0]));
            leaf.data_type = if is_uuid { DataType::Utf8View } else { nested::decoded(&leaf.data_type) };
        }
        let has_backticks = QUOTE_WITH_BACKTICKS.iter().any(|known| library.to_lowercase().contains(known));
        let (quote_mark, is_cancelled) = (if has_backticks { '`' } else { '"' }, connections.is_cancelled.clone());
        Ok(Self { name, relation, quote_mark, schema, leaves, connection: connection.into(), secrets, is_cancelled })
    }

    fn error(&self, cause: impl std::fmt::Display) -> IoError {
        IoError::new(&self.name, self.secrets.hide(cause).trim())
    }

    /// Spells UUIDs, and refuses columns other than those that were asked for.
    fn as_described(&self, batch: &RecordBatch, roots: &[usize]) -> Result<RecordBatch, ArrowError> {
        let column = |(place, &root): (usize, &usize)| {
            let expected = self.schema.field(root);
            let found = batch.schema_ref().fields().get(place);
            if found.is_none_or(|found| (found.name(), found.data_type()) != (expected.name(), expected.data_type())) {
                return Err(ArrowError::SchemaError("the driver gave other columns than it described".into()));
            }
            let array = batch.column(place);
            Ok((expected.name(), if is_uuid(expected) { spell_uuids(array)? } else { array.clone() }))
        };
        match roots {
            [] => Ok(batch.clone()),
            _ => RecordBatch::try_from_iter(roots.iter().enumerate().map(column).collect::<Result<Vec<_>, _>>()?),
        }
    }
}

impl Streamed for AdbcTable {
    fn name(&self) -> &str {
        &self.name
    }

    fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    /// PostgreSQL's driver gives decimals as text.
    fn is_inferred(&self, leaf: usize) -> bool {
        let Leaf { path, data_type, .. } = &self.leaves[leaf];
        *data_type == DataType::Utf8 && is_tagged(self.schema.field(path[0]), "numeric")
    }

    fn load(&self, leaves: &[usize], _: Option<&Expr>, spool: &Spool) -> Result<Fetched, IoError> {
        let (roots, paths) = nested::project(&self.leaves, leaves);
        let list: Vec<_> = roots.iter().map(|&root| quote(self.schema.field(root).name(), self.quote_mark)).collect();
        let list = if list.is_empty() { "1 AS one".into() } else { list.join(", ") };
        let inferred: Vec<_> = leaves.iter().map(|&leaf| self.is_inferred(leaf)).collect();
        let keep = |rows: Box<dyn RecordBatchReader + Send>| {
            let batches = rows.map(|batch| match batch {
                _ if (self.is_cancelled)() => Err(self.error(CANCELLED)),
                batch => batch.and_then(|batch| self.as_described(&batch, &roots)).map_err(|error| self.error(error)),
            });
            Ok(keep_batches(batches, &paths, &inferred, spool, &|error| self.error(error)))
        };
        let select = format!("SELECT {list} FROM {}", self.relation.sql);
        execute(&mut self.connection.lock(), &select, keep).map_err(|error| self.error(error.message))?
    }
}

fn connect(driver: &str, spec: &SourceSpec) -> Result<ManagedConnection, String> {
    let is_path = driver.contains(std::path::is_separator);
    let library = if is_path { std::path::absolute(spec.root.join(driver)).unwrap_or_default() } else { driver.into() };
    let (entry, options): (Vec<_>, Vec<_>) = spec.access.options.iter().partition(|(key, _)| key == "entrypoint");
    let entry = entry.first().map(|(_, name)| name.as_bytes());
    let mut driver = ManagedDriver::load_from_name(library, entry, AdbcVersion::V110, LOAD_FLAG_DEFAULT, None)
        .map_err(|error| format!("the ADBC driver can't be loaded: {}", error.message))?;

    let url = (!spec.location.is_empty()).then(|| (OptionDatabase::Uri, spec.location.as_str().into()));
    let options = options.iter().map(|(key, value)| (key.as_str().into(), OptionValue::from(value.as_str())));
    let connection = driver.new_database_with_opts(url.into_iter().chain(options)).and_then(|it| it.new_connection());
    let mut connection = connection.map_err(|error| format!("cannot connect: {}", error.message))?;
    // Not every driver has transactions. In one that has, nothing is ever committed.
    let _ = connection.set_option(OptionConnection::AutoCommit, "false".into());
    Ok(connection)
}

/// The rows can be read only while their statement lives.
fn execute<T>(
    connection: &mut ManagedConnection,
    select: &str,
    read: impl FnOnce(Box<dyn RecordBatchReader + Send>) -> adbc_core::error::Result<T>,
) -> adbc_core::error::Result<T> {
    let mut statement = connection.new_statement()?;
    statement.set_sql_query(select)?;
    read(statement.execute()?)
}

/// Whether a field's metadata names this as its type in the database.
fn is_tagged(field: &Field, kind: &str) -> bool {
    let opaque = format!("\"type_name\":\"{kind}\"");
    field.metadata().values().any(|value| value == kind || value.replace(' ', "").contains(&opaque))
}

fn is_uuid(field: &Field) -> bool {
    matches!(field.data_type(), DataType::Binary | DataType::FixedSizeBinary(16))
        && (field.extension_type_name() == Some("arrow.uuid") || is_tagged(field, "uuid"))
}

fn spell_uuids(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let bytes = cast(array, &DataType::Binary)?;
    let bytes = bytes.as_binary::<i32>();
    Ok(spell_each(bytes.len(), bytes.nulls().cloned(), &mut |row, out| {
        out.extend(uuid::Uuid::from_slice(bytes.value(row)).map(|uuid| uuid.to_string()));
    }))
}
