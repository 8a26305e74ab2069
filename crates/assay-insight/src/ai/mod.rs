//! Rules drafted by a language model, whose answers are untrusted text until the caller has tried them.

mod answer;
mod client;
mod prompt;

use assay_model::definition::RuleDefinition;
use assay_model::{CheckReport, Diagnostic, DiagnosticLevel, Level};
use assay_sql::QueryLevel;
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::Serialize;

use client::Message;
pub use client::{AiError, Model};
pub use prompt::Brief;

use crate::profile::{Profile, profile_with};
use crate::suggest::{Suggestion, SuggestionKind, Suggestions, why_sensitive};
use crate::{ReadError, Stop};

/// How often an answer goes back with its mistake.
const MOST_REPAIRS: usize = 3;
/// The characters in a request.
const LONGEST_REQUEST: usize = 4000;
/// The reference tables in a request.
pub const MOST_REFERENCES: usize = 10;
/// The rows that a draft is tried on.
pub const TRIAL_ROWS: u64 = 1000;
/// The rules that are asked for among a table's suggestions.
const IDEAS: usize = 5;

/// A rule that the model wrote and that runs. It is not saved.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "AiDraft")]
pub struct Draft {
    /// A name for it.
    pub name: String,
    /// Each of its slots is named after the column that it stands for.
    pub rule: RuleDefinition,
    /// What it would fail, on a sample of the table.
    pub trial: CheckReport,
    /// The mistakes in earlier answers that went back to the model.
    pub repairs: Vec<String>,
}

/// What came of trying a rule: its result, or its mistake in words that quote no data.
pub type Outcome = Result<CheckReport, String>;

/// A table's profile for a [`Brief`], in which columns that only seem sensitive are masked too.
pub fn describe(table: &assay_model::Table, now: DateTime<Utc>, stop: Stop) -> Result<Profile, ReadError> {
    profile_with(table, now, stop, |summary| why_sensitive(summary).is_some())
}

/// Refuses a request that is empty or too large, before any data is read.
pub fn validate(request: &str, references: &[String]) -> Result<(), String> {
    match request.trim().chars().count() {
        0 => Err("say what the rule should demand".into()),
        length if length > LONGEST_REQUEST => Err(format!("a request may have {LONGEST_REQUEST} characters at most")),
        _ if references.len() > MOST_REFERENCES => {
            Err(format!("a request may name {MOST_REFERENCES} references at most"))
        }
        _ => Ok(()),
    }
}

/// Has the model write a rule, or improve `earlier`, and repair it until `try_rule` finds that it runs.
pub async fn draft<E: From<AiError>, T: Future<Output = Result<Outcome, E>>>(
    model: &Model,
    brief: &Brief,
    request: &str,
    level: Level,
    earlier: Option<&RuleDefinition>,
    try_rule: impl Fn(RuleDefinition) -> T,
) -> Result<Draft, E> {
    let level =
        if earlier.is_some_and(|rule| rule.level == Some(QueryLevel::Dataset)) { Level::Dataset } else { level };
    let (mut messages, mut repairs) = (brief.for_rule(request, level, earlier)?, Vec::new());
    loop {
        let text = model.answer(&messages).await?;
        let mistake = match answer::rules(&text, level, earlier).map(|mut rules| rules.swap_remove(0)) {
            Err(mistake) => mistake,
            Ok((name, rule)) => match tried(brief, &rule, &try_rule).await? {
                Ok(mut trial) => {
                    (trial.name, trial.rule) = (name.clone(), name.clone());
                    return Ok(Draft { name, rule, trial, repairs });
                }
                Err(mistake) => mistake,
            },
        };
        if repairs.len() == MOST_REPAIRS {
            return Err(AiError::NoRule { answers: MOST_REPAIRS + 1, mistake }.into());
        }
        messages.extend([Message::assistant(text), Message::user(prompt::repair(&mistake))]);
        repairs.push(mistake);
    }
}

/// Asks once for row-level rules beyond the `existing` checks and those `found`. Adds the ones that run, and notes on
/// the others.
pub async fn suggest<E, T: Future<Output = Result<Outcome, E>>>(
    model: &Model,
    brief: &Brief,
    mut existing: Vec<String>,
    found: &mut Suggestions,
    try_rule: impl Fn(RuleDefinition) -> T,
) -> Result<(), E> {
    let Suggestions { checks: found, notes, .. } = found;
    existing.extend(found.iter().map(|suggestion| suggestion.name.clone()));
    let asked = async {
        let text = model.answer(&brief.for_ideas(IDEAS, &existing)?).await?;
        answer::rules(&text, Level::Row, None).map_err(|mistake| AiError::NoRule { answers: 1, mistake })
    };
    let rules = asked.await.inspect_err(|error| notes.push(error.to_string())).unwrap_or_default();
    for (name, rule) in rules.into_iter().take(IDEAS) {
        match tried(brief, &rule, &try_rule).await? {
            Ok(_) if found.iter().any(|earlier| earlier.name == name) => {}
            Ok(trial) if trial.unknown < trial.evaluated && trial.failed * 2 < trial.evaluated - trial.unknown => {
                let check = assay_model::definition::CheckDefinition { rule: name.clone(), ..Default::default() };
                let reason = rule.description.clone().unwrap_or_else(|| "A language model wrote it.".into());
                let suggestion = Suggestion::measured(SuggestionKind::Ai, name, reason, check, &trial);
                found.push(Suggestion { rule: Some(rule), ..suggestion });
            }
            Ok(_) => notes.push(format!("the model's rule {name} was dropped: most rows don't pass it")),
            Err(mistake) => notes.push(format!("the model's rule {name} was dropped: {mistake}")),
        }
    }
    Ok(())
}

async fn tried<E, T: Future<Output = Result<Outcome, E>>>(
    brief: &Brief,
    rule: &RuleDefinition,
    try_rule: &impl Fn(RuleDefinition) -> T,
) -> Result<Outcome, E> {
    let outcome = try_rule(rule.clone()).await?;
    // A rule such as `TRUE` runs, and could never fail.
    let is_blind = !brief.is_read_by(rule.sql.as_deref().unwrap_or_default());
    Ok(outcome.and_then(|trial| if is_blind { Err("the rule reads no column of the table".into()) } else { Ok(trial) }))
}

/// The mistakes that kept a rule from being tried, for the model to read.
pub fn in_words(mistakes: &[Diagnostic]) -> String {
    let errors = mistakes.iter().filter(|mistake| mistake.level == DiagnosticLevel::Error).take(3);
    let parts = errors.flat_map(|mistake| [Some(&mistake.message), mistake.help.as_ref()]).flatten();
    parts.map(String::as_str).collect::<Vec<_>>().join("; ")
}
