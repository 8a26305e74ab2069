//! The rows that a statistic is taken over.
//!
//! A rule's `where` blanks values instead of leaving rows out, so rules share one scan whatever their `where`s.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray};
use arrow::compute::nullif;
use datafusion::logical_expr::{AggregateUDF, Expr};

use super::digest::Digest;
use crate::bind::{Binder, Grouping, Measures};
use crate::error::Result;
use crate::evaluate::true_rows;
use crate::table::View;
use crate::values::Term;
use crate::values::figures::Aggregator;
use crate::values::kernel::Kernel;

pub(super) struct Scope {
    table: View,
    keep: Option<Expr>,
}

/// Takes figures over a scope.
pub(super) struct ScopedRows<'a> {
    rows: &'a mut Grouping,
    keep: Option<&'a Expr>,
}

impl Scope {
    /// `kept` is `table`, with one more filter if the rule has a `where`.
    pub fn new(table: View, kept: &View) -> Self {
        Self { keep: kept.filters.get(table.filters.len()).cloned(), table }
    }

    pub fn whole(table: View) -> Self {
        Self { table, keep: None }
    }

    /// No value may raise an error, since those that the `where` leaves out are evaluated too.
    pub fn measure(
        &self,
        binder: &mut Binder,
        figures: impl FnOnce(&mut ScopedRows) -> Result<Vec<Term>>,
    ) -> Result<Measures> {
        binder.measure(&self.table, |rows| figures(&mut ScopedRows { rows, keep: self.keep.as_ref() }))
    }
}

impl ScopedRows<'_> {
    /// Of floats.
    pub fn digest(&mut self, digest: Digest, values: &[Term]) -> Result<Term> {
        let values: Vec<_> = values.iter().map(|value| self.blanked(value)).collect();
        self.rows.apply_to(digest.function(), &Vec::from_iter(&values), false)
    }

    fn blanked(&self, value: &Term) -> Term {
        let Some(keep) = self.keep else { return value.clone() };
        let arguments = vec![keep.clone().is_true(), value.expr.clone()];
        Term::new(NullUnless.call(arguments, value.data_type.clone()), value.data_type.clone())
    }
}

impl Aggregator for ScopedRows<'_> {
    fn apply(&mut self, function: Arc<AggregateUDF>, value: &Term, distinct: bool) -> Result<Term> {
        let value = self.blanked(value);
        self.rows.apply(function, &value, distinct)
    }
}

#[derive(Debug)]
struct NullUnless;

impl Kernel for NullUnless {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        Ok(nullif(&arguments[1], &BooleanArray::from(!&true_rows(arguments[0].as_boolean())))?)
    }
}
