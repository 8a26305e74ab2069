//! Rules and tables as plain values in the project file's own form, to be stored, sent and written out again.
//!
//! A value here may be wrong in meaning. [`crate::Project::parse`] of its YAML says whether it is.

mod resolve;
mod rule;
mod schedule;
mod table;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

pub use rule::RuleDefinition;
pub use schedule::Schedule;
pub use table::{CheckDefinition, Connection, ReadSettings, TableDefinition, WrittenTable};

use crate::{Gate, Literal, Percent, Severity};

/// A project with its included files and rulesets taken in, and `${NAME}` left as it is written.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenProject {
    /// Settings for whatever doesn't have its own.
    pub defaults: CheckDefaults,
    /// The tables, by name.
    pub tables: IndexMap<String, WrittenTable>,
    /// The rules, by `NAME`, or by `NAME@2` for a copy of a registry version.
    pub rules: IndexMap<String, RuleDefinition>,
}

/// Settings for the checks that have none of their own, and whose rule has none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CheckDefaults {
    /// The percentage of rows that must not fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<Percent>,
    /// What a failure does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    /// How much a failure matters to people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
}

impl WrittenProject {
    /// The project file, and the rulesets that it names, by their paths from it.
    pub fn to_files(&self) -> (String, IndexMap<String, String>) {
        let mut rulesets = IndexMap::new();
        let mut tables = serde_json::Map::new();
        for (name, table) in &self.tables {
            let mut entry = table.to_entry();
            if let Some(text) = &table.definition.dqdl {
                let stem = name.replace(|c: char| !c.is_alphanumeric() && c != '.', "_");
                let is_taken = |path: &String| rulesets.keys().any(|it: &String| it.eq_ignore_ascii_case(path));
                let numbered = (2..).map(|number| format!("{stem}-{number}.dqdl"));
                let path = [format!("{stem}.dqdl")].into_iter().chain(numbered).find(|path| !is_taken(path));
                let path = path.unwrap_or_default();
                entry.insert("dqdl".into(), path.clone().into());
                rulesets.insert(path, text.clone());
            }
            tables.insert(name.clone(), entry.into());
        }
        let mut file = serde_json::json!({
            "version": 1, "defaults": self.defaults, "tables": tables, "rules": self.rules,
        });
        if let Value::Object(keys) = &mut file {
            keys.retain(|_, value| value.as_object().is_none_or(|entries| !entries.is_empty()));
        }
        (crate::to_yaml(&file), rulesets)
    }
}

/// A rule's name, and the version that follows an `@`. `None` if what follows is not a version.
pub fn split_version(text: &str) -> Option<(&str, Option<u32>)> {
    let Some((name, version)) = text.split_once('@') else { return Some((text, None)) };
    let number = version.parse::<u32>().ok().filter(|number| *number > 0 && number.to_string() == version)?;
    Some((name, Some(number)))
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The YAML reader gives every number as `{"number": "5"}`. Those that a float holds become plain again.
pub(crate) fn plain_numbers(value: &mut Value) {
    const FLOAT_DIGITS: usize = 15;
    match value {
        Value::Array(items) => items.iter_mut().for_each(plain_numbers),
        Value::Object(entries) => match entries.get("number") {
            Some(Value::String(digits)) if entries.len() == 1 && digits.len() <= FLOAT_DIGITS => {
                *value = serde_json::json!(Literal::Number(digits.clone()));
            }
            _ => entries.values_mut().for_each(plain_numbers),
        },
        _ => {}
    }
}

fn arguments<'de, D: Deserializer<'de>>(deserializer: D) -> Result<IndexMap<String, Value>, D::Error> {
    let mut arguments = Option::<IndexMap<String, Value>>::deserialize(deserializer)?.unwrap_or_default();
    arguments.values_mut().for_each(plain_numbers);
    Ok(arguments)
}
