//! Figures over groups of a view's rows, as one DataFusion aggregation.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::functions_aggregate::expr_fn::sum;
use datafusion::logical_expr::expr::AggregateFunction;
use datafusion::logical_expr::{AggregateUDF, Expr, LogicalPlan, ident};
use indexmap::{IndexMap, IndexSet};

use crate::error::Result;
use crate::table::{Role, Scan, View};
use crate::values::figures::Aggregator;
use crate::values::{Term, keys};

pub(crate) struct Grouping {
    view: View,
    keys: Vec<Term>,
    inputs: IndexMap<Expr, DataType>,
    calls: IndexSet<Call>,
}

#[derive(PartialEq, Eq, Hash)]
struct Call {
    function: Arc<AggregateUDF>,
    inputs: Vec<usize>,
    distinct: bool,
}

impl Grouping {
    /// With no keys, all the rows are one group, even if there are none.
    pub fn new(view: &View, keys: &[Term]) -> Self {
        let keys = keys.iter().map(keys::groupable).collect();
        Self { view: view.clone(), keys, inputs: IndexMap::new(), calls: IndexSet::new() }
    }

    /// What to probe its plan with.
    pub fn keys(&self) -> Vec<Term> {
        self.keys.clone()
    }

    /// Like [`Aggregator::apply`], for a function of any number of values.
    pub fn apply_to(&mut self, function: Arc<AggregateUDF>, values: &[&Term], distinct: bool) -> Result<Term> {
        let types: Vec<_> = values.iter().map(|value| value.data_type.clone()).collect();
        let returns = function.return_type(&types)?;
        let inputs = values.iter().map(|value| self.inputs.insert_full(value.expr.clone(), value.data_type.clone()).0);
        let (place, _) = self.calls.insert_full(Call { function, inputs: inputs.collect(), distinct });
        Ok(Term::new(ident(name("figure", place)), returns))
    }

    /// One row for each group: its keys, and then `outputs`, which are expressions over its figures.
    pub fn plan<'a>(&self, outputs: impl IntoIterator<Item = &'a Term>) -> Result<LogicalPlan> {
        let (scan, aggregates) = self.over_subtotals().unwrap_or_else(|| self.over_rows());
        let keys = || (0..self.keys.len()).map(|place| ident(name("key", place)));
        let aggregates = named("figure", aggregates).map(|(name, call)| call.alias(name));
        let outputs = named("output", outputs).map(|(name, output)| output.expr.clone().alias(name));
        Ok(scan.plan()?.aggregate(keys(), aggregates)?.project(keys().chain(outputs))?.build()?)
    }

    fn over_rows(&self) -> (Scan, Vec<Expr>) {
        let inputs = (0..self.inputs.len()).filter_map(|place| self.input(place));
        let aggregate = |call: &Call| {
            let arguments = call.inputs.iter().map(|&input| ident(name("value", input))).collect();
            Expr::AggregateFunction(AggregateFunction::new_udf(
                call.function.clone(),
                arguments,
                call.distinct,
                None,
                Vec::new(),
                None,
            ))
        };
        let columns = named("key", self.keys()).chain(named("value", inputs));
        (Scan::new(&self.view, columns), self.calls.iter().map(aggregate).collect())
    }

    /// Counts and exact sums can be summed from those of each batch.
    fn over_subtotals(&self) -> Option<(Scan, Vec<Expr>)> {
        if self.keys.is_empty() || !self.view.relation.context.is_tuned() {
            return None;
        }
        let subtotal = |(name, call): (String, &Call)| {
            let value = self.input(*call.inputs.first().filter(|_| call.inputs.len() == 1 && !call.distinct)?)?;
            match (call.function.name(), &value.data_type) {
                ("count", _) => Some((name, value, Role::Count)),
                ("sum", DataType::Decimal128(..=28, _)) => Some((name, value, Role::Sum)),
                _ => None,
            }
        };
        let subtotals = named("value", &self.calls).map(subtotal).collect::<Option<Vec<_>>>()?;
        let sums = subtotals.iter().map(|(name, ..)| sum(ident(name))).collect();
        let keys = named("key", self.keys()).map(|(name, key)| (name, key, Role::Key));
        Some((Scan::of_subtotals(&self.view, keys.chain(subtotals)), sums))
    }

    fn input(&self, place: usize) -> Option<Term> {
        self.inputs.get_index(place).map(|(expr, data_type)| Term::new(expr.clone(), data_type.clone()))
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
