//! The lookups and probes of a run, each made once however many checks need it.

use std::cell::RefCell;
use std::sync::Arc;

use crate::context::Context;
use crate::lookup::{Lookup, NullKeys, Probe, Source};
use crate::table::{Catalog, View};
use crate::values::Term;

pub(crate) struct Shared<'a> {
    pub context: &'a Arc<Context>,
    pub catalog: &'a Catalog,
    lookups: RefCell<Vec<Arc<Lookup>>>,
    probes: RefCell<Vec<Arc<Probe>>>,
}

impl<'a> Shared<'a> {
    pub fn new(context: &'a Arc<Context>, catalog: &'a Catalog) -> Self {
        Self { context, catalog, lookups: RefCell::default(), probes: RefCell::default() }
    }

    /// By their ids.
    pub fn into_probes(self) -> Vec<Arc<Probe>> {
        self.probes.into_inner()
    }

    pub(super) fn probe(&self, source: Source, nulls: NullKeys, from: &View, keys: Vec<Term>) -> Arc<Probe> {
        let lookup = known_or(
            &self.lookups,
            source,
            |known, source| known.nulls == nulls && is_same(&known.source, source),
            |source| Lookup::new(source, nulls, self.context),
        );
        let serves = |known: &Probe| {
            known.from == *from || known.serves_any_filter() && Arc::ptr_eq(&known.from.relation, &from.relation)
        };
        let is_same = |known: &Probe, keys: &Vec<Term>| {
            Arc::ptr_eq(&known.lookup, &lookup) && serves(known) && are_same(&known.keys, keys)
        };
        let id = self.probes.borrow().len();
        known_or(&self.probes, keys, is_same, |keys| Probe::new(id, lookup.clone(), from.clone(), keys))
    }
}

fn known_or<T, Parts>(
    known: &RefCell<Vec<Arc<T>>>,
    parts: Parts,
    is_same: impl Fn(&T, &Parts) -> bool,
    make: impl FnOnce(Parts) -> T,
) -> Arc<T> {
    let mut known = known.borrow_mut();
    known
        .iter()
        .find(|item| is_same(item, &parts))
        .cloned()
        .unwrap_or_else(|| known.push_mut(Arc::new(make(parts))).clone())
}

/// Plans are never shared: DataFusion's equality of plans doesn't look inside our scans.
fn is_same(left: &Source, right: &Source) -> bool {
    match (left, right) {
        (Source::Rows { view: a, keys: a_keys }, Source::Rows { view: b, keys: b_keys })
        | (Source::Duplicates { view: a, keys: a_keys }, Source::Duplicates { view: b, keys: b_keys }) => {
            a == b && are_same(a_keys, b_keys)
        }
        _ => false,
    }
}

fn are_same(left: &[Term], right: &[Term]) -> bool {
    left.iter().map(|term| &term.expr).eq(right.iter().map(|term| &term.expr))
}
