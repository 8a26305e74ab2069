//! Windows that reach to the end of their partition. DataFusion would hold all their input; this holds one partition.

use std::fmt;
use std::sync::Arc;

use arrow::array::{Array, RecordBatch};
use arrow::compute::{concat, concat_batches, partition};
use arrow::datatypes::SchemaRef;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::error::Result;
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::windows::WindowAggExec;
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties, WindowExpr};
use futures::{TryStreamExt, stream};

use super::weight;

pub(crate) fn stream_windows(plan: Arc<dyn ExecutionPlan>) -> Result<Arc<dyn ExecutionPlan>> {
    let replace = |node: Arc<dyn ExecutionPlan>| {
        let Some(windows) = node.downcast_ref::<WindowAggExec>() else { return Ok(Transformed::no(node)) };
        let (input, functions) = (windows.input().clone(), windows.window_expr().into());
        Ok(Transformed::yes(Arc::new(Windows { input, functions, properties: node.properties().clone() }) as _))
    };
    Ok(plan.transform_up(replace)?.data)
}

/// Its input has each partition's rows together, and all its functions have the same partitions.
#[derive(Debug)]
struct Windows {
    input: Arc<dyn ExecutionPlan>,
    functions: Arc<[Arc<dyn WindowExpr>]>,
    properties: Arc<PlanProperties>,
}

struct Progress {
    input: Option<SendableRecordBatchStream>,
    functions: Arc<[Arc<dyn WindowExpr>]>,
    schema: SchemaRef,
    /// Rows whose partition may go on.
    open: Vec<RecordBatch>,
    memory: MemoryReservation,
}

impl Progress {
    async fn next(&mut self) -> Result<Option<RecordBatch>> {
        while let Some(input) = &mut self.input {
            let Some(batch) = input.try_next().await? else {
                self.input = None;
                return self.close();
            };
            // The rows are held, copied together, and given their figures.
            self.memory.try_grow(3 * weight(batch.columns()))?;
            match self.partitions(&batch)?.last().map_or(0, |last| last.start) {
                0 => self.open.extend((batch.num_rows() > 0).then_some(batch)),
                end => {
                    self.open.push(batch.slice(0, end));
                    let closed = self.close();
                    self.open.push(batch.slice(end, batch.num_rows() - end));
                    return closed;
                }
            }
        }
        Ok(None)
    }

    fn close(&mut self) -> Result<Option<RecordBatch>> {
        let Some(schema) = self.open.first().map(RecordBatch::schema) else { return Ok(None) };
        let rows = concat_batches(&schema, &std::mem::take(&mut self.open))?;
        let (partitions, mut columns) = (self.partitions(&rows)?, rows.columns().to_vec());
        for function in self.functions.iter() {
            let figures = partitions.iter().map(|range| function.evaluate(&rows.slice(range.start, range.len())));
            let figures = figures.collect::<Result<Vec<_>>>()?;
            columns.push(concat(&figures.iter().map(AsRef::as_ref).collect::<Vec<&dyn Array>>())?);
        }
        self.memory.free();
        Ok(Some(RecordBatch::try_new(self.schema.clone(), columns)?))
    }

    fn partitions(&self, rows: &RecordBatch) -> Result<Vec<std::ops::Range<usize>>> {
        let keys = self.functions[0].partition_by().iter().map(|key| key.evaluate(rows)?.into_array(rows.num_rows()));
        Ok(match keys.collect::<Result<Vec<_>>>()?.as_slice() {
            [] => std::iter::once(0..rows.num_rows()).collect(),
            keys => partition(keys)?.ranges(),
        })
    }
}

impl DisplayAs for Windows {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl ExecutionPlan for Windows {
    fn name(&self) -> &str {
        "Windows"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        vec![&self.input]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, mut inputs: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        let (functions, properties) = (self.functions.clone(), self.properties.clone());
        Ok(Arc::new(Self { input: inputs.swap_remove(0), functions, properties }))
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let progress = Progress {
            memory: MemoryConsumer::new(self.name()).register(context.memory_pool()),
            input: Some(self.input.execute(partition, context)?),
            functions: self.functions.clone(),
            schema: self.schema(),
            open: Vec::new(),
        };
        let batches = stream::try_unfold(progress, |mut progress| async move {
            Ok(progress.next().await?.map(|batch| (batch, progress)))
        });
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), batches)))
    }
}
