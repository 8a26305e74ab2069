//! One entry of `checks`: its rule, its bindings and its settings.

use assay_sql::{Binding, Literal};
use indexmap::IndexMap;
use serde_json::json;

use super::declared::{self, Named};
use super::order::Wait;
use super::registry::Chosen;
use super::table::Draft;
use super::{KnownRule, Resolver};
use crate::builtin::{Arguments, Kind};
use crate::yaml::{At, Later, NodeId};
use crate::{Body, Builtin, Check, Diagnostic, Limit, Origin, ReferenceRows};

impl Resolver<'_> {
    /// Adds the entry's check, or with `each`, its checks.
    pub(super) fn add_checks(&mut self, place: usize, entry: &Later<declared::Check>, draft: &mut Draft) {
        let Some(declared) = entry.read(&mut self.documents, "a check") else { return };
        let filter = declared.filter.and_then(|filter| self.filter(&filter, &draft.names));
        let max_unknown = self.share(declared.max_unknown);
        let limit = match (self.threshold(declared.threshold), declared.max_failed) {
            (Some(_), Some(most)) => {
                self.error(most.node, "conflicting-keys", "a check takes `threshold` or `max_failed`, not both");
                None
            }
            (least, most) => least.map(Limit::Threshold).or(most.map(|most| Limit::MaxFailed(most.value))),
        };
        if let Some(name) = declared.name.as_ref().filter(|name| name.value.trim().is_empty()) {
            self.error(name.node, "invalid-name", "a check's name cannot be empty");
        }

        let Some(chosen) = self.choose(&declared.rule) else { return };
        let with = match declared.with {
            Some(with) => with.node,
            // Its arguments may be what was reported as unknown keys.
            None if declared.each.is_none() && !self.documents.is_sound(entry.node) => return,
            None => self.documents.empty_map(declared.rule.node),
        };
        let variants = match &declared.each {
            Some(each) => self.expand_each(each, chosen, with),
            None => vec![(with, None)],
        };
        for (with, column) in variants {
            if draft.is_full() {
                return;
            }
            let check = match chosen {
                Chosen::Builtin(kind) => self.builtin_check(kind, with, draft),
                Chosen::Custom(place) => {
                    self.bindings(place, with).and_then(|slots| self.custom_check(place, &slots, Some(with), draft))
                }
            };
            let Some(mut check) = check else { continue };
            if let Some(name) = &declared.name {
                check.name = Check::default_name(&name.value, column.iter().flatten().map(String::as_str));
            }
            if let Some((filter, tables)) = &filter {
                let more: Vec<_> = tables.iter().filter(|name| !check.references.contains(name)).cloned().collect();
                check.references.extend(more);
                check.definition["filter"] = filter.text().into();
                check.filter = Some(filter.clone());
            }
            if let Some(nulls) = declared.nulls {
                check.definition["nulls"] = nulls.as_str().into();
                check.nulls = nulls;
            }
            check.origin = Origin::Entry(place);
            check.description = declared.description.clone().or(check.description);
            check.owner = declared.owner.clone().or(check.owner);
            check.severity = declared.severity.unwrap_or(check.severity);
            check.gate = declared.gate.unwrap_or(check.gate);
            check.bar.limit = limit.clone().unwrap_or(check.bar.limit);
            check.bar.max_unknown = max_unknown.clone();
            draft.checks.push((check, declared.name.as_ref().map(|name| name.node)));
        }
    }

    /// A `with` for each item of `each`, and the item's columns.
    fn expand_each(
        &mut self,
        each: &At<Vec<Later<Vec<String>>>>,
        chosen: Chosen,
        with: NodeId,
    ) -> Vec<(NodeId, Option<Vec<String>>)> {
        let key = match self.key_for_each(chosen, with) {
            Ok(Some(key)) if !each.value.is_empty() => Ok(key),
            Ok(Some(_)) => Err("`each` is empty".to_owned()),
            Ok(None) => return Vec::new(),
            Err(why) => Err(why),
        };
        let Ok(key) = key.map_err(|why| self.error(each.node, "invalid-each", why)) else { return Vec::new() };
        // Anything but a mapping has no entries to copy, and would vanish unreported.
        if self.documents.read::<Named<Later<()>>>(with, "`with`").is_none() {
            return Vec::new();
        }
        let variant = |item: &Later<Vec<String>>| {
            let columns = item.read(&mut self.documents, "each")?;
            Some((self.documents.with_entry(with, &key, item.node), Some(columns)))
        };
        each.value.iter().filter_map(variant).collect()
    }

    /// The key of `with` that `each` binds. None for a rule whose mistakes have been reported.
    fn key_for_each(&self, chosen: Chosen, with: NodeId) -> Result<Option<String>, String> {
        let is_free = |key: &str| self.documents.entry(with, key).is_none();
        match chosen {
            Chosen::Builtin(Kind { each: Some(key), .. }) if is_free(key) => Ok(Some((*key).to_owned())),
            Chosen::Builtin(Kind { each: Some(key), .. }) => Err(format!("both `each` and `with` bind `{key}`")),
            Chosen::Builtin(Kind { name, .. }) => Err(format!("`{name}` has no column for `each` to bind")),
            Chosen::Custom(place) => {
                let Some(KnownRule { rule, .. }) = &self.rules[place] else { return Ok(None) };
                let free: Vec<_> = rule.column_slots().map(String::as_str).filter(|slot| is_free(slot)).collect();
                match (free.as_slice(), free.iter().find(|slot| matches!(**slot, "column" | "columns"))) {
                    ([slot], _) | (_, Some(slot)) => Ok(Some((*slot).to_owned())),
                    ([], _) => Err(format!("`{}` has no free slot for `each` to bind", rule.name)),
                    _ => Err(format!("`each` could bind `{}`: bind all but one in `with`", free.join("` or `"))),
                }
            }
        }
    }

    fn builtin_check(&mut self, kind: &Kind, with: NodeId, draft: &Draft) -> Option<Check> {
        let mut builtin = (kind.read)(&mut self.documents, with, &format!("the `with` of `{}`", kind.name))?;
        let mut arguments = Arguments {
            documents: &mut self.documents,
            node: with,
            tables: &self.table_names,
            good_patterns: &mut self.good_patterns,
            references: Vec::new(),
        };
        builtin.validate(&mut arguments);
        let references = arguments.references;
        self.note_wait(&builtin, with, draft);
        let name = Check::default_name(kind.name, builtin.columns().into_iter().map(String::as_str));
        let definition = json!({"rule": kind.name, "with": self.documents.to_json(with)});
        Some(Check {
            references,
            ..self.default_check(name, kind.name, kind.level, definition, Body::Builtin(builtin))
        })
    }

    /// What `with` binds a custom rule's slots to.
    fn bindings(&mut self, place: usize, with: NodeId) -> Option<IndexMap<String, Binding>> {
        let KnownRule { rule, merge_names, .. } = self.rules[place].as_ref()?;
        let given: Named<Later<()>> = self.documents.read(with, "`with`")?;
        let known = || rule.slots().iter().chain(merge_names).map(String::as_str);
        let mut bindings = IndexMap::new();
        for (At { node, value: slot }, value) in given {
            let what = format!("`{slot}`");
            let binding = if !known().any(|name| name == slot) {
                let mistake = Diagnostic::error("unknown-slot", format!("rule `{}` uses no slot `{slot}`", rule.name));
                self.documents.report(node, mistake.suggest(&slot, known()));
                None
            } else if rule.params.contains_key(&slot) {
                self.documents.read::<Literal>(value.node, &what).map(Binding::Value)
            } else {
                self.documents.read(value.node, &format!("the column for {what}")).map(Binding::Column)
            };
            bindings.extend(binding.map(|binding| (slot, binding)));
        }
        Some(bindings)
    }

    /// Mistakes in the bound values are reported at `with`, or else at the rule.
    pub(super) fn custom_check(
        &mut self,
        place: usize,
        bindings: &IndexMap<String, Binding>,
        with: Option<NodeId>,
        draft: &mut Draft,
    ) -> Option<Check> {
        let KnownRule { rule, own, body, .. } = self.rules[place].as_ref()?;
        let references = draft.references.entry(place).or_insert_with(|| {
            let found = rule.references(&draft.names);
            found.map_err(|error| self.documents.report_within(*body, error.span.clone(), error.into())).ok()
        });
        let (node, check) = (with.unwrap_or(*body), rule.check_reading(bindings, references.clone()?));
        let mut check = check.map_err(|error| self.documents.report(node, error.into())).ok()?;
        check.severity = own.severity.unwrap_or(self.defaults.severity);
        check.gate = own.gate.unwrap_or(self.defaults.gate);
        check.bar.limit = Limit::Threshold(own.threshold.as_ref().unwrap_or(&self.defaults.threshold).clone());
        if let Body::Builtin(builtin) = &check.body {
            self.note_wait(builtin, node, draft);
        }
        Some(check)
    }

    fn note_wait(&mut self, builtin: &Builtin, with: NodeId, draft: &Draft) {
        if let Builtin::ForeignKey(key) = builtin
            && key.rows == ReferenceRows::Accepted
        {
            let node = self.documents.value_or_parent(with, "rows");
            self.waits.push(Wait { table: draft.names.monitored.clone(), on: key.table.clone(), node });
        }
    }
}
