//! A Delta table as a destination. Its new files are written first, and one commit adds them and removes the old.

use std::path::Path;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef, TimeUnit};
use assay_model::SourceSpec;
use delta_kernel::SnapshotRef;
use delta_kernel::committer::FileSystemCommitter;
use delta_kernel::engine::arrow_conversion::{TryFromArrow, TryFromKernel};
use delta_kernel::engine::arrow_data::ArrowEngineData;
use delta_kernel::schema::StructType;
use delta_kernel::transaction::create_table::{CreateTableTransaction, create_table};
use delta_kernel::transaction::{CommitResult, Transaction, UpdateTableOperation};
use delta_kernel::{KernelError, KernelResult};
use futures::TryStreamExt;
use object_store::ObjectStoreExt;

use super::Shape;
use super::delta_files::{NewFile, NewFiles};
use super::delta_form::{DeltaForm, SHARED, to_bytes};
use crate::convert::normal_type;
use crate::delta::DeltaFolder;
use crate::error::listed;
use crate::objects::Prefix;
use crate::waiting::wait;
use crate::write::lock::Lock;
use crate::write::{Ledger, Placement, WriteError, make_folder};

/// The table's log gives this application a number, which names the file that holds its ledger.
const APPLICATION: &str = "assay";
const ENGINE: &str = concat!("assay/", env!("CARGO_PKG_VERSION"));

pub(in crate::write) struct DeltaTarget {
    folder: DeltaFolder,
    /// How another machine opens it.
    location: String,
    options: Vec<(String, String)>,
    /// The commit follows this version, or fails.
    snapshot: Option<SnapshotRef>,
    pub(super) schema: Option<SchemaRef>,
    _turn: Option<Lock>,
}

pub(in crate::write) struct DeltaStaging<'a> {
    target: &'a DeltaTarget,
    change: Change,
    files: NewFiles<'a>,
    ledger_number: Option<i64>,
}

enum Change {
    Create(CreateTableTransaction),
    Update(Transaction),
}

impl DeltaTarget {
    pub fn open(spec: &SourceSpec, path: &Path, is_cancelled: &dyn Fn() -> bool) -> Result<Self, WriteError> {
        let (folder, turn) = match Prefix::of(&spec.location, &spec.access.options)? {
            Some(prefix) => (DeltaFolder::in_bucket(&prefix), None),
            None => {
                make_folder(path)?;
                (DeltaFolder::local(path), Some(Lock::acquire(path.join(".assay-lock"), is_cancelled)?))
            }
        };
        let folder = folder.map_err(WriteError::new)?;
        let snapshot = folder.has_log().and_then(|it| it.then(|| folder.snapshot(None)).transpose());
        let snapshot = snapshot.map_err(WriteError::new)?;
        let schema = snapshot.as_ref().map(|it| Schema::try_from_kernel(&*it.schema()).map(Arc::new)).transpose()?;
        let location = if turn.is_some() { folder.url.to_string() } else { spec.location.clone() };
        let target = Self { folder, location, options: spec.access.options.clone(), snapshot, schema, _turn: turn };
        if target.snapshot.is_none() && target.holds_other_files().map_err(|error| target.failed(error))? {
            return Err(WriteError::new("it holds files, and is no Delta table"));
        }
        Ok(target)
    }

    /// A vacuum of the new table would delete them.
    fn holds_other_files(&self) -> KernelResult<bool> {
        let root = self.folder.path("").map_err(KernelError::generic)?;
        let mut others = self.folder.store.list(Some(&root)).try_filter(|file| {
            let name = file.location.filename().unwrap_or_default();
            std::future::ready(file.size > 0 && !name.starts_with(['.', '_']) && !name.starts_with("assay-"))
        });
        Ok(wait(others.try_next())?.is_some())
    }

    pub fn ledger(&self) -> Result<Ledger, WriteError> {
        let read = || {
            let (Some(snapshot), Some(number)) = (&self.snapshot, self.ledger_number()?) else { return Ok(None) };
            let mut has_rows = false;
            for files in snapshot.clone().scan_builder().build()?.scan_metadata(&*self.folder.engine)? {
                has_rows = files?.visit_scan_files(has_rows, |has_rows, _| *has_rows = true)?;
            }
            let path = self.folder.path(&ledger_file(number)).map_err(KernelError::generic)?;
            Ok(has_rows.then(|| wait(async { self.folder.store.get(&path).await?.bytes().await })).transpose()?)
        };
        let text = read().map_err(|error| self.failed(error))?;
        Ok(text.map(|text| Ledger::from_json(&String::from_utf8_lossy(&text))).transpose()?.unwrap_or_default())
    }

    fn ledger_number(&self) -> KernelResult<Option<i64>> {
        self.snapshot.as_ref().map_or(Ok(None), |it| it.get_app_id_version(APPLICATION, &*self.folder.engine))
    }

