//! The Parquet files that a commit will add to a Delta table.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{RecordBatch, UInt32Array};
use arrow::compute::{concat_batches, take_record_batch};
use arrow::row::{RowConverter, SortField};
use delta_kernel::engine::arrow_conversion::scalar::extract_primitive_scalar;
use delta_kernel::engine::arrow_data::ArrowEngineData;
use delta_kernel::expressions::Scalar;
use delta_kernel::transaction::WriteState;
use delta_kernel::{Engine, EngineData, FileMeta, KernelResult};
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
use crate::waiting::wait;

/// Of rows in memory, at which they are written.
const FILE_BYTES: usize = 128 << 20;

/// Unless they are kept, they are deleted when this is dropped.
pub(super) struct NewFiles<'a> {
    folder: &'a DeltaFolder,
    state: Arc<WriteState>,
    partitions: Vec<String>,
    pending: Vec<RecordBatch>,
    actions: Vec<Box<dyn EngineData>>,
    written: Vec<Path>,
}

impl<'a> NewFiles<'a> {
    pub fn new(folder: &'a DeltaFolder, state: Arc<WriteState>, partitions: Vec<String>) -> Self {
        Self { folder, state, partitions, pending: Vec::new(), actions: Vec::new(), written: Vec::new() }
    }

    pub fn push(&mut self, batches: Vec<RecordBatch>) -> KernelResult<u64> {
        let rows = batches.iter().map(|batch| batch.num_rows() as u64).sum();
        self.pending.extend(batches);
        if self.pending.iter().map(RecordBatch::get_array_memory_size).sum::<usize>() >= FILE_BYTES {
            self.flush()?;
        }
        Ok(rows)
    }

    /// Writes the pending rows, as one file for each partition.
    pub fn flush(&mut self) -> KernelResult<()> {
        let Some(schema) = self.pending.first().map(RecordBatch::schema) else { return Ok(()) };
        let batch = concat_batches(&schema, &std::mem::take(&mut self.pending))?;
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
        let file = FileMeta::new(location, chrono::Utc::now().timestamp_millis(), bytes.len() as u64);
        self.put(&file.location, bytes)?;
        let file = DataFileMetadata::new(file, collect_stats(batch, context.stats_columns(), to)?);
        self.actions.push(build_add_file_metadata(file, &context)?);
        Ok(())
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

    pub fn take_actions(&mut self) -> Vec<Box<dyn EngineData>> {
        std::mem::take(&mut self.actions)
    }

    pub fn keep(&mut self) {
        self.written.clear();
    }
}

impl Drop for NewFiles<'_> {
    fn drop(&mut self) {
        // No reader sees one that stays, and a vacuum removes it.
        let _ = self.written.iter().try_for_each(|path| wait(self.folder.store.delete(path)));
    }
}
