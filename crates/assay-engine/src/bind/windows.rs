//! Figures over windows of a plan's rows.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::functions_window::row_number::row_number_udwf;
use datafusion::logical_expr::expr::WindowFunction;
use datafusion::logical_expr::{
    AggregateUDF, Expr, LogicalPlanBuilder, WindowFrame, WindowFrameBound, WindowFrameUnits, WindowFunctionDefinition,
    ident,
};
use indexmap::IndexSet;

use crate::error::Result;
use crate::values::Term;
use crate::values::figures::Aggregator;

pub(crate) struct Windows {
    partition: Vec<Expr>,
    order: Vec<Expr>,
    frame: WindowFrame,
    calls: IndexSet<Expr>,
}

impl Windows {
    /// Each row's window is its whole partition.
    pub fn whole(partition: Vec<Expr>) -> Self {
        Self { partition, order: Vec::new(), frame: WindowFrame::new(None), calls: IndexSet::new() }
    }

    /// Each row's window is itself and the `rows` − 1 before it. NULL sorts last.
    pub fn trailing(partition: Vec<Expr>, order: Vec<Expr>, rows: u64) -> Self {
        let start = WindowFrameBound::Preceding(ScalarValue::UInt64(Some(rows.saturating_sub(1))));
        let frame = WindowFrame::new_bounds(WindowFrameUnits::Rows, start, WindowFrameBound::CurrentRow);
        Self { order, frame, ..Self::whole(partition) }
    }

    /// From 1 in each partition.
    pub fn row_number(&mut self) -> Term {
        self.call(row_number_udwf(), Vec::new(), false, DataType::UInt64)
    }

    pub fn call(
        &mut self,
        function: impl Into<WindowFunctionDefinition>,
        arguments: Vec<Expr>,
        distinct: bool,
        returns: DataType,
    ) -> Term {
        let mut call = WindowFunction::new(function, arguments);
        call.params.partition_by.clone_from(&self.partition);
        call.params.order_by = self.order.iter().map(|key| key.clone().sort(true, false)).collect();
        call.params.window_frame = self.frame.clone();
        call.params.distinct = distinct;
        Term::new(ident(name(self.calls.insert_full(call.into()).0)), returns)
    }

    /// The plan with a column for each figure that was asked for.
    pub fn over(self, plan: LogicalPlanBuilder) -> Result<LogicalPlanBuilder> {
        Ok(plan.window(self.calls.into_iter().enumerate().map(|(place, call)| call.alias(name(place))))?)
    }
}

impl Aggregator for Windows {
    fn apply(&mut self, function: Arc<AggregateUDF>, value: &Term, distinct: bool) -> Result<Term> {
        let returns = function.return_type(std::slice::from_ref(&value.data_type))?;
        Ok(self.call(function, vec![value.expr.clone()], distinct, returns))
    }
}

fn name(place: usize) -> String {
    format!("window{place}")
}
