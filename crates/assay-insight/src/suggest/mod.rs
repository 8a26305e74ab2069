//! Checks to propose, from names, types and the data's shape.
//!
//! What is found here is only a guess. The caller tries each [`Candidate`] on the whole table, and the count of rows
//! that fail decides whether it becomes a [`Suggestion`].

mod dates;
mod keys;
mod links;
mod rules;
mod secrets;
mod shapes;
mod survey;
mod values;

use assay_model::CheckReport;
use assay_model::definition::CheckDefinition;
use serde_json::Value;

pub use links::likeliest_references;
pub use rules::fitting;
pub(crate) use secrets::why_sensitive;
pub use shapes::{SensitiveColumn, Suggestion, SuggestionKind, Suggestions};
pub use survey::Survey;

use crate::threshold::just_under;

/// A check that is worth trying.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// What it is about.
    pub kind: SuggestionKind,
    /// Why it is worth trying.
    pub reason: String,
    /// The check, with no threshold yet.
    pub check: CheckDefinition,
    /// The share of the rows with a verdict that must pass, or else the guess was wrong.
    pub least: f64,
    /// Of the candidates that answer the same question, only the first that holds is proposed.
    pub question: Option<String>,
}

impl Candidate {
    fn new(kind: SuggestionKind, rule: &str, with: Value, least: f64, reason: impl Into<String>) -> Self {
        let with = with.as_object().cloned().into_iter().flatten().collect();
        let check = CheckDefinition { rule: rule.to_owned(), with, ..CheckDefinition::default() };
        Self { kind, reason: reason.into(), check, least, question: None }
    }

    /// A link, a list and a pattern all say which values some columns may have.
    fn on_values_of(self, columns: &[&String]) -> Self {
        Self { question: Some(format!("values of {columns:?}")), ..self }
    }

    /// The suggestion, if what the engine found bears the guess out.
    pub fn confirmed(self, name: String, found: &CheckReport) -> Option<Suggestion> {
        let judged = found.evaluated.saturating_sub(found.unknown);
        let holds = judged > 0 && judged.saturating_sub(found.failed) as f64 >= self.least * judged as f64;
        holds.then(|| Suggestion::measured(self.kind, name, self.reason, self.check, found))
    }
}

impl Suggestion {
    /// A check with what it found, and a threshold just under that.
    pub fn measured(
        kind: SuggestionKind,
        name: String,
        reason: String,
        check: CheckDefinition,
        found: &CheckReport,
    ) -> Self {
        let CheckReport { evaluated, failed, unknown, .. } = *found;
        let check = CheckDefinition { threshold: Some(just_under(failed, evaluated)), ..check };
        let pass_rate = found.pass_rate.unwrap_or(1.0);
        Self { kind, name, reason, check, rule: None, evaluated, failed, unknown, pass_rate }
    }
}

impl Suggestions {
    /// Up to `most` of the tables that the proposed links point at.
    pub fn linked_tables(&self, most: usize) -> Vec<String> {
        let links = self.checks.iter().filter(|it| it.kind == SuggestionKind::Link);
        let tables: indexmap::IndexSet<_> = links.filter_map(|it| it.check.with.get("table")?.as_str()).collect();
        tables.into_iter().take(most).map(str::to_owned).collect()
    }
}

/// The built-in checks that are worth trying on a table, which may point at itself or at any of `references`.
pub fn candidates(table: &Survey, references: &[&Survey]) -> Vec<Candidate> {
    let mut found = keys::candidates(table);
    found.extend(links::candidates(table, references));
    found.extend(table.columns.iter().flat_map(|column| column.candidates.iter().cloned()));
    found.extend(dates::in_order(table));
    found
}
