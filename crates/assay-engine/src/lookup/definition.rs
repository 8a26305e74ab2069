//! What a lookup holds, and how each plan builds it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use arrow::array::{Array, ArrayRef, RecordBatch, new_empty_array};
use arrow::compute::concat;
use assay_io::convert::widen;
use datafusion::common::NullEquality;
use datafusion::functions_aggregate::count::count_all;
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder, ident, lit};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::by_row::ByRow;
use super::index::Index;
use super::{Executor, duplicates};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::{Scan, Selected, View};
use crate::values::Term;

/// Whether a NULL in a key can be matched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NullKeys {
    NeverMatch,
    Match,
}

impl From<NullKeys> for NullEquality {
    fn from(nulls: NullKeys) -> Self {
        if nulls == NullKeys::Match { Self::NullEqualsNull } else { Self::NullEqualsNothing }
    }
}

#[derive(Debug)]
pub(crate) enum Source {
    /// A view's rows by key. A key may turn out to repeat, and then only its presence can be used.
    Rows { view: View, keys: Vec<Term> },
    /// The keys that occur more than once in a view. It is probed from that view.
    Duplicates { view: View, keys: Vec<Term> },
    /// A plan with one row for each value of its first `keys` columns.
    Keyed { plan: LogicalPlan, keys: usize },
    /// A plan with one row for each row id in its first column.
    PerRow { plan: LogicalPlan },
}

pub(crate) struct Lookup {
    pub id: usize,
    pub source: Source,
    pub nulls: NullKeys,
    pub(super) context: Arc<Context>,
    /// What is fetched from the partners of [`Source::Rows`]. It grows as checks are bound.
    fetched: Mutex<Vec<Term>>,
    built: OnceLock<Result<Built>>,
}

pub(super) struct Built {
    pub columns: Vec<ArrayRef>,
    pub finder: Finder,
}

pub(super) enum Finder {
    Index(Index),
    ByRow(ByRow),
    /// The keys themselves, for the plain plan to join.
    Join(RecordBatch),
}

impl Lookup {
    pub fn new(source: Source, nulls: NullKeys, context: &Arc<Context>) -> Self {
        let (fetched, built) = Default::default();
        Self { id: context.fresh_id(), source, nulls, context: context.clone(), fetched, built }
    }

    /// Its columns other than the keys, once it is built.
    pub fn columns(&self) -> Result<&[ArrayRef]> {
        Ok(&self.built()?.columns)
    }

    /// Whether it was built, and a key stands for one row.
    pub fn has_unique_keys(&self) -> bool {
        match (&self.source, self.built()) {
            (Source::Rows { .. }, Ok(Built { finder: Finder::Index(index), .. })) => index.is_unique(),
            (Source::Rows { .. }, _) => false,
            _ => true,
        }
    }

    pub(super) fn built(&self) -> Result<&Built> {
        let built = self.built.get().ok_or_else(|| Error::rule("a lookup was used before it was built"))?;
        built.as_ref().map_err(Error::clone)
    }

    pub(super) fn is_built(&self) -> bool {
        self.built.get().is_some()
    }

    /// The place among [`columns`](Self::columns) of a value from the partner's row.
    pub(super) fn carry(&self, value: &Term) -> usize {
        let mut fetched = self.fetched.lock();
        fetched.iter().position(|known| known.expr == value.expr).unwrap_or_else(|| {
            fetched.push(value.clone());
            fetched.len() - 1
        })
    }

