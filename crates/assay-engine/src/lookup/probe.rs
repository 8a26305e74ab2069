//! A table's rows meeting a lookup.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, Weak};

use arrow::array::{ArrayRef, AsArray, BooleanArray, RecordBatch, UInt32Array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::take;
use arrow::datatypes::UInt32Type;
use datafusion::common::tree_node::TreeNode;
use datafusion::common::{Column, JoinType};
use datafusion::datasource::{MemTable, provider_as_source};
use datafusion::logical_expr::{Expr, LogicalPlanBuilder, ident};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::bucket::Bucket;
use super::build::Finder;
use super::by_row::ByRow;
use super::definition::with_row_id;
use super::lanes::Delivery;
use super::slab::part_of;
use super::{Executor, Lookup, Slab, Source, fetched};
use crate::error::{Error, Result};
use crate::spill::Shelf;
use crate::table::{Scan, View};
use crate::values::Term;
use crate::values::kernel::called;

/// For each row of a batch, whether it has a partner, and which.
pub(crate) struct Matches {
    pub(super) found: BooleanBuffer,
    /// Empty if the lookup has nothing to fetch.
    pub(super) partners: arrow::buffer::ScalarBuffer<u32>,
    /// The partners' columns, unless they are the lookup's own.
    pub(super) columns: Option<Arc<[ArrayRef]>>,
}

impl Matches {
    pub(super) fn new(found: BooleanBuffer, partners: Vec<u32>) -> Self {
        Self { found, partners: partners.into(), columns: None }
    }
}

#[derive(Debug)]
pub(crate) struct Probe {
    /// Its place among the run's.
    pub id: usize,
    pub lookup: Arc<Lookup>,
    /// The table that probes, with every row that the run reads.
    pub from: View,
    pub keys: Vec<Term>,
    /// The plain plan's result.
    joined: OnceLock<Result<ByRow>>,
    /// What each part's rows found in a lookup's buckets.
    met: OnceLock<Result<Shelf>>,
    /// The same on a worker, for the lanes that are running.
    pub(super) deliveries: Mutex<Vec<Weak<Delivery>>>,
}

impl Probe {
    pub fn new(id: usize, lookup: Arc<Lookup>, from: View, keys: Vec<Term>) -> Self {
        Self { id, lookup, from, keys, deliveries: Mutex::default(), joined: OnceLock::new(), met: OnceLock::new() }
    }

    /// Whether checks with different filters share it. An index is probed with whatever rows are at hand, while a join
    /// is made for one view; and keys that can fail must never be worked out for a filtered row.
    pub fn serves_any_filter(&self) -> bool {
        let can_fail = |part: &Expr| match (part, called(part)) {
            (_, Some((kernel, _))) => Ok(kernel.can_fail()),
            (Expr::Column(_) | Expr::Literal(..), _) => Ok(false),
            _ => Ok(fetched(part).is_none()),
        };
        self.lookup.context.is_tuned() && !self.keys.iter().any(|key| key.expr.exists(can_fail).unwrap_or(true))
    }

    /// Whether partners are found by row id, so that the keys needn't be evaluated while judging.
    pub fn is_by_row(&self) -> bool {
        !self.lookup.context.is_tuned()
            || self.is_by_part()
            || matches!(self.lookup.source, Source::Duplicates { .. } | Source::PerRow { .. })
    }

    /// Whether those partners are read a part at a time.
    pub fn is_by_part(&self) -> bool {
        self.lookup.is_spilled()
    }

    /// The partners of the part that has this row.
    pub fn by_part(&self, row: u64) -> Result<Slab> {
        let table = &self.from.relation.table;
        let part = part_of(table, row);
        let delivery = self.deliveries.lock().iter().filter_map(Weak::upgrade).find(|delivery| delivery.lane.has(part));
        let shelf = match (&self.lookup.built()?.finder, delivery.as_ref().map(|it| &it.partners).or(self.met.get())) {
            (Finder::ByPart(shelf), _) => shelf,
            (_, Some(met)) => met.as_ref().map_err(Error::clone)?,
            _ => return Err(Error::rule("a lookup was used before it was joined")),
        };
        Slab::read(shelf, table, part, &self.lookup.types())
    }

    pub fn by_row(&self) -> Result<&ByRow> {
        match (&self.lookup.built()?.finder, self.joined.get()) {
            (Finder::ByRow(rows), _) => Ok(rows),
            (_, Some(joined)) => joined.as_ref().map_err(Error::clone),
            _ => Err(Error::rule("a lookup was used before it was joined")),
        }
    }

    pub fn by_key(&self, keys: &[ArrayRef]) -> Result<Matches> {
        match &self.lookup.built()?.finder {
            Finder::Index(index) => Ok(index.find(keys)),
            _ => Err(Error::rule("a lookup was used before it was indexed")),
        }
    }

    pub fn gather(&self, matches: &Matches, column: Option<usize>) -> Result<ArrayRef> {
        let Some(column) = column else { return Ok(Arc::new(BooleanArray::from(matches.found.clone()))) };
        let partners = UInt32Array::new(matches.partners.clone(), Some(NullBuffer::new(matches.found.clone())));
        let columns = matches.columns.as_deref().unwrap_or(&self.lookup.built()?.columns);
        Ok(take(&columns[column], &partners, None)?)
    }

    /// Finds every row's partner ahead of the pass, if the lookup has no index.
    pub(super) fn join(&self, executor: &Executor) {
        match self.lookup.built().map(|built| &built.finder) {
            Ok(Finder::Join(keys)) if self.joined.get().is_none() => {
                drop(self.joined.set(self.join_with(keys, executor)));
            }
            Ok(Finder::Buckets { shelf, count, has_unique_keys }) if self.met.get().is_none() => {
                let met = self.meet(shelf, *count);
                has_unique_keys.fetch_or(matches!(met, Ok((_, true))) && self.lookup.context.is_tuned(), Relaxed);
                drop(self.met.set(met.map(|(partners, _)| partners)));
            }
            _ => {}
        }
    }

    /// The partners by part, and whether the lookup's keys are unique.
    fn meet(&self, theirs: &Shelf, buckets: usize) -> Result<(Shelf, bool)> {
        let (ours, partners) = (self.lookup.scatter(&self.scan(), buckets)?, Shelf::default());
        let meet = |number| {
            self.lookup.context.options.control.proceed()?;
            let bucket = Bucket::read(theirs, number, self.lookup.types().len())?;
            bucket.meet(&ours, number, false, &self.from.relation.table, &|part, piece| partners.put(part, piece))?;
            Ok::<_, Error>(bucket.has_unique_keys())
        };
        let is_unique = (0..buckets).into_par_iter().map(meet).try_reduce(|| true, |a, b| Ok(a && b))?;
        Ok((partners, is_unique))
    }

    fn join_with(&self, keys: &RecordBatch, executor: &Executor) -> Result<ByRow> {
        let key_name = |place| format!("key{place}");
        let partners: ArrayRef = Arc::new(UInt32Array::from_iter_values(0..super::index::row_count(keys.num_rows())?));
        let columns = keys.columns().iter().enumerate().map(|(place, key)| (key_name(place), key.clone()));
        let keys = RecordBatch::try_from_iter(columns.chain([("partner".to_owned(), partners)]))?;
        let lookup = provider_as_source(Arc::new(MemTable::try_new(keys.schema(), vec![vec![keys]])?));

        let rows = self.scan().plan()?.build()?;
        let places = 0..self.keys.len();
        let on: (Vec<_>, Vec<_>) =
            places.map(|n| (Column::from_name(key_name(n)), Column::from_name(n.to_string()))).unzip();
        let row = ident(self.keys.len().to_string());
        let plan = LogicalPlanBuilder::scan("lookup", lookup, None)?
            .join_detailed(rows, JoinType::Inner, on, None, self.lookup.nulls.into())?
            .project([row.clone(), ident("partner")])?
            .sort_by([row])?
            .build()?;
        let pairs = executor.collect(&executor.optimize(&plan)?)?;
        Ok(ByRow::of(pairs.column(0)).with_partners(pairs.column(1).as_primitive::<UInt32Type>().values().clone()))
    }

    /// The keys and then the row id.
    pub(super) fn scan(&self) -> Scan {
        match self.lookup.source {
            Source::Rows { .. } if self.serves_any_filter() => {
                with_row_id(&View::whole(self.from.relation.clone()), &self.keys)
            }
            _ => with_row_id(&self.from, &self.keys),
        }
    }
}
