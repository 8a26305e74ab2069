//! A view as a table that DataFusion can read.
//!
//! The view's filters run inside the scan, where no optimiser can move a rule's conversions ahead of them.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchOptions};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use assay_io::BATCH_ROWS;
use assay_io::convert::widen;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{Statistics, TableReference};
use datafusion::datasource::source::{DataSource, DataSourceExec};
use datafusion::datasource::{provider_as_source, source_as_provider};
use datafusion::error::Result as DataFusionResult;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder, TableSource, TableType};
use datafusion::physical_expr::projection::ProjectionExprs;
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{DisplayFormatType, ExecutionPlan, Partitioning};

use super::View;
use super::subtotals::{Role, subtotal};
use super::view::Selection;
use crate::cluster::Lane;
use crate::error::Result;
use crate::spill::piece::compact;
use crate::values::Term;

/// Named expressions over a view's rows.
#[derive(Debug, Clone)]
pub(crate) struct Scan {
    pub view: View,
    pub outputs: Vec<Expr>,
    schema: SchemaRef,
    /// For each output, if rows may be added up within a batch.
    roles: Option<Vec<Role>>,
}

impl Scan {
    pub fn new(view: &View, columns: impl IntoIterator<Item = (String, Term)>) -> Self {
        let field = |(name, term): (String, Term)| (Field::new(name, term.data_type, true), term.expr);
        let (fields, outputs): (Vec<_>, _) = columns.into_iter().map(field).unzip();
        Self { view: view.clone(), outputs, schema: Arc::new(Schema::new(fields)), roles: None }
    }

    /// A scan for an aggregation that groups by its keys and sums the rest.
    pub fn of_subtotals(view: &View, columns: impl IntoIterator<Item = (String, Term, Role)>) -> Self {
        let column = |(name, term, role): (String, Term, Role)| {
            let data_type = if role == Role::Count { DataType::Int64 } else { term.data_type };
            ((name, Term { data_type, ..term }), role)
        };
        let (columns, roles): (Vec<_>, _) = columns.into_iter().map(column).unzip();
        Self { roles: Some(roles), ..Self::new(view, columns) }
    }

    pub fn source(self) -> Arc<dyn TableSource> {
        provider_as_source(Arc::new(self))
    }

    pub fn plan(self) -> Result<LogicalPlanBuilder> {
        let name = TableReference::bare(self.view.relation.name.as_str());
        Ok(LogicalPlanBuilder::scan(name, self.source(), None)?)
    }

    /// The scan that a node of a plan is, if it is one, without the columns that the node leaves out.
    pub fn at(node: &LogicalPlan) -> Option<Self> {
        let LogicalPlan::TableScan(node) = node else { return None };
        source_as_provider(&node.source).ok()?.downcast_ref::<Self>()?.project(node.projection.as_deref()).ok()
    }

    pub fn all_in(plan: &LogicalPlan) -> Vec<Self> {
        let mut scans = Vec::new();
        let _infallible = plan.apply_with_subqueries(|node| {
            scans.extend(Self::at(node));
            Ok(TreeNodeRecursion::Continue)
        });
        scans
    }

    fn project(&self, places: Option<&[usize]>) -> Result<Self> {
        let Some(places) = places else { return Ok(self.clone()) };
        let outputs = places.iter().map(|&place| self.outputs[place].clone()).collect();
        let roles = self.roles.as_ref().map(|roles| places.iter().map(|&place| roles[place]).collect());
        Ok(Self { view: self.view.clone(), outputs, schema: Arc::new(self.schema.project(places)?), roles })
    }
}

#[async_trait]
impl TableProvider for Scan {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&Vec<usize>>,
        _: &[Expr],
        _: Option<usize>,
    ) -> DataFusionResult<Arc<dyn ExecutionPlan>> {
        let scan = self.project(projection.map(Vec::as_slice))?;
        let partitions = session.config().target_partitions().min(scan.view.relation.table.parts().len()).max(1);
        Ok(DataSourceExec::from_data_source(Reader { selection: scan.view.select(&scan.outputs)?, scan, partitions }))
    }
}