    /// Plans the reading; it gives the scans to announce, and the work to do.
    pub(super) fn plan<'a>(&'a self, executor: &'a Executor) -> (Vec<Scan>, Box<dyn FnOnce() + Send + 'a>) {
        let finish = move |built| drop(self.built.set(built));
        if let Source::Rows { view, keys } | Source::Duplicates { view, keys } = &self.source
            && self.context.is_tuned()
        {
            let scan = numbered(view, keys.iter().chain(self.fetched.lock().iter()));
            return (vec![scan.clone()], Box::new(move || finish(self.build_directly(&scan, keys.len()))));
        }
        let plan = self.logical_plan().and_then(|plan| executor.optimize(&plan));
        let scans = plan.as_ref().map(Scan::all_in).unwrap_or_default();
        (scans, Box::new(move || finish(plan.and_then(|plan| self.build_from(executor.collect(&plan)?)))))
    }

    fn logical_plan(&self) -> Result<LogicalPlan> {
        let plan = match &self.source {
            Source::Keyed { plan, .. } => return Ok(plan.clone()),
            Source::PerRow { plan } => {
                LogicalPlanBuilder::from(plan.clone()).sort_by(plan.schema().columns().into_iter().take(1))?
            }
            Source::Rows { view, keys } => numbered(view, keys).plan()?.distinct()?,
            Source::Duplicates { view, keys } => {
                let keys_by_number: Vec<Expr> = (0..keys.len()).map(|place| ident(place.to_string())).collect();
                let counted = numbered(view, keys)
                    .plan()?
                    .aggregate(keys_by_number.clone(), [count_all().alias_qualified(None::<&str>, "copies")])?;
                counted.filter(ident("copies").gt(lit(1i64)))?.project(keys_by_number)?
            }
        };
        Ok(plan.build()?)
    }

    fn build_from(&self, rows: RecordBatch) -> Result<Built> {
        let keys = match &self.source {
            Source::PerRow { .. } => 1,
            Source::Keyed { keys, .. } => *keys,
            Source::Rows { keys, .. } | Source::Duplicates { keys, .. } => keys.len(),
        };
        let finder = match &self.source {
            Source::PerRow { .. } => Finder::ByRow(ByRow::of(rows.column(0))),
            _ if self.context.is_tuned() => Finder::Index(self.index(&[rows.columns()[..keys].to_vec()], true)?),
            _ => Finder::Join(rows.project(&Vec::from_iter(0..keys))?),
        };
        Ok(Built { columns: rows.columns()[keys..].to_vec(), finder })
    }

    fn build_directly(&self, scan: &Scan, keys: usize) -> Result<Built> {
        let selection = scan.view.select(&scan.outputs)?;
        let parts = (0..scan.view.relation.table.parts().len()).into_par_iter();
        let parts: Vec<Result<Vec<Selected>>> = parts.map(|part| selection.read(part)?.collect()).collect();
        let batches = parts.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten();
        if let Source::Duplicates { .. } = self.source {
            let rows =
                duplicates::find(&batches.collect::<Vec<_>>(), self.nulls, self.context.options.tuning.hash_mask);
            return Ok(Built { columns: Vec::new(), finder: Finder::ByRow(ByRow::new(rows)) });
        }
        let mut batches = batches.map(|batch| Ok(batch.kept()?.1)).collect::<Result<Vec<_>>>()?;
        let gather = |(place, value): (usize, &Term)| {
            let mut pieces: Vec<ArrayRef> = batches.iter().map(|batch| batch[keys + place].clone()).collect();
            if pieces
                .iter()
                .any(|piece| piece.data_type() != pieces[0].data_type() || !piece.data_type().is_primitive())
            {
                pieces = pieces.iter().map(widen).collect();
            }
            let pieces: Vec<&dyn Array> = pieces.iter().map(AsRef::as_ref).collect();
            Ok(if pieces.is_empty() { new_empty_array(&value.data_type) } else { concat(&pieces)? })
        };
        let columns = self.fetched.lock().iter().enumerate().map(gather).collect::<Result<Vec<_>>>()?;
        batches.iter_mut().for_each(|batch| batch.truncate(keys));
        Ok(Built { finder: Finder::Index(self.index(&batches, !columns.is_empty())?), columns })
    }

    fn index(&self, batches: &[Vec<ArrayRef>], with_rows: bool) -> Result<Index> {
        Index::build(batches, self.nulls, with_rows, self.context.options.tuning.hash_mask)
    }
}

/// A scan whose columns are called 0, 1, 2 and so on.
pub(super) fn numbered<'a>(view: &View, values: impl IntoIterator<Item = &'a Term>) -> Scan {
    Scan::new(view, values.into_iter().enumerate().map(|(place, value)| (place.to_string(), value.clone())))
}

impl fmt::Display for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |terms: &[Term]| terms.iter().map(|term| term.expr.to_string()).collect::<Vec<_>>().join(", ");
        match &self.source {
            Source::Rows { view, keys } => match self.fetched.lock().as_slice() {
                [] => write!(f, "the keys ({}) of {view}", list(keys)),
                fetched => write!(f, "{} of {view}, by ({})", list(fetched), list(keys)),
            },
            Source::Duplicates { view, keys } => write!(f, "the keys ({}) that repeat in {view}", list(keys)),
            Source::Keyed { plan, .. } => write!(f, "one row for each key of\n{}", plan.display_indent()),
            Source::PerRow { plan } => write!(f, "one row for each row, from\n{}", plan.display_indent()),
        }
    }
}

impl fmt::Debug for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "lookup{}", self.id)
    }
}
