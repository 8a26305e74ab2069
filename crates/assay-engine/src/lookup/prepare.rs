//! Builds lookups and figures, side by side, after whatever their own filters need.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Executor, Figure, Probe, probes_in};

/// Makes the probes and figures usable. One that fails keeps its error, for whichever check uses it.
pub(crate) fn prepare(probes: &[Arc<Probe>], figures: &[Arc<Figure>], executor: &Executor) {
    let unbuilt = || {
        let lookups = probes.iter().map(|probe| &probe.lookup).filter(|lookup| !lookup.is_built());
        lookups.map(|lookup| (lookup.id, lookup)).collect::<IndexMap<_, _>>().into_values()
    };
    let lookups: Vec<_> = unbuilt().collect();
    let mut planned: Vec<_> = lookups.par_iter().map(|lookup| (Some(*lookup), lookup.plan(executor))).collect();
    planned.par_extend(figures.par_iter().map(|figure| (None, figure.plan(executor))));

    let scans = || planned.iter().flat_map(|(_, (scans, _))| scans);
    let needed_first = probes_in(scans().flat_map(|scan| scan.view.filters.iter().chain(&scan.outputs)));
    if !needed_first.is_empty() {
        prepare(&needed_first, &[], executor);
    }
    planned.retain(|(lookup, _)| lookup.is_none_or(|lookup| !lookup.is_built()));
    for scan in planned.iter().flat_map(|(_, (scans, _))| scans) {
        if let Ok(selection) = scan.view.select(&scan.outputs) {
            scan.view.relation.expect(selection.columns());
        }
    }
    planned.into_par_iter().with_max_len(1).for_each(|(_, (_, build))| build());
    probes.iter().for_each(|probe| probe.join(executor));
}
