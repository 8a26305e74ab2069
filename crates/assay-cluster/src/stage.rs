//! A stage as a node of a DataFusion plan. Its rows are parcels, and a repartition by lane joins it to the next.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use assay_engine::Error;
use assay_engine::cluster::{Inbox, Parcel, Stage, Worker};
use bytesize::ByteSize;
use datafusion::arrow::array::{ArrayRef, AsArray, LargeBinaryArray, RecordBatch, UInt32Array};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef, UInt32Type};
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{exec_datafusion_err, internal_datafusion_err};
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::expressions::col;
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr};
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::repartition::RepartitionExec;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, ExecutionPlanProperties, Partitioning, PlanProperties,
};
use futures::{SinkExt, StreamExt, TryStreamExt, stream};

/// How many parcels may wait for the shuffle's writer.
const BACKLOG: usize = 4;

static SCHEMA: LazyLock<SchemaRef> = LazyLock::new(|| {
    Arc::new(Schema::new(vec![
        Field::new("lane", DataType::UInt32, false),
        Field::new("bytes", DataType::LargeBinary, false),
    ]))
});

type Node = Arc<dyn ExecutionPlan>;

/// A worker, and where it says what it has done.
pub(crate) struct Performer {
    pub worker: Worker,
    pub log: Box<dyn Fn(&str) + Send + Sync>,
}

#[derive(Clone)]
pub(crate) struct StageExec {
    pub orders: Arc<[u8]>,
    inputs: Vec<Node>,
    /// Only in a worker's process.
    performer: Option<Arc<Performer>>,
    properties: Arc<PlanProperties>,
}

pub(crate) fn plan(stage: &Stage) -> Result<Node> {
    let by_lane = Partitioning::Hash(vec![col("lane", &SCHEMA)?], stage.lanes as usize);
    let shuffled = |input| Ok(Arc::new(RepartitionExec::try_new(plan(input)?, by_lane.clone())?) as Node);
    let mut inputs = stage.inputs.iter().map(shuffled).collect::<Result<Vec<_>>>()?;
    if inputs.is_empty() {
        let starts = (0..stage.lanes).map(|lane| Ok(vec![row(Parcel { lane, bytes: Vec::new() })?]));
        inputs.push(MemorySourceConfig::try_new_exec(&starts.collect::<Result<Vec<_>>>()?, SCHEMA.clone(), None)?);
    }
    Ok(Arc::new(StageExec::new(stage.orders.as_slice().into(), inputs, None)))
}

fn row(Parcel { lane, bytes }: Parcel) -> Result<RecordBatch> {
    let columns: [ArrayRef; 2] =
        [Arc::new(UInt32Array::from(vec![lane])), Arc::new(LargeBinaryArray::from_vec(vec![&bytes]))];
    Ok(RecordBatch::try_new(SCHEMA.clone(), columns.into())?)
}

pub(crate) fn parcels(rows: &RecordBatch) -> impl Iterator<Item = Parcel> {
    let (lanes, bytes) = (rows.column(0).as_primitive::<UInt32Type>(), rows.column(1).as_binary::<i64>());
    lanes.values().iter().zip(bytes.iter().flatten()).map(|(&lane, bytes)| Parcel { lane, bytes: bytes.to_vec() })
}

impl StageExec {
    /// The inputs are partitioned alike.
    pub fn new(orders: Arc<[u8]>, inputs: Vec<Node>, performer: Option<Arc<Performer>>) -> Self {
        let partitions = inputs.first().map_or(0, |input| input.output_partitioning().partition_count());
        let properties = PlanProperties::new(
            EquivalenceProperties::new(SCHEMA.clone()),
            Partitioning::UnknownPartitioning(partitions),
            EmissionType::Incremental,
            Boundedness::Bounded,
        );
        Self { orders, inputs, performer, properties: Arc::new(properties) }
    }

    async fn run(self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let performer = self.performer.ok_or_else(|| internal_datafusion_err!("only a worker runs a stage"))?;
        let mut inbox = Inbox::default();
        for (place, input) in self.inputs.iter().enumerate() {
            let mut batches = input.execute(partition, context.clone())?;
            while let Some(rows) = batches.try_next().await? {
                parcels(&rows).try_for_each(|parcel| inbox.add(place, &parcel))?;
            }
        }
        let (sender, sent) = futures::channel::mpsc::channel(BACKLOG);
        let work = tokio::task::spawn_blocking(move || {
            let (start, bytes, sender) = (Instant::now(), AtomicU64::new(0), parking_lot::Mutex::new(sender));
            let send = |parcel: Parcel| {
                bytes.fetch_add(parcel.bytes.len() as u64, Relaxed);
                futures::executor::block_on(sender.lock().send(row(parcel))).map_err(|_| Error::Cancelled)
            };
            if let Some(task) = performer.worker.perform(&self.orders, inbox, &send)? {
                let (seconds, bytes) = (start.elapsed().as_secs_f64(), ByteSize(bytes.into_inner()));
                (performer.log)(&format!("{task} in {seconds:.2} s, and sent {}", bytes.display().si()));
            }
            Ok(())
        });
        // A panic's message may quote a row.
        let outcome = async { work.await.unwrap_or_else(|_| Err(exec_datafusion_err!("a worker's task panicked"))) };
        let failure = stream::once(outcome).filter_map(async |outcome| outcome.err().map(Err));
        Ok(Box::pin(RecordBatchStreamAdapter::new(SCHEMA.clone(), sent.chain(failure))))
    }
}

/// The orders may hold secrets.
impl fmt::Debug for StageExec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl DisplayAs for StageExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl ExecutionPlan for StageExec {
    fn name(&self) -> &str {
        "AssayStage"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Node> {
        self.inputs.iter().collect()
    }

    fn benefits_from_input_partitioning(&self) -> Vec<bool> {
        vec![false; self.inputs.len()]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, inputs: Vec<Node>) -> Result<Node> {
        Ok(Arc::new(Self::new(self.orders.clone(), inputs, self.performer.clone())))
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let parcels = stream::once(self.clone().run(partition, context)).try_flatten();
        Ok(Box::pin(RecordBatchStreamAdapter::new(SCHEMA.clone(), parcels)))
    }
}
