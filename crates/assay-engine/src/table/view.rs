//! Some of a table's rows.

use std::fmt;
use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::buffer::BooleanBuffer;
use datafusion::logical_expr::Expr;

use super::{Relation, RowSet, TableRows, sample};
use crate::error::{Error, Result};
use crate::evaluate::{Evaluator, Node, Program, Rows};
use crate::lookup::Probe;

/// The rows of a table that are in a subset and pass every filter.
#[derive(Debug, Clone)]
pub(crate) struct View {
    pub relation: Arc<Relation>,
    /// Each is evaluated only where those before it hold.
    pub filters: Vec<Expr>,
    subset: Subset,
}

#[derive(Debug, Clone)]
enum Subset {
    All,
    Sample(Arc<TableRows>),
    Accepted,
}

/// Expressions evaluated on a batch. Their values outside `keep` mean nothing.
pub(crate) struct Selected {
    pub first_row: u64,
    pub rows: usize,
    pub columns: Vec<ArrayRef>,
    pub keep: Option<BooleanBuffer>,
}

impl View {
    pub fn whole(relation: Arc<Relation>) -> Self {
        Self { relation, filters: Vec::new(), subset: Subset::All }
    }

    pub fn sample(relation: Arc<Relation>, rows: u64) -> Self {
        Self { subset: Subset::Sample(Arc::new(sample::choose(&relation.table, rows))), ..Self::whole(relation) }
    }

    /// The rows that the table's own checks accept. It can be read once the table has been judged.
    pub fn accepted(relation: Arc<Relation>) -> Self {
        Self { subset: Subset::Accepted, ..Self::whole(relation) }
    }

    pub fn filtered(&self, filter: Expr) -> Self {
        let mut view = self.clone();
        view.filters.push(filter);
        view
    }

    /// For each batch of a part, the rows in the subset; `None` if all are.
    pub fn subset_of(&self, part: usize) -> Result<Option<&[RowSet]>> {
        let rows = match &self.subset {
            Subset::All => return Ok(None),
            Subset::Sample(rows) => rows,
            Subset::Accepted => match self.relation.accepted.get() {
                Some(accepted) => accepted.as_ref().map_err(Error::clone)?,
                None => return Err(Error::rule(format!("`{}` has not been judged", self.relation.name))),
            },
        };
        Ok(Some(&rows[part]))
    }

    /// Compiles expressions for evaluation on these rows.
    pub fn select<'a>(&self, outputs: impl IntoIterator<Item = &'a Expr>) -> Result<Arc<Selection>> {
        let mut program = Program::new(self.relation.clone());
        let filters = self.filters.iter().map(|filter| program.add(filter)).collect::<Result<_>>()?;
        let outputs = outputs.into_iter().map(|output| program.add(output)).collect::<Result<_>>()?;
        Ok(Arc::new(Selection { view: self.clone(), program: Arc::new(program), filters, outputs }))
    }
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        let same_subset = std::mem::discriminant(&self.subset) == std::mem::discriminant(&other.subset);
        Arc::ptr_eq(&self.relation, &other.relation) && same_subset && self.filters == other.filters
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.subset {
            Subset::All => write!(f, "{}", self.relation.name)?,
            Subset::Sample(_) => write!(f, "a sample of {}", self.relation.name)?,
            Subset::Accepted => write!(f, "the accepted rows of {}", self.relation.name)?,
        }
        self.filters.iter().try_for_each(|filter| write!(f, " where {filter}"))
    }
}

/// Expressions over a view, ready to evaluate.
pub(crate) struct Selection {
    view: View,
    program: Arc<Program>,
    filters: Vec<Node>,
    outputs: Vec<Node>,
}

impl Selection {
    /// The table's columns that it reads.
    pub fn columns(&self) -> &[usize] {
        self.program.columns()
    }

    pub fn probes(&self) -> impl Iterator<Item = &Arc<Probe>> {
        self.program.probes()
    }

    pub fn read(self: &Arc<Self>, part: usize) -> Result<impl Iterator<Item = Result<Selected>> + Send + use<>> {
        let is_left_out = self.view.subset_of(part)?.is_some_and(|batches| batches.iter().all(RowSet::is_empty));
        let batches = (!is_left_out).then(|| self.view.relation.read(part, self.columns())).transpose()?;
        let (selection, mut evaluator) = (self.clone(), Evaluator::new(self.program.clone()));

        Ok(batches.into_iter().flatten().map(move |batch| {
            let batch = batch?;
            let (first_row, count) = (batch.first_row, batch.rows);
            let subset = selection.view.subset_of(part)?.map(|batches| batches[batch.index].bits(count));
            let mut rows = Rows::of(batch);
            let keep = evaluator.narrow(subset, &selection.filters, &mut rows)?;
            let columns = selection.outputs.iter().map(|output| evaluator.within(keep.as_ref(), output, &mut rows));
            Ok(Selected { first_row, rows: count, columns: columns.collect::<Result<_>>()?, keep })
        }))
    }
}

impl Selected {
    /// Just the kept rows: their count and their columns.
    pub fn kept(self) -> Result<(usize, Vec<ArrayRef>)> {
        let Some(keep) = self.keep else { return Ok((self.rows, self.columns)) };
        let filter = arrow::compute::FilterBuilder::new(&keep.into()).build();
        Ok((filter.count(), self.columns.iter().map(|column| filter.filter(column)).collect::<Result<_, _>>()?))
    }
}
