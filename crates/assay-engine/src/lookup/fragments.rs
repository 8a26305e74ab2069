//! A DataFusion plan on a cluster. Scans, with the filters and partial aggregates above them, run in every lane. One
//! worker runs the rest over what they give. All of them plan alike, so a fragment goes by its place in the plan.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::aggregates::{AggregateExec, AggregateMode};
use datafusion::physical_plan::filter::FilterExec;
use datafusion::physical_plan::projection::ProjectionExec;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use datafusion::physical_plan::{ExecutionPlan, ExecutionPlanProperties};
use futures::TryStreamExt;
use indexmap::IndexSet;

use super::Executor;
use super::executor::Setting;
use crate::cluster::Lane;
use crate::error::{Error, Result};
use crate::spill::{Put, Shelf, piece};
use crate::table::{is_scan, split};

type Node = Arc<dyn ExecutionPlan>;

fn is_fragment(node: &Node) -> bool {
    let is_partial = node.downcast_ref::<AggregateExec>().is_some_and(|it| *it.mode() == AggregateMode::Partial);
    match node.children().as_slice() {
        [input] => (is_partial || node.is::<FilterExec>() || node.is::<ProjectionExec>()) && is_fragment(input),
        _ => is_scan(node),
    }
}

fn replace_fragments(plan: Node, mut replace: impl FnMut(usize, Node) -> Result<Node>) -> Result<Node> {
    let mut places = 0..;
    let visit = |node: Node| match is_fragment(&node).then(|| places.next()).flatten() {
        Some(place) => Ok(Transformed::new(replace(place, node)?, true, TreeNodeRecursion::Jump)),
        None => Ok(Transformed::no(node)),
    };
    Ok(plan.transform_down(visit)?.data)
}

impl Executor {
    /// Sends the rows of each fragment to the slot of its place.
    pub(crate) fn start(&self, plan: &LogicalPlan, lane: Lane, put: &Put) -> Result<()> {
        let (count, rows) = self.attempt(async |setting: Setting<'_>| {
            let (mut fragments, rows) = (Vec::new(), Shelf::default());
            replace_fragments(setting.plan(plan).await?, |_, node| Ok(fragments.push_mut(node).clone()))?;
            let context = Arc::new(setting.context(Some(lane))?);
            for (place, fragment) in fragments.iter().enumerate() {
                let mut batches = fragment.execute(0, context.clone())?;
                while let Some(batch) = batches.try_next().await? {
                    rows.put(place, &piece::of_batch(&batch)?)?;
                }
            }
            Ok((fragments.len(), rows))
        })?;
        (0..count).try_for_each(|place| rows.pieces(place).try_for_each(|piece| put(place, &piece?)))
    }

    /// The plan's rows, in the first slot. There is a piece even if there are none.
    pub(crate) fn finish(&self, plan: &LogicalPlan, started: Shelf) -> Result<Shelf> {
        let started = Arc::new(started);
        let replay = |place, fragment: Node| {
            let (schema, lanes) = (fragment.schema(), fragment.output_partitioning().partition_count());
            let partition = |number| {
                let lane = Lane { number, of: lanes };
                Arc::new(Replay { shelf: started.clone(), place, lane, schema: schema.clone() }) as _
            };
            let partitions = (0..lanes).map(partition).collect();
            Ok(Arc::new(StreamingTableExec::try_new(schema.clone(), partitions, None, [], false, None)?) as _)
        };
        self.attempt(async |setting: Setting<'_>| {
            let (rest, rows) = (replace_fragments(setting.plan(plan).await?, replay)?, Shelf::default());
            rows.put(0, &piece::of_batch(&RecordBatch::new_empty(rest.schema()))?)?;
            let mut batches = setting.execute(rest)?;
            while let Some(batch) = batches.try_next().await? {
                rows.put(0, &piece::of_batch(&batch)?)?;
            }
            Ok(rows)
        })
    }
}

/// The optimiser doesn't always put a fragment's columns in the same order.
fn in_order_of(schema: &SchemaRef, batch: RecordBatch) -> Result<RecordBatch> {
    let found = batch.schema();
    if found.fields() == schema.fields() {
        return Ok(batch);
    }
    let place = |field| found.fields().iter().position(|it| it == field);
    match schema.fields().iter().map(place).collect::<Option<IndexSet<_>>>() {
        Some(places) if places.len() == schema.fields().len() => Ok(batch.project(&Vec::from_iter(places))?),
        _ => Err(Error::Cluster(format!(
            "workers planned a query differently; they need the same build of Assay. One has {found}, another {schema}"
        ))),
    }
}

/// A share of the rows that a fragment gave.
#[derive(Debug)]
struct Replay {
    shelf: Arc<Shelf>,
    place: usize,
    lane: Lane,
    schema: SchemaRef,
}

impl PartitionStream for Replay {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, context: Arc<TaskContext>) -> SendableRecordBatchStream {
        let (shelf, place, schema) = (self.shelf.clone(), self.place, self.schema.clone());
        let batches = self
            .lane
            .share(usize::MAX)
            .map_while(move |nth| shelf.get(place, nth))
            .map(move |piece| Ok(in_order_of(&schema, piece::rows(piece)?)?));
        let most_rows = context.session_config().batch_size();
        let batches = futures::stream::iter(batches.flat_map(move |batch| split(batch, most_rows)));
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), batches))
    }
}