    pub fn stage(&self, rows: &Schema, placement: Placement) -> Result<(Shape, DeltaStaging<'_>), WriteError> {
        let own = || Schema::new(rows.fields().iter().map(|field| stored_field(field)).collect::<Vec<_>>());
        let schema = self.schema.clone().unwrap_or_else(|| own().into());
        let shape = Shape::new(rows, &schema)?;
        let missing = schema.fields().iter().map(|it| it.name()).filter(|it| shape.schema.index_of(it).is_err());
        if shape.schema.fields().len() < schema.fields().len() {
            return Err(WriteError::new(format!("the new rows lack columns that it has: {}", listed(missing))));
        }
        let start = || {
            let (change, state, partitions) = match &self.snapshot {
                None => {
                    let change = self.create(&schema)?;
                    let state = change.write_state()?;
                    (Change::Create(change), state, Vec::new())
                }
                Some(snapshot) => {
                    let change = self.update(snapshot, !matches!(placement, Placement::Append(_)))?;
                    let (state, partitions) = (change.write_state()?, change.logical_partition_columns().to_vec());
                    (Change::Update(change), state, partitions)
                }
            };
            let files = NewFiles::new(&self.folder, state, partitions);
            Ok(DeltaStaging { target: self, change, files, ledger_number: None })
        };
        Ok((shape, start().map_err(|error| self.failed(error))?))
    }

    fn create(&self, schema: &Schema) -> KernelResult<CreateTableTransaction> {
        let table = create_table(&self.folder.url, StructType::try_from_arrow(schema)?.into(), ENGINE, true);
        // The kernel only looks for a log, which is known to be absent. It asks in a way that makes SeaweedFS list the
        // files of other tables, so it is shown an empty store.
        table.build(&*self.folder.over_nothing().engine, Box::new(FileSystemCommitter::new()))
    }

    fn update(&self, snapshot: &SnapshotRef, replaces: bool) -> KernelResult<Transaction> {
        let update = snapshot.clone().update_table(UpdateTableOperation::Write, ENGINE, true);
        let update = update.with_operation_parameters([("mode", Some(if replaces { "Overwrite" } else { "Append" }))]);
        let mut change = update.build(&*self.folder.engine, Box::new(FileSystemCommitter::new()))?;
        if replaces {
            for files in snapshot.clone().scan_builder().build()?.scan_metadata(&*self.folder.engine)? {
                change.remove_files(files?.scan_files);
            }
        }
        Ok(change)
    }

    fn failed(&self, error: KernelError) -> WriteError {
        WriteError::new(self.folder.explain(error))
    }
}

impl DeltaStaging<'_> {
    pub fn push(&mut self, batches: Vec<RecordBatch>) -> Result<u64, WriteError> {
        self.files.push(batches).map_err(|error| self.target.failed(error))
    }

    pub fn form(&self, shape: &Shape) -> Result<DeltaForm, WriteError> {
        Ok(DeltaForm {
            location: self.target.location.clone(),
            options: self.target.options.clone(),
            state: self.files.state.encode().map_err(|error| self.target.failed(error))?,
            partitions: self.files.partitions.clone(),
            columns: to_bytes(&RecordBatch::new_empty(shape.schema.clone()))?,
        })
    }

    /// Adds a file that was written by its [`form`](Self::form), and returns its count of rows.
    pub fn adopt(&mut self, piece: &[u8]) -> Result<u64, WriteError> {
        let file = NewFile::from_piece(piece)?;
        let rows = file.rows;
        match self.files.adopt(file).map_err(|error| self.target.failed(error))? {
            true => Ok(rows),
            false => Err(WriteError::new(format!("a file that a worker wrote is not there; {SHARED}"))),
        }
    }

    pub fn finish(&mut self, ledger: Option<String>) -> Result<(), WriteError> {
        let finish = || {
            self.files.flush()?;
            let Some(ledger) = ledger else { return Ok(()) };
            // By the clock, so that two runs which start from one version don't choose the same.
            let number = chrono::Utc::now().timestamp_micros().max(self.target.ledger_number()?.unwrap_or(0) + 1);
            self.ledger_number = Some(number);
            self.files.put(&self.target.folder.url.join(&ledger_file(number))?, ledger.into_bytes())
        };
        finish().map_err(|error| self.target.failed(error))
    }

    pub fn commit(self) -> Result<(), WriteError> {
        let Self { target, change, mut files, ledger_number } = self;
        let actions = files.take_actions()?;
        macro_rules! committed {
            ($change:ident) => {{
                for action in actions {
                    $change.add_files(Box::new(ArrowEngineData::new(action)));
                }
                if let Some(number) = ledger_number {
                    $change = $change.with_transaction_id(APPLICATION.into(), number);
                }
                // After a failure that leaves the commit in doubt, the files must stay.
                files.keep();
                match $change.commit(&*target.folder.engine).map_err(|error| target.failed(error))? {
                    CommitResult::Committed(_) => Ok(()),
                    CommitResult::Conflicted(_) => Err("another writer committed to it meanwhile; run again"),
                    CommitResult::Retryable(_) => Err("its log could not be written; run again"),
                }
            }};
        }
        match change {
            Change::Create(mut change) => committed!(change),
            Change::Update(mut change) => committed!(change),
        }
        .map_err(WriteError::new)
    }
}

/// A vacuum passes over folders that start with an underscore.
fn ledger_file(number: i64) -> String {
    format!("_assay/assay-ledger-{number}.json")
}

/// A new table's column. Delta has no unsigned numbers, and one kind of moment.
fn stored_field(field: &Field) -> Field {
    let data_type = match (field.data_type(), normal_type(field.data_type())) {
        (own @ (DataType::Int8 | DataType::Int16 | DataType::Int32 | DataType::Float32), _) => own.clone(),
        (_, DataType::Timestamp(..)) => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
        (_, DataType::Utf8View) => DataType::Utf8,
        (_, DataType::LargeBinary | DataType::FixedSizeBinary(_)) => DataType::Binary,
        (_, normal) => normal,
    };
    Field::new(field.name(), data_type, true)
}
