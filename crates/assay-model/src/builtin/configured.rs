//! A built-in rule with some of its arguments settled, and slots for the rest.

use std::collections::HashSet;

use assay_sql::{Binding, SqlError};
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::{Arguments, Builtin, KINDS};
use crate::yaml::Documents;
use crate::{DiagnosticLevel, Level, to_yaml};

/// The arguments that name columns. A slot anywhere else stands for a value.
const COLUMN_KEYS: [&str; 8] = ["column", "columns", "other", "group_by", "order_by", "key", "references", "reference"];

/// The body of a rule that configures a built-in.
#[derive(Debug, Clone)]
pub struct Configured {
    /// Its place among the built-ins.
    kind: usize,
    with: Value,
    slots: Vec<String>,
}

impl Configured {
    pub(crate) fn new(kind: usize, with: Value, is_param: impl Fn(&str) -> bool) -> Result<Self, String> {
        let mut slots = IndexSet::new();
        for (key, value) in with.as_object().into_iter().flatten() {
            for slot in slots_in(value) {
                if key == "table" {
                    return Err("`table` takes a table's name, and no slot".to_owned());
                } else if !COLUMN_KEYS.contains(&key.as_str()) && !is_param(slot) {
                    return Err(format!("`{key}` takes a value, so `{slot}` needs a default under `params`"));
                }
                slots.insert(slot.to_owned());
            }
        }
        Ok(Self { kind, with, slots: Vec::from_iter(slots) })
    }

    /// The built-in's name.
    pub fn name(&self) -> &'static str {
        KINDS[self.kind].name
    }

    /// Its arguments, slots and all.
    pub fn arguments(&self) -> &Value {
        &self.with
    }

    pub(crate) fn level(&self) -> Level {
        KINDS[self.kind].level
    }

    pub(crate) fn slots(&self) -> &[String] {
        &self.slots
    }

    /// The built-in with its slots filled, and the project tables that it reads.
    pub(crate) fn bind(
        &self,
        slots: &IndexMap<String, Binding>,
        tables: &[String],
    ) -> Result<(Builtin, Vec<String>), SqlError> {
        // Through YAML, so that it is read and validated just as a check's `with` is.
        let mut documents = Documents::default();
        let file = documents.add_file(String::new(), &to_yaml(&filled(&self.with, slots)));
        let bound = documents.parse(file).and_then(|node| {
            let what = format!("the `with` of `{}`", self.name());
            let mut builtin = (KINDS[self.kind].read)(&mut documents, node, &what)?;
            let good_patterns = &mut HashSet::new();
            let mut with = Arguments { documents: &mut documents, node, tables, good_patterns, references: Vec::new() };
            builtin.validate(&mut with);
            Some((builtin, with.references))
        });
        let mistake = documents.into_diagnostics().into_iter().find(|found| found.level == DiagnosticLevel::Error);
        match (bound, mistake) {
            (Some(bound), None) => Ok(bound),
            (_, mistake) => {
                let is_table = mistake.as_ref().is_some_and(|mistake| mistake.code == "unknown-table");
                let (message, help) = mistake.map(|mistake| (mistake.message, mistake.help)).unwrap_or_default();
                Err(SqlError {
                    help,
                    ..SqlError::new(if is_table { "unknown-table" } else { "invalid-value" }, message)
                })
            }
        }
    }
}

fn slot_name(value: &Value) -> Option<&str> {
    assay_sql::braced_name(value.as_str()?)
}

fn slots_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(slots_in).collect(),
        Value::Object(entries) => entries.values().flat_map(slots_in).collect(),
        _ => Vec::from_iter(slot_name(value)),
    }
}

fn filled(value: &Value, slots: &IndexMap<String, Binding>) -> Value {
    match (value, slot_name(value).and_then(|name| slots.get(name))) {
        (_, Some(Binding::Column(column))) => json!(column),
        (_, Some(Binding::Value(literal))) => json!(literal),
        (Value::Array(items), _) => items.iter().map(|item| filled(item, slots)).collect(),
        (Value::Object(entries), _) => entries.iter().map(|(key, value)| (key, filled(value, slots))).collect(),
        _ => value.clone(),
    }
}
