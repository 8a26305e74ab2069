//! Grouping a frame's rows.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::functions_aggregate::count::count_udaf;
use datafusion::functions_aggregate::first_last::first_value_udaf;
use datafusion::functions_aggregate::min_max::min_udaf;
use datafusion::logical_expr::expr::AggregateFunction;
use datafusion::logical_expr::{AggregateUDF, Expr, ident};
use indexmap::{IndexMap, IndexSet};

use super::aggregates::{Reduction, typed};
use super::{Frame, SortKey, as_key};
use crate::error::Result;
use crate::sql::functions::type_of_call;
use crate::sql::planner::Names;
use crate::values::{Kind, Term};

/// The aggregates of one grouping, each with the column that will hold it.
pub(in crate::sql) struct Aggregates {
    names: Names,
    columns: IndexMap<Expr, (String, DataType)>,
}

impl Aggregates {
    pub fn new(names: &Names) -> Self {
        Self { names: names.clone(), columns: IndexMap::new() }
    }

    pub fn apply(&mut self, function: Arc<AggregateUDF>, value: &Term) -> Result<Term> {
        self.add(Reduction::of(function, vec![value.clone()]))
    }

    pub fn count_rows(&mut self) -> Result<Term> {
        self.apply(count_udaf(), &Term::constant(1i64.into()))
    }

    /// One of the group's values, for when it should have no more than one.
    pub fn any_of(&mut self, value: &Term) -> Result<Term> {
        let function = match value.kind() {
            Kind::Null => return Ok(value.clone()),
            Kind::Other => first_value_udaf(),
            _ => min_udaf(),
        };
        Ok(Term { decimal_comma: value.decimal_comma, ..self.apply(function, value)? })
    }

    pub(super) fn add(&mut self, reduction: Reduction) -> Result<Term> {
        let Reduction { function, arguments, distinct, filter, order, nulls } = reduction;
        let call = |arguments, filter, order| {
            Expr::AggregateFunction(AggregateFunction::new_udf(
                function.clone(),
                arguments,
                distinct,
                filter,
                order,
                nulls,
            ))
        };
        let data_type = type_of_call(function.name(), &arguments, |samples| call(samples, None, Vec::new()))?;
        let call = call(arguments.into_iter().map(|argument| argument.expr).collect(), filter.map(Box::new), order);
        let (name, data_type) =
            self.columns.entry(call).or_insert_with(|| (self.names.fresh(function.name()), data_type));
        Ok(Term::new(ident(name.as_str()), data_type.clone()))
    }

    /// Every aggregate's column, in whatever type it has.
    pub(super) fn columns(&self) -> Vec<Term> {
        let column = |(name, data_type): &(String, DataType)| Term {
            expr: ident(name),
            data_type: data_type.clone(),
            spelling: None,
            decimal_comma: false,
        };
        self.columns.values().map(column).collect()
    }
}

impl Frame {
    /// Groups by the frame's own keys and by `keys`, and gives the columns that hold those.
    pub fn group(&mut self, keys: &[Term], mut aggregates: Aggregates) -> Result<Vec<Term>> {
        // A NULL constant needs a column too, or no rows would make one group.
        let mut columns = self.hold(&keys.iter().map(|key| as_key(&typed(key))).collect::<Result<Vec<_>>>()?)?;
        let grouped: IndexSet<_> = self.keys.iter().chain(&columns).map(|key| key.expr.clone()).collect();
        for (column, key) in columns.iter_mut().zip(keys) {
            if key.kind() == Kind::Null {
                *column = key.clone();
            } else if column.spelling.is_some() {
                // `1.5` and `1.50` are one group.
                column.spelling = Some(aggregates.any_of(&column.text())?.expr);
            }
        }
        aggregates.count_rows()?;
        let calls = aggregates.columns.into_iter().map(|(call, (name, _))| call.alias(name));
        self.restart(self.builder().aggregate(grouped, calls)?)?;
        let sortable = columns.iter().filter(|column| column.kind() != Kind::Null);
        self.order = sortable.map(|column| SortKey::rising(Term { spelling: None, ..column.clone() })).collect();
        Ok(columns)
    }

    /// One row for each combination of some columns, which become the frame's keys.
    pub fn into_distinct(mut self, keys: Vec<Term>) -> Result<Self> {
        self.keys = keys;
        self.group(&[], Aggregates::new(&self.names))?;
        Ok(self)
    }

    /// Makes the values part of the frame's keys.
    pub fn key_by(&mut self, values: &[Term]) -> Result<()> {
        let keys =
            self.hold(&values.iter().map(|value| Term { spelling: None, ..value.clone() }).collect::<Vec<_>>())?;
        self.keys.extend(keys);
        Ok(())
    }
}
