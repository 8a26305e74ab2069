//! Rules that apply themselves to tagged columns.

use assay_sql::Binding;
use indexmap::IndexMap;

use super::Resolver;
use super::table::Draft;
use crate::{Check, ColumnSettings, Origin, Rule, limits};

impl Resolver<'_> {
    pub(super) fn add_tagged(&mut self, columns: &IndexMap<String, ColumnSettings>, draft: &mut Draft) {
        let tagged: Vec<_> = columns.iter().filter(|(_, settings)| !settings.tags.is_empty()).collect();
        if tagged.is_empty() {
            return;
        }
        let mut latest = Vec::from_iter(self.latest.values().copied());
        latest.sort_unstable();
        for place in latest {
            let Some(known) = self.rules[place].as_ref().filter(|known| !known.rule.tags.is_empty()) else { continue };
            let origin = Origin::Tags(known.rule.tags.values().cloned().collect());
            for bindings in combinations(&known.rule, &tagged) {
                if draft.is_full() {
                    return;
                }
                let check = self.custom_check(place, &bindings, None, draft);
                draft.checks.extend(check.map(|check| (Check { origin: origin.clone(), ..check }, None)));
            }
        }
    }
}

/// Every way to give each tagged slot a column of its own with that tag, up to just past the limit on checks.
fn combinations(rule: &Rule, columns: &[(&String, &ColumnSettings)]) -> Vec<IndexMap<String, Binding>> {
    let mut found: Vec<Vec<&String>> = vec![Vec::new()];
    for tag in rule.tags.values() {
        let candidates: Vec<_> =
            columns.iter().filter(|(_, settings)| settings.tags.contains(tag)).map(|(name, _)| *name).collect();
        let longer = found.iter().flat_map(|chosen| {
            candidates.iter().filter(|name| !chosen.contains(name)).map(|name| [chosen.as_slice(), &[name]].concat())
        });
        found = longer.take(limits::CHECKS + 1).collect();
    }
    let bind = |chosen: Vec<&String>| {
        rule.tags.keys().cloned().zip(chosen.into_iter().cloned().map(Binding::Column)).collect()
    };
    found.into_iter().map(bind).collect()
}
