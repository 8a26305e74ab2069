//! What a lookup holds, and how each plan builds it.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use arrow::array::ArrayRef;
use arrow::datatypes::DataType;
use datafusion::common::NullEquality;
use datafusion::functions_aggregate::count::count_all;
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder, ident, lit};
use parking_lot::Mutex;

use super::Executor;
use super::build::{Built, Finder};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::spill::piece;
use crate::table::{Scan, View, row_id};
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
    /// A plan with one row for each row of a view, whose id is its first column.
    PerRow { plan: LogicalPlan, view: View },
}

impl Source {
    /// How many columns make up its key.
    pub(super) fn keys(&self) -> usize {
        match self {
            Self::PerRow { .. } => 1,
            Self::Keyed { keys, .. } => *keys,
            Self::Rows { keys, .. } | Self::Duplicates { keys, .. } => keys.len(),
        }
    }
}

pub(crate) struct Lookup {
    pub id: usize,
    pub source: Source,
    pub nulls: NullKeys,
    pub(super) context: Arc<Context>,
    /// What is fetched from the partners of [`Source::Rows`]. It grows as checks are bound.
    pub(super) fetched: Mutex<Vec<Term>>,
    pub(super) built: OnceLock<Result<Built>>,
}

impl Lookup {
    pub fn new(source: Source, nulls: NullKeys, context: &Arc<Context>) -> Self {
        let (fetched, built) = Default::default();
        Self { id: context.fresh_id(), source, nulls, context: context.clone(), fetched, built }
    }

    /// The rows of a plan's lookup, a batch at a time and without their keys.
    pub fn batches(&self) -> Result<impl Iterator<Item = Result<Vec<ArrayRef>>>> {
        let Built { columns, overflow, .. } = self.built()?;
        let overflow = overflow.pieces(0).map(|piece| Ok(piece::rows(piece)?.columns()[self.source.keys()..].to_vec()));
        Ok((!columns.is_empty()).then(|| Ok(columns.clone())).into_iter().chain(overflow))
    }

    /// The types of its columns after the keys.
    pub(super) fn types(&self) -> Vec<DataType> {
        match &self.source {
            Source::Keyed { plan, .. } | Source::PerRow { plan, .. } => {
                plan.schema().fields().iter().skip(self.source.keys()).map(|field| field.data_type().clone()).collect()
            }
            _ => self.fetched.lock().iter().map(|value| value.data_type.clone()).collect(),
        }
    }

    /// Whether it was built, and is too large for memory.
    pub(super) fn is_spilled(&self) -> bool {
        match self.built.get().and_then(|built| built.as_ref().ok()).map(|built| &built.finder) {
            Some(Finder::Elsewhere(known)) => known.buckets.is_some(),
            finder => matches!(finder, Some(Finder::Buckets { .. } | Finder::ByPart(_))),
        }
    }

    /// Whether it was built, and a key stands for one row.
    pub fn has_unique_keys(&self) -> bool {
        match (&self.source, self.built()) {
            (Source::Rows { .. }, Ok(Built { finder: Finder::Index(index), .. })) => index.is_unique(),
            (Source::Rows { .. }, Ok(Built { finder: Finder::Buckets { has_unique_keys, .. }, .. })) => {
                has_unique_keys.load(Relaxed)
            }
            (Source::Rows { .. }, Ok(Built { finder: Finder::Elsewhere(known), .. })) => {
                self.has_unique_keys_elsewhere(known)
            }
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

    /// The place among its columns of a value from the partner's row.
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
        if let Ok(scan) = self.scan() {
            let scans = vec![scan.clone()];
            let build = move || match self.context.driver() {
                Some(driver) => self.place(driver, Ok(vec![scan])),
                None => self.build_from_scan(&scan),
            };
            return (scans, Box::new(move || finish(build())));
        }
        let plan = self.logical_plan().and_then(|plan| executor.optimize(&plan));
        let scans = plan.as_ref().map(Scan::all_in).unwrap_or_default();
        let build = move || match self.context.driver() {
            Some(driver) => self.place(driver, plan.map(|plan| Scan::all_in(&plan))),
            None => self.build_from_plan(&plan?, executor),
        };
        (scans, Box::new(move || finish(build())))
    }

    /// Whether it is built straight from a table's rows, and not by a plan.
    pub(super) fn is_scanned(&self) -> bool {
        self.context.is_tuned() && matches!(self.source, Source::Rows { .. } | Source::Duplicates { .. })
    }

    /// Its keys, and then what is fetched.
    pub(super) fn scan(&self) -> Result<Scan> {
        match &self.source {
            Source::Rows { view, keys } | Source::Duplicates { view, keys } if self.is_scanned() => {
                Ok(numbered(view, keys.iter().chain(self.fetched.lock().iter())))
            }
            _ => Err(Error::rule("a lookup that needs a plan was scanned")),
        }
    }

    pub(crate) fn logical_plan(&self) -> Result<LogicalPlan> {
        let plan = match &self.source {
            Source::Keyed { plan, .. } => return Ok(plan.clone()),
            Source::PerRow { plan, .. } => {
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
}

/// A numbered scan of the keys, and then the row's id.
pub(super) fn with_row_id(view: &View, keys: &[Term]) -> Scan {
    numbered(view, keys.iter().chain([&row_id()]))
}

/// A scan whose columns are called 0, 1, 2 and so on.
fn numbered<'a>(view: &View, values: impl IntoIterator<Item = &'a Term>) -> Scan {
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
            Source::PerRow { plan, .. } => write!(f, "one row for each row, from\n{}", plan.display_indent()),
        }
    }
}

impl fmt::Debug for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "lookup{}", self.id)
    }
}
