//! Figures over groups of a view's rows, as one DataFusion aggregation.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::logical_expr::expr::AggregateFunction;
use datafusion::logical_expr::{AggregateUDF, Expr, LogicalPlan, ident};
use indexmap::{IndexMap, IndexSet};

use crate::error::Result;
use crate::table::{Scan, View};
use crate::values::figures::Aggregator;
use crate::values::{Term, keys};

pub(crate) struct Grouping {
    view: View,
    keys: Vec<Term>,
    inputs: IndexMap<Expr, DataType>,
    aggregates: IndexSet<Expr>,
}

impl Grouping {
    /// With no keys, all the rows are one group, even if there are none.
    pub fn new(view: &View, keys: &[Term]) -> Self {
        let keys = keys.iter().map(keys::groupable).collect();
        Self { view: view.clone(), keys, inputs: IndexMap::new(), aggregates: IndexSet::new() }
    }

    /// What to probe its plan with.
    pub fn keys(&self) -> Vec<Term> {
        self.keys.clone()
    }

    /// Like [`Aggregator::apply`], for a function of any number of values.
    pub fn apply_to(&mut self, function: Arc<AggregateUDF>, values: &[&Term], distinct: bool) -> Result<Term> {
        let types: Vec<_> = values.iter().map(|value| value.data_type.clone()).collect();
        let returns = function.return_type(&types)?;
        let mut input = |value: &&Term| self.inputs.insert_full(value.expr.clone(), value.data_type.clone()).0;
        let arguments = values.iter().map(|value| ident(name("value", input(value)))).collect();
        let call = AggregateFunction::new_udf(function, arguments, distinct, None, Vec::new(), None);
        Ok(Term::new(ident(name("figure", self.aggregates.insert_full(Expr::AggregateFunction(call)).0)), returns))
    }

    /// One row for each group: its keys, and then `outputs`, which are expressions over its figures.
    pub fn plan<'a>(&self, outputs: impl IntoIterator<Item = &'a Term>) -> Result<LogicalPlan> {
        let inputs = self.inputs.iter().map(|(expr, data_type)| Term::new(expr.clone(), data_type.clone()));
        let columns = named("key", self.keys.iter().cloned()).chain(named("value", inputs));
        let keys = || (0..self.keys.len()).map(|place| ident(name("key", place)));
        let aggregates = named("figure", &self.aggregates).map(|(name, call)| call.clone().alias(name));
        let outputs = named("output", outputs).map(|(name, output)| output.expr.clone().alias(name));
        Ok(Scan::new(&self.view, columns)
            .plan()?
            .aggregate(keys(), aggregates)?
            .project(keys().chain(outputs))?
            .build()?)
    }
}

impl Aggregator for Grouping {
    fn apply(&mut self, function: Arc<AggregateUDF>, value: &Term, distinct: bool) -> Result<Term> {
        self.apply_to(function, &[value], distinct)
    }
}

fn name(kind: &str, place: usize) -> String {
    format!("{kind}{place}")
}

fn named<T>(kind: &str, items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (String, T)> {
    items.into_iter().enumerate().map(move |(place, item)| (name(kind, place), item))
}
