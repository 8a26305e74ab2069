//! One version of a Delta table, as a source.

use std::sync::Arc;

use arrow::array::{BooleanArray, RecordBatch};
use arrow::compute::filter_record_batch;
use arrow::datatypes::Schema;
use assay_model::SourceSpec;
use assay_sql::sqlparser::ast::Expr;
use delta_kernel::engine::arrow_conversion::TryFromKernel;
use delta_kernel::engine::arrow_data::ArrowEngineData;
use delta_kernel::scan::Scan;
use delta_kernel::scan::state::{ScanFile, transform_to_logical};
use delta_kernel::schema::StructType;
use delta_kernel::{Engine, FileMeta, KernelError, KernelResult, SnapshotRef};

use super::DeltaFolder;
use crate::batches::keep_batches;
use crate::guard::guarded;
use crate::nested::{self, KeptWhole, Leaf};
use crate::source::each_file;
use crate::spool::Spool;
use crate::streamed::{Fetched, Streamed};
use crate::waiting::CANCELLED;
use crate::{Connections, IoError};

pub(crate) struct DeltaSource {
    name: String,
    folder: DeltaFolder,
    snapshot: SnapshotRef,
    leaves: Vec<Leaf>,
    is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl DeltaSource {
    /// `None` if the source is no Delta table.
    pub fn open(spec: &SourceSpec, whole: &KeptWhole, connections: &Connections) -> Result<Option<Self>, IoError> {
        let failed = |cause: String| IoError::new(&spec.location, cause);
        let folder = match DeltaFolder::find(&spec.location, &spec.root, &spec.access.options)? {
            Some(folder) => folder,
            None if spec.access.version.is_none() => return Ok(None),
            None => return Err(failed("it has a `version`, but there is no Delta table there".into())),
        };
        let snapshot = guarded(&spec.location, || snapshot(&folder, spec.access.version).map_err(failed))?;
        let schema = Schema::try_from_kernel(&*snapshot.schema()).map_err(|error| failed(error.to_string()))?;
        let name = format!("{}@v{}", spec.location.trim_end_matches('/'), snapshot.version());
        let (leaves, is_cancelled) = (nested::leaves(schema.fields(), whole), connections.is_cancelled.clone());
        Ok(Some(Self { name, folder, snapshot, leaves, is_cancelled }))
    }

    /// A scan of these top-level columns, and its files, oldest first.
    fn plan(&self, roots: &[usize]) -> KernelResult<(Scan, Vec<ScanFile>)> {
        let schema = self.snapshot.schema();
        let mut fields: Vec<_> = roots.iter().filter_map(|&root| schema.field_at_index(root)).collect();
        // Rows are counted in the files, which don't hold the partition columns.
        let partitions = self.snapshot.table_configuration().metadata().partition_columns();
        if fields.iter().all(|field| partitions.contains(field.name())) {
            fields.extend(schema.fields().find(|field| !partitions.contains(field.name())));
        }
        let schema = StructType::try_new(fields.into_iter().cloned())?;
        let scan = self.snapshot.clone().scan_builder().with_schema(schema.into()).build()?;
        let mut files = Vec::new();
        for listed in scan.scan_metadata(&*self.folder.engine)? {
            files = listed?.visit_scan_files(files, Vec::push)?;
        }
        files.sort_by(|one, other| (one.modification_time, &one.path).cmp(&(other.modification_time, &other.path)));
        Ok((scan, files))
    }

    fn load_file(&self, scan: &Scan, file: &ScanFile, paths: &[Vec<usize>], spool: &Spool) -> Result<Fetched, IoError> {
        let fail = |cause: &str| IoError::new(&self.name, format!("its file {} can't be read: {cause}", file.path));
        let failed = |error: KernelError| fail(&self.folder.explain(error));
        let (engine, root) = (&*self.folder.engine, &self.folder.url);
        let deleted = file.dv_info.get_row_indexes(engine, root).map_err(failed)?.unwrap_or_default();
        let deleted = roaring::RoaringTreemap::from_iter(deleted);
        let location = root.join(&file.path).map_err(|error| failed(error.into()))?;
        // A store knows a file by its path alone, so another bucket's would be looked for in this one.
        if location[..url::Position::BeforePath] != root[..url::Position::BeforePath] {
            return Err(fail("it lies in another store"));
        }
        let meta = FileMeta::new(location, file.modification_time, file.size.unsigned_abs());
        let batches = engine.parquet_handler().read_parquet_files(&[meta], scan.physical_schema().clone(), None);

        let mut rows = 0;
        let batches = batches.map_err(failed)?.map(|physical| {
            if (self.is_cancelled)() {
                return Err(fail(CANCELLED));
            }
            let (from, to) = (scan.physical_schema(), scan.logical_schema());
            let logical =
                physical.and_then(|data| transform_to_logical(engine, data, from, to, file.transform.clone()));
            let batch = RecordBatch::from(*logical.and_then(ArrowEngineData::try_from_engine_data).map_err(failed)?);
            let places = rows..rows + batch.num_rows() as u64;
            rows = places.end;
            if deleted.is_empty() {
                return Ok(batch);
            }
            let live: BooleanArray = places.map(|row| Some(!deleted.contains(row))).collect();
            filter_record_batch(&batch, &live).map_err(|error| failed(error.into()))
        });
        let fetched = keep_batches(batches, paths, &[], spool, &|error| failed(error.into()))?;
        match &file.stats {
            Some(logged) if logged.num_records != rows => {
                Err(fail(&format!("it has {rows} rows, and the log says {}", logged.num_records)))
            }
            _ => Ok(fetched),
        }
    }
}

impl Streamed for DeltaSource {
    fn name(&self) -> &str {
        &self.name
    }

    fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    fn delta_version(&self) -> Option<u64> {
        Some(self.snapshot.version())
    }

    fn load(&self, leaves: &[usize], _: Option<&Expr>, spool: &Spool) -> Result<Fetched, IoError> {
        let (roots, paths) = nested::project(&self.leaves, leaves);
        let failed = |error| IoError::new(&self.name, self.folder.explain(error));
        let (scan, files) = guarded(&self.name, || self.plan(&roots).map_err(failed))?;
        let fetched = each_file(&files, |file| guarded(&self.name, || self.load_file(&scan, file, &paths, spool)))?;
        let bytes = files.iter().map(|file| file.size.unsigned_abs()).sum();
        Ok(Fetched { pieces: fetched.into_iter().flat_map(|file| file.pieces).collect(), bytes, left_out: 0 })
    }
}

fn snapshot(folder: &DeltaFolder, version: Option<i64>) -> Result<SnapshotRef, String> {
    let latest = folder.snapshot(None).map_err(|cause| format!("this can't be read as a Delta table: {cause}"))?;
    let Some(version) = version else { return Ok(latest) };
    let wanted = u64::try_from(version).ok().or_else(|| latest.version().checked_add_signed(version));
    match wanted.filter(|&wanted| wanted <= latest.version()) {
        Some(wanted) if wanted == latest.version() => Ok(latest),
        Some(wanted) => {
            folder.snapshot(Some(wanted)).map_err(|cause| format!("version {wanted} can't be read: {cause}"))
        }
        None => Err(format!("it has no version {version}; the latest is {}", latest.version())),
    }
}