struct Reader {
    scan: Scan,
    selection: Arc<Selection>,
    partitions: usize,
}

/// Whether a node reads a table. Given a [`Lane`] in its task's settings, any partition of it reads that lane's parts.
pub(crate) fn is_scan(node: &Arc<dyn ExecutionPlan>) -> bool {
    node.downcast_ref::<DataSourceExec>().is_some_and(|node| (node.data_source().as_ref() as &dyn Any).is::<Reader>())
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.scan.view)
    }
}

/// The pieces are copies, as DataFusion charges a slice for all the text that it points into.
pub(crate) fn split(batch: DataFusionResult<RecordBatch>, most_rows: usize) -> Vec<DataFusionResult<RecordBatch>> {
    match batch {
        Ok(batch) if most_rows < BATCH_ROWS && batch.num_columns() > 0 => {
            let slice = |start| batch.slice(start, most_rows.min(batch.num_rows() - start));
            let copy =
                |rows: RecordBatch| RecordBatch::try_new(rows.schema(), rows.columns().iter().map(compact).collect());
            (0..batch.num_rows()).step_by(most_rows).map(|start| Ok(copy(slice(start))?)).collect()
        }
        whole => vec![whole],
    }
}

impl DataSource for Reader {
    fn open(&self, partition: usize, context: Arc<TaskContext>) -> DataFusionResult<SendableRecordBatchStream> {
        let (selection, Scan { schema, roles, .. }) = (self.selection.clone(), self.scan.clone());
        let lane = context.session_config().get_extension::<Lane>();
        let lane = lane.map_or(Lane { number: partition, of: self.partitions }, |lane| *lane);
        let parts = lane.share(self.scan.view.relation.table.parts().len());
        let selected = parts.flat_map(move |part| {
            let (batches, failure) =
                selection.read(part).map_or_else(|error| (None, Some(error)), |ok| (Some(ok), None));
            batches.into_iter().flatten().chain(failure.map(Err))
        });
        let batches = selected.map(move |selected| {
            let (rows, columns) = match &roles {
                Some(roles) => subtotal(selected?, roles)?,
                None => selected?.kept()?,
            };
            let options = RecordBatchOptions::new().with_row_count(Some(rows));
            Ok(RecordBatch::try_new_with_options(schema.clone(), columns.iter().map(widen).collect(), &options)?)
        });
        let most_rows = context.session_config().batch_size();
        let batches = batches.flat_map(move |batch| split(batch, most_rows));
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.scan.schema.clone(), futures::stream::iter(batches))))
    }

    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self:?}")
    }

    fn output_partitioning(&self) -> Partitioning {
        Partitioning::UnknownPartitioning(self.partitions)
    }

    fn eq_properties(&self) -> EquivalenceProperties {
        EquivalenceProperties::new(self.scan.schema.clone())
    }

    /// The count of rows lets a join build its smaller side.
    fn partition_statistics(&self, partition: Option<usize>) -> DataFusionResult<Arc<Statistics>> {
        let rows = self.scan.view.relation.table.rows() as usize / partition.map_or(1, |_| self.partitions);
        Ok(Arc::new(Statistics::new_unknown(&self.scan.schema).with_num_rows(Precision::Inexact(rows))))
    }

    fn with_fetch(&self, _: Option<usize>) -> Option<Arc<dyn DataSource>> {
        None
    }

    fn fetch(&self) -> Option<usize> {
        None
    }

    fn try_swapping_with_projection(&self, _: &ProjectionExprs) -> DataFusionResult<Option<Arc<dyn DataSource>>> {
        Ok(None)
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> DataFusionResult<TreeNodeRecursion>,
    ) -> DataFusionResult<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }
}
