//! From a model's text to rules that are yet to be tried.

use assay_model::Level;
use assay_model::builtin::catalogue;
use assay_model::definition::RuleDefinition;
use assay_sql::{Dialect, QueryLevel, Template};
use serde::Deserialize;

use crate::names::Name;

/// Prose may hold brackets before the JSON, but not without end.
const MOST_STARTS: usize = 100;
const LONGEST_NAME: usize = 60;
const LONGEST_DESCRIPTION: usize = 500;

/// All that a model may decide. A gate or a threshold is never its to set.
#[derive(Deserialize)]
struct Written {
    name: Option<String>,
    description: Option<String>,
    sql: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Several(Vec<Written>),
    One(Written),
}

/// At least one rule, each with a name. The error is for the model to read.
pub(super) fn rules(
    text: &str,
    level: Level,
    earlier: Option<&RuleDefinition>,
) -> Result<Vec<(String, RuleDefinition)>, String> {
    let text = text.rsplit("</think>").next().unwrap_or(text);
    let read = |(start, _): (usize, &str)| match serde_json::Deserializer::from_str(&text[start..])
        .into_iter()
        .next()?
        .ok()?
    {
        Answer::One(rule) => Some(vec![rule]),
        Answer::Several(rules) => Some(rules).filter(|rules| !rules.is_empty()),
    };
    let written = text.match_indices(['{', '[']).take(MOST_STARTS).find_map(read);
    let written = written.ok_or("the answer holds no JSON object with \"name\", \"description\" and \"sql\"")?;
    Ok(written.into_iter().map(|rule| (rule.name(), rule.into_rule(level, earlier))).collect())
}

impl Written {
    fn name(&self) -> String {
        let name: String =
            Name::of(self.name.as_deref().unwrap_or_default()).snake_case().chars().take(LONGEST_NAME).collect();
        // It must not take the place of a built-in.
        let is_usable = name.starts_with(char::is_alphabetic) && catalogue().iter().all(|rule| rule.name != name);
        if is_usable { name } else { format!("drafted_{name}").trim_end_matches('_').to_owned() }
    }

    fn into_rule(self, level: Level, earlier: Option<&RuleDefinition>) -> RuleDefinition {
        let RuleDefinition { description, owner, severity, threshold, gate, mut params, mut tags, tests, .. } =
            earlier.cloned().unwrap_or_default();
        let sql = self.sql.trim().to_owned();
        let has_slot = |slot: &String| sql.replace(' ', "").contains(&format!("{{{{{slot}}}}}"));
        params.retain(|slot, _| has_slot(slot));
        tags.retain(|slot, _| has_slot(slot));
        let told = self.description.map(|text| text.trim().chars().take(LONGEST_DESCRIPTION).collect());
        let is_query = Template::is_query(&sql, Dialect::default());
        let (level, merge_on) = match (level, earlier) {
            (Level::Dataset, _) => (Some(QueryLevel::Dataset), Vec::new()),
            (Level::Row, Some(earlier)) if is_query => (Some(QueryLevel::Row), earlier.merge_on.clone()),
            (Level::Row, _) => (None, Vec::new()),
        };
        let (description, sql) = (told.or(description), Some(sql));
        RuleDefinition {
            description,
            owner,
            severity,
            threshold,
            gate,
            params,
            tags,
            level,
            merge_on,
            sql,
            tests,
            ..Default::default()
        }
    }
}
