//! The Parquet files that a commit will add to a Delta table.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{Int64Array, RecordBatch, UInt32Array};
use arrow::compute::{concat_batches, take_record_batch};
use arrow::error::ArrowError;
use arrow::row::{RowConverter, SortField};
use delta_kernel::engine::arrow_conversion::scalar::extract_primitive_scalar;
use delta_kernel::engine::arrow_data::ArrowEngineData;
use delta_kernel::expressions::Scalar;
use delta_kernel::transaction::WriteState;
use delta_kernel::{Engine, FileMeta, KernelResult};
use delta_kernel_default_engine::build_add_file_metadata;
use delta_kernel_default_engine::parquet::DataFileMetadata;
use delta_kernel_default_engine::stats::collect_stats;
use indexmap::IndexMap;
use object_store::path::Path;
use object_store::{ObjectStoreExt, PutMode};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use url::Url;

use crate::delta::DeltaFolder;
use crate::dense::batch_bytes;
use crate::waiting::wait;

/// Of rows in memory, at which they are written.
const FILE_BYTES: usize = 128 << 20;

/// Unless they are kept, they are deleted when this is dropped.
pub(super) struct NewFiles<'a> {
    folder: &'a DeltaFolder,
    pub state: Arc<WriteState>,
    pub partitions: Vec<String>,
    pending: Vec<RecordBatch>,
    pending_bytes: usize,
    files: Vec<NewFile>,
    written: Vec<Path>,
}

pub(super) struct NewFile {
    pub location: Url,
    pub bytes: u64,
    pub rows: u64,
    /// Its entry for the log.
    pub action: RecordBatch,
}

impl<'a> NewFiles<'a> {
    pub fn new(folder: &'a DeltaFolder, state: Arc<WriteState>, partitions: Vec<String>) -> Self {
        Self {
            folder,
            state,
            partitions,
            pending: Vec::new(),
            pending_bytes: 0,
            files: Vec::new(),
            written: Vec::new(),
        }
    }

    pub fn push(&mut self, batches: Vec<RecordBatch>) -> KernelResult<u64> {
        let rows = batches.iter().map(|batch| batch.num_rows() as u64).sum();
        self.pending_bytes += batches.iter().map(batch_bytes).sum::<usize>();
        self.pending.extend(batches);
        if self.pending_bytes >= FILE_BYTES {
            self.flush()?;
        }
        Ok(rows)
    }

    /// Writes the pending rows, as one file for each partition.
    pub fn flush(&mut self) -> KernelResult<()> {
        let Some(schema) = self.pending.first().map(RecordBatch::schema) else { return Ok(()) };
        let batch = concat_batches(&schema, &std::mem::take(&mut self.pending))?;
        self.pending_bytes = 0;
        if self.partitions.is_empty() {
            return self.write(batch, None);
        }
        let (keys, others): (Vec<_>, Vec<_>) =
            (0..batch.num_columns()).partition(|&place| self.partitions.contains(schema.field(place).name()));
        let (keys, others) = (batch.project(&keys)?, batch.project(&others)?);
        let fields = keys.columns().iter().map(|key| SortField::new(key.data_type().clone()));
        let encoded = RowConverter::new(fields.collect())?.convert_columns(keys.columns())?;
        let mut groups = IndexMap::<_, Vec<u32>>::new();
        encoded.iter().zip(0..).for_each(|(key, row)| groups.entry(key).or_default().push(row));
        for rows in groups.into_values() {
            let columns = keys.schema_ref().fields().iter().zip(keys.columns());
            let values = columns
                .map(|(field, key)| Ok((field.name().clone(), extract_primitive_scalar(key, rows[0] as usize)?)));
            let values = values.collect::<KernelResult<HashMap<_, _>>>()?;
            if values.values().any(|value| matches!(value, Scalar::String(text) if text.is_empty())) {
                return Err(delta_kernel::KernelError::generic("a partition's empty text would be read back as NULL"));
            }
            self.write(take_record_batch(&others, &UInt32Array::from(rows))?, Some(values))?;
        }
        Ok(())
    }

    /// The kernel's own writer doesn't compress.
    fn write(&mut self, batch: RecordBatch, partition: Option<HashMap<String, Scalar>>) -> KernelResult<()> {
        let context = self.state.write_context_builder();
        let context =
            if let Some(values) = partition { context.with_partition_values(values) } else { context }.build()?;
        let (from, to) = (context.logical_data_schema().clone(), context.physical_data_schema());
        let handler = self.folder.engine.evaluation_handler();
        let evaluator = handler.new_expression_evaluator(from, context.logical_to_physical(), to.clone().into())?;
        let physical = ArrowEngineData::try_from_engine_data(evaluator.evaluate(&ArrowEngineData::new(batch))?)?;
        let batch = physical.record_batch();

        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties))?;
        writer.write(batch)?;
        let bytes = writer.into_inner()?;
        let location = context.write_dir().join(&format!("assay-{}.parquet", uuid::Uuid::now_v7()))?;
        let (size, rows) = (bytes.len() as u64, batch.num_rows() as u64);
        self.put(&location, bytes)?;
        let file = FileMeta::new(location.clone(), chrono::Utc::now().timestamp_millis(), size);
        let file = DataFileMetadata::new(file, collect_stats(batch, context.stats_columns(), to)?);
        let action = ArrowEngineData::try_from_engine_data(build_add_file_metadata(file, &context)?)?;
        self.files.push(NewFile { location, bytes: size, rows, action: action.record_batch().clone() });
        Ok(())
    }

    /// Takes on a file that another machine wrote. False if it isn't there whole.
    pub fn adopt(&mut self, file: NewFile) -> KernelResult<bool> {
        if !file.location.as_str().starts_with(self.folder.url.as_str()) {
            return Ok(false);
        }
        let path = Path::from_url_path(file.location.path())?;
        let size = match wait(self.folder.store.head(&path)) {
            Err(object_store::Error::NotFound { .. }) => return Ok(false),
            found => found?.size,
        };
        let is_whole = size == file.bytes;
        self.written.push(path);
        self.files.push(file);
        Ok(is_whole)
    }

    pub fn put(&mut self, location: &Url, bytes: Vec<u8>) -> KernelResult<()> {
        let path = Path::from_url_path(location.path())?;
        wait(self.folder.store.put_opts(&path, bytes.into(), PutMode::Create.into()))?;
        self.written.push(path);
        // The log must never name a file that a power cut could empty.
        if let Some(file) = location.to_file_path().ok().filter(|_| location.scheme() == "file") {
            std::fs::File::open(file)?.sync_all()?;
        }
        Ok(())
    }

    pub fn take(&mut self) -> Vec<NewFile> {
        std::mem::take(&mut self.files)
    }

    /// The files' entries for the log. Their times rise, since those order the rows, whenever each was written.
    pub fn take_actions(&mut self) -> Result<Vec<RecordBatch>, ArrowError> {
        let stamped = |(file, time): (NewFile, i64)| {
            let (schema, mut columns, _) = file.action.into_parts();
            columns[schema.index_of("modificationTime")?] = Arc::new(Int64Array::from_value(time, 1));
            RecordBatch::try_new(schema, columns)
        };
        self.take().into_iter().zip(chrono::Utc::now().timestamp_millis()..).map(stamped).collect()
    }

    pub fn keep(&mut self) {
        self.written.clear();
    }
}

impl Drop for NewFiles<'_> {
    fn drop(&mut self) {
        // No reader sees one that stays, and a vacuum removes it.
        self.written.iter().for_each(|path| drop(wait(self.folder.store.delete(path))));
    }
}
