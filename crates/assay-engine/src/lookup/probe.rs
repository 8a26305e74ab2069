//! A table's rows meeting a lookup, and the expressions that read what they find.

use std::hash::{Hash, Hasher};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, Weak};

use arrow::array::{ArrayRef, AsArray, BooleanArray, RecordBatch, UInt32Array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::take;
use arrow::datatypes::{DataType, UInt32Type};
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{Column, JoinType, exec_err};
use datafusion::datasource::{MemTable, provider_as_source};
use datafusion::logical_expr::{
    ColumnarValue, Expr, LogicalPlanBuilder, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility, ident,
};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::bucket::Bucket;
use super::build::Finder;
use super::by_row::ByRow;
use super::definition::with_row_id;
use super::shuffle::Delivery;
use super::slab::part_of;
use super::{Executor, Lookup, Slab, Source};
use crate::error::{Error, Result};
use crate::spill::Shelf;
use crate::table::{Scan, View};
use crate::values::Term;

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

    /// Whether the row has a partner. Never NULL.
    pub fn found(self: &Arc<Self>) -> Expr {
        self.fetch(None, DataType::Boolean).expr
    }

    /// One of the columns that follow the keys in the lookup's plan; NULL with no partner.
    pub fn column(self: &Arc<Self>, place: usize, data_type: DataType) -> Term {
        self.fetch(Some(place), data_type)
    }

    /// A value of the partner's row in a lookup of [`Source::Rows`]; NULL with no partner.
    pub fn partner(self: &Arc<Self>, value: &Term) -> Term {
        self.column(self.lookup.carry(value), value.data_type.clone())
    }

    fn fetch(self: &Arc<Self>, column: Option<usize>, data_type: DataType) -> Term {
        let name =
            format!("lookup{}.{}", self.lookup.id, column.map_or("found".to_owned(), |place| format!("column{place}")));
        // Volatile, so that a call without arguments isn't taken for a constant.
        let signature = Signature::nullary(Volatility::Volatile);
        let fetch = Fetch { probe: self.clone(), column, data_type: data_type.clone(), name, signature };
        Term::new(ScalarUDF::new_from_impl(fetch).call(Vec::new()), data_type)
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
            // Checks with different filters share such a probe, and no value makes its keys fail.
            Source::Rows { .. } if self.lookup.context.is_tuned() => {
                with_row_id(&View::whole(self.from.relation.clone()), &self.keys)
            }
            _ => with_row_id(&self.from, &self.keys),
        }
    }
}

/// An expression that reads a probe's result. Only our own evaluator can run it.
#[derive(Debug)]
pub(crate) struct Fetch {
    pub probe: Arc<Probe>,
    pub column: Option<usize>,
    pub data_type: DataType,
    name: String,
    signature: Signature,
}

pub(crate) fn fetched(expr: &Expr) -> Option<&Fetch> {
    let Expr::ScalarFunction(function) = expr else { return None };
    function.func.inner().downcast_ref()
}

/// The probes that expressions need, each once and after those that its own keys need.
pub(crate) fn probes_in<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Arc<Probe>> {
    fn gather(expr: &Expr, probes: &mut indexmap::IndexMap<*const Probe, Arc<Probe>>) {
        let _infallible = expr.apply(|part| {
            if let Some(Fetch { probe, .. }) =
                fetched(part).filter(|fetch| !probes.contains_key(&Arc::as_ptr(&fetch.probe)))
            {
                probe.keys.iter().for_each(|key| gather(&key.expr, probes));
                probes.insert(Arc::as_ptr(probe), probe.clone());
            }
            Ok(TreeNodeRecursion::Continue)
        });
    }
    let mut probes = indexmap::IndexMap::new();
    exprs.into_iter().for_each(|expr| gather(expr, &mut probes));
    probes.into_values().collect()
}

impl PartialEq for Fetch {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.probe, &other.probe) && self.column == other.column
    }
}

impl Eq for Fetch {}

impl Hash for Fetch {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl ScalarUDFImpl for Fetch {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(self.data_type.clone())
    }

    fn invoke_with_args(&self, _: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        exec_err!("{} can only be read in a scan", self.name)
    }
}
