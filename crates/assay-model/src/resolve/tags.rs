//! Rules that apply themselves to tagged columns.

use assay_sql::Binding;
use indexmap::IndexMap;

use super::Resolver;
use super::table::Draft;
use crate::{ColumnSettings, Rule, limits};

impl Resolver<'_> {
    pub(super) fn add_tagged(&mut self, columns: &IndexMap<String, ColumnSettings>, draft: &mut Draft) {
        let tagged: Vec<_> = columns.iter().filter(|(_, settings)| !settings.tags.is_empty()).collect();
        if tagged.is_empty() {
            return;
        }
        for place in 0..self.rules.len() {
            let Some(known) = self.rules[place].as_ref().filter(|known| !known.rule.tags.is_empty()) else { continue };
            for bindings in combinations(&known.rule, &tagged) {
                if draft.is_full() {
                    return;
                }
                let check = self.custom_check(place, &bindings, draft);
                draft.checks.extend(check.map(|check| (check, None)));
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
