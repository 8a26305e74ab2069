//! Existing rules that fit a table.

use assay_model::Rule;
use serde_json::{Map, Value};

use super::{Candidate, SuggestionKind, Survey};
use crate::names::Name;

/// A check of `rule`, if each of its slots has a column of that name, or just one whose name ends so.
pub fn fitting(table: &Survey, rule: &Rule) -> Option<Candidate> {
    let column = |slot: &String| {
        let wanted = Name::of(slot);
        let same = table.columns.iter().find(|it| it.title == *slot || it.name.joined() == wanted.joined());
        let similar: Vec<_> =
            table.columns.iter().filter(|it| it.name.ends_as(&wanted) && !wanted.is_generic_id()).collect();
        Some((
            slot.clone(),
            Value::from(same.or(similar.first().copied().filter(|_| similar.len() == 1))?.title.as_str()),
        ))
    };
    let with = rule.column_slots().map(column).collect::<Option<Map<_, _>>>().filter(|with| !with.is_empty())?;
    let purpose = rule.description.as_ref().map(|purpose| format!(" {purpose}")).unwrap_or_default();
    let reason = format!("The slots of the rule {} fit these columns.{purpose}", rule.name);
    let question = Some(format!("rule {}", rule.name));
    Some(Candidate { question, ..Candidate::new(SuggestionKind::Rule, &rule.name, with.into(), 0.8, reason) })
}
