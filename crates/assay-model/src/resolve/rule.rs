//! One entry of `rules`: its body, params, tags and tests.

use assay_sql::{Dialect, TableNames, Template};
use indexmap::IndexMap;

use super::declared::{self, Named};
use super::{KnownRule, Resolver, digest};
use crate::builtin::{Configured, KINDS, time_format_mistake};
use crate::definition::{CheckDefaults, split_version};
use crate::yaml::{At, Later, NodeId};
use crate::{Diagnostic, Literal, Rule, RuleBody, RuleTest};

/// The keys that decide a rule's verdicts, and so make its version.
const DEFINING_KEYS: [&str; 10] =
    ["sql", "violations", "condition", "dialect", "joins", "level", "merge_on", "params", "builtin", "with"];

impl Resolver<'_> {
    pub(super) fn rule(&mut self, name: &At<String>, entry: &Later<declared::Rule>) -> Option<KnownRule> {
        let what = format!("rule `{}`", name.value);
        let (plain_name, number) = split_version(&name.value).unwrap_or_default();
        if plain_name.trim().is_empty() {
            self.error(
                name.node,
                "invalid-name",
                "a rule's name cannot be empty, and only a version may follow an `@`",
            );
        } else if KINDS.iter().any(|kind| kind.name == plain_name) {
            let message = format!("{what} takes the place of the built-in rule of that name");
            self.documents.report(name.node, Diagnostic::warning("shadowed-rule", message));
        }
        let mut declared = entry.read(&mut self.documents, &what)?;
        let threshold = self.threshold(declared.threshold.take());
        let tests = declared.tests.iter().filter_map(|test| self.test(test, &declared.params)).collect();
        let (body, rule_body) = match &declared.builtin {
            Some(builtin) => self.builtin_body(builtin, entry.node, &declared)?,
            None => self.sql_body(name, entry.node, &declared).map(|(node, sql)| (node, RuleBody::Sql(sql)))?,
        };
        let own = CheckDefaults { threshold: threshold.clone(), gate: declared.gate, severity: declared.severity };
        let defining = |key: &str| {
            let mut value = self.documents.to_json(self.documents.entry(entry.node, key)?.1);
            // The order of keys means nothing, except within an argument, such as a schema's columns.
            match value.as_object_mut() {
                Some(arguments) if key == "with" => arguments.sort_keys(),
                _ => value.sort_all_objects(),
            }
            Some((key.to_owned(), value))
        };
        let definition = DEFINING_KEYS.into_iter().filter_map(defining).collect();
        let rule = Rule {
            name: plain_name.to_owned(),
            version: number.map_or_else(|| digest(&definition), |number| format!("v{number}")),
            definition,
            description: declared.description,
            owner: declared.owner,
            severity: declared.severity.unwrap_or(self.defaults.severity),
            threshold: threshold.unwrap_or_else(|| self.defaults.threshold.clone()),
            gate: declared.gate.unwrap_or(self.defaults.gate),
            params: declared.params.iter().map(|(slot, default)| (slot.value.clone(), default.clone())).collect(),
            tags: IndexMap::new(),
            body: rule_body,
            tests,
        };
        for param in declared.params.keys().filter(|param| !rule.slots().contains(&param.value)) {
            let warning = Diagnostic::warning("unused-param", format!("{what} never uses the param `{}`", param.value));
            self.documents.report(param.node, warning.with_help(format!("write it as `{{{{{}}}}}`", param.value)));
        }
        if let RuleBody::Sql(sql) = &rule.body
            && let Some(slot) = slot_in_text(sql)
        {
            let warning =
                Diagnostic::warning("slot-in-text", format!("`{slot}` is in quotes or a comment, so it is just text"));
            self.documents.report(body, warning.with_help(format!("leave the quotes out, as in `'%' || {slot}`")));
        }
        if declared.builtin.is_some() {
            let project = self.table_names.clone();
            self.sql(
                body,
                rule.references(&TableNames { monitored: String::new(), project, aliases: IndexMap::new() }),
            )?;
        }
        let merge_names =
            declared.merge_on.into_iter().filter(|name| !name.starts_with("{{") && !rule.slots().contains(name));
        let merge_names = merge_names.collect();
        Some(KnownRule { rule: Rule { tags: self.tags(&rule, declared.tags), ..rule }, own, body, merge_names })
    }

    fn builtin_body(&mut self, name: &At<String>, node: NodeId, rule: &declared::Rule) -> Option<(NodeId, RuleBody)> {
        self.refuse_keys(node, &["sql", "violations", "condition", "dialect", "joins", "level", "merge_on"], "builtin");
        let Some(kind) = KINDS.iter().position(|kind| kind.name == name.value) else {
            let mistake = Diagnostic::error("unknown-rule", format!("there is no built-in rule `{}`", name.value));
            self.documents.report(name.node, mistake.suggest(&name.value, KINDS.iter().map(|kind| kind.name)));
            return None;
        };
        let with = rule.with.as_ref().map_or_else(|| self.documents.empty_map(name.node), |with| with.node);
        let is_param = |slot: &str| rule.params.keys().any(|param| param.value == slot);
        let configured = Configured::new(kind, self.documents.to_json(with), is_param);
        configured.map(|it| (with, RuleBody::Builtin(it))).map_err(|why| self.error(with, "misplaced-slot", why)).ok()
    }

    /// The rule's one body, and the node that holds it.
    fn sql_body(&mut self, name: &At<String>, node: NodeId, rule: &declared::Rule) -> Option<(NodeId, Template)> {
        self.refuse_keys(node, &["with"], "sql`, `violations` or `condition");
        let dialect = rule.dialect.unwrap_or(Dialect::Standard);
        let is_sound = self.documents.is_sound(node);
        let (body, template) = match (&rule.sql, &rule.violations, &rule.condition) {
            (Some(sql), None, None) => {
                let joins = match &rule.joins {
                    Some(joins) => self.whole(joins, "`joins`")?,
                    None => Vec::new(),
                };
                (sql.node, Template::rule(&sql.value, dialect, &joins, rule.level, &rule.merge_on))
            }
            (None, Some(query), None) => {
                self.refuse_keys(node, &["joins"], "violations");
                if rule.level == Some(assay_sql::QueryLevel::Dataset) {
                    self.refuse_keys(node, &["level"], "violations");
                }
                (query.node, Template::violations(&query.value, dialect, &rule.merge_on))
            }
            (None, None, Some(tree)) => {
                self.refuse_keys(node, &["dialect", "joins", "level", "merge_on"], "condition");
                (tree.node, Template::builder(&self.whole(tree, "`condition`")?))
            }
            (None, None, None) if !is_sound => return None,
            _ => {
                let message = format!(
                    "rule `{}` needs exactly one of `sql`, `violations`, `condition` and `builtin`",
                    name.value
                );
                self.error(name.node, "rule-body", message);
                return None;
            }
        };
        // With a key left out, an error that isn't about the text itself may just be about that key.
        let was_refused = |key, is_absent: bool| is_absent && self.documents.entry(node, key).is_some();
        let lacks_a_key = was_refused("dialect", rule.dialect.is_none())
            || was_refused("level", rule.level.is_none())
            || was_refused("merge_on", rule.merge_on.is_empty());
        if !is_sound && lacks_a_key {
            return None;
        }
        Some((body, self.sql(body, template)?))
    }

    /// A part that means something else with any of it left out.
    fn whole<T: serde::de::DeserializeOwned>(&mut self, part: &Later<T>, what: &str) -> Option<T> {
        part.read(&mut self.documents, what).filter(|_| self.documents.is_sound(part.node))
    }

    fn refuse_keys(&mut self, rule: NodeId, keys: &[&str], body: &str) {
        for key in keys {
            if let Some((node, _)) = self.documents.entry(rule, key) {
                self.error(node, "misplaced-key", format!("this `{key}` has no meaning beside `{body}`"));
            }
        }
    }

    fn tags(&mut self, rule: &Rule, tags: Named<String>) -> IndexMap<String, String> {
        let mut kept = IndexMap::new();
        for (At { node, value: slot }, tag) in tags {
            if rule.column_slots().any(|known| *known == slot) {
                kept.insert(slot, tag);
            } else {
                let mistake =
                    Diagnostic::error("unknown-slot", format!("rule `{}` has no column slot `{slot}`", rule.name));
                self.documents.report(node, mistake.suggest(&slot, rule.column_slots().map(String::as_str)));
            }
        }
        kept
    }

    fn test(&mut self, entry: &Later<RuleTest>, params: &Named<Literal>) -> Option<RuleTest> {
        let test = self.whole(entry, "a test")?;
        let place = |key: &str| self.documents.value_or_parent(entry.node, key);
        let mut mistakes = Vec::new();
        let known = || params.keys().map(|param| param.value.as_str());
        for param in test.params.keys().filter(|param| !known().any(|name| name == *param)) {
            let mistake = Diagnostic::error("unknown-slot", format!("the rule has no param `{param}`"));
            mistakes.push((place("params"), mistake.suggest(param, known())));
        }
        for (column, settings) in &test.columns {
            let mistake =
                settings.format.as_deref().and_then(|format| time_format_mistake(settings.column_type, format));
            mistakes.extend(mistake.map(|mistake| (self.documents.value_or_parent(place("columns"), column), mistake)));
        }
        let rows = || test.valid.iter().chain(&test.invalid).chain(&test.unknown);
        if rows().next().is_none() {
            let message = "a test needs a row under `valid`, `invalid` or `unknown`";
            mistakes.push((entry.node, Diagnostic::error("missing-key", message)));
        }
        let mut cells = rows().chain(test.tables.values().flatten()).flatten();
        if let Some((column, _)) = cells.find(|(_, value)| matches!(value, Literal::List(_))) {
            mistakes.push((
                entry.node,
                Diagnostic::error("wrong-type", format!("a row of this test has a list for `{column}`")),
            ));
        }
        mistakes.into_iter().for_each(|(node, mistake)| self.documents.report(node, mistake));
        Some(test)
    }
}

/// What looks like a slot, and is none. A test of it is the same for every row, and so may pass them all.
fn slot_in_text(sql: &Template) -> Option<&str> {
    let text = sql.text();
    let mut braced = text.match_indices("{{").filter_map(|(at, _)| Some(&text[at..at + text[at..].find("}}")? + 2]));
    let is_slot = |name: &str| name == "input_view" || sql.slots().iter().any(|slot| slot == name);
    braced.find(|braced| assay_sql::braced_name(braced).is_some_and(|name| !is_slot(name)))
}
