//! An expression that DataFusion evaluates.

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::common::DFSchema;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::execution::context::ExecutionProps;
use datafusion::logical_expr::physical_planning_context::PhysicalPlanningContext;
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::logical_expr::{Expr, ExprSchemable, ident};
use datafusion::optimizer::simplify_expressions::ExprSimplifier;
use datafusion::physical_expr::{PhysicalExpr, create_physical_expr};
use indexmap::IndexMap;

use super::{Node, Program};
use crate::error::Result;

pub(crate) struct Foreign {
    /// What it reads from the row and its lookups.
    pub(super) inputs: Vec<Node>,
    schema: SchemaRef,
    physical: Arc<dyn PhysicalExpr>,
}

impl Foreign {
    pub(super) fn compile(expr: &Expr, program: &mut Program) -> Result<Self> {
        let (expr, schema, inputs) = over_inputs(expr, program)?;
        let schema = Arc::new(schema);
        let now = Some(program.relation.context.options.now);
        let context = SimplifyContext::builder().with_schema(schema.clone()).with_query_execution_start_time(now);
        let simplifier = ExprSimplifier::new(context.build());
        let expr = simplifier.simplify(simplifier.coerce(expr, &schema)?)?;
        let physical =
            create_physical_expr(&expr, &schema, &ExecutionProps::new(), &PhysicalPlanningContext::default())?;
        Ok(Self { inputs, schema: schema.inner().clone(), physical })
    }

    pub(super) fn type_of(expr: &Expr, program: &mut Program) -> Result<DataType> {
        let (expr, schema, _) = over_inputs(expr, program)?;
        Ok(expr.get_type(&schema)?)
    }

    pub(super) fn evaluate(&self, inputs: Vec<ArrayRef>, rows: usize) -> Result<ArrayRef> {
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let batch = RecordBatch::try_new_with_options(self.schema.clone(), inputs, &options)?;
        Ok(self.physical.evaluate(&batch)?.into_array(rows)?)
    }
}

/// The expression with a numbered column in place of everything that it reads.
fn over_inputs(expr: &Expr, program: &mut Program) -> Result<(Expr, DFSchema, Vec<Node>)> {
    let mut inputs = IndexMap::new();
    let numbered = expr.clone().transform_down(|part| match program.leaf(&part)? {
        Some(input) => Ok(Transformed::yes(ident(inputs.insert_full(part, input).0.to_string()))),
        None => Ok(Transformed::no(part)),
    })?;
    let field = |(place, (node, data_type)): (usize, _)| (Field::new(place.to_string(), data_type, true), node);
    let (fields, nodes): (Vec<_>, _) = inputs.into_values().enumerate().map(field).unzip();
    Ok((numbered.data, DFSchema::try_from(Schema::new(fields))?, nodes))
}
