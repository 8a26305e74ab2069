//! A project file with comments.

use assay_model::definition::CheckDefinition;
use assay_model::{ColumnSettings, counted, grouped, to_yaml_line};
use serde_json::{Value, json};

use super::{Found, Reading};
use crate::suggest::{Suggestion, SuggestionKind, Suggestions};
use crate::threshold::percent;

const HEAD: &str = "\
# Written by `assay init`. The checks describe these files as they are today, faults included, and each threshold
# lies just under today's pass rate. Keep those that say what the data ought to be, and adjust or delete the others.
";

/// All that is written of one table.
pub struct Entry {
    /// Its name and source.
    pub found: Found,
    /// Its options.
    pub reading: Reading,
    /// Its rows.
    pub rows: u64,
    /// Its checks.
    pub suggestions: Suggestions,
}

/// The file for these tables, which also says why any file was `left_out`.
pub fn project_text(entries: &[Entry], left_out: &[String]) -> String {
    let mut lines = vec![format!("{HEAD}version: 1\n\ntables:")];
    for entry in entries {
        lines.extend(entry.lines());
        lines.push(String::new());
    }
    lines.extend(left_out.iter().map(|why| format!("  {}", comment(&format!("Left out: {why}")))));
    format!("{}\n", lines.join("\n").trim_end())
}

/// A check as an item of `checks`.
pub fn check_line(check: &CheckDefinition) -> String {
    format!("- {}", to_yaml_line(&json!(check)))
}

impl Suggestion {
    /// Its reason, and how the table does today.
    pub fn explained(&self) -> String {
        let unknown = if self.unknown > 0 { format!(", and {} unknown", grouped(self.unknown)) } else { String::new() };
        let (rate, failed, rows) = (percent(self.pass_rate), grouped(self.failed), counted(self.evaluated, "row"));
        format!("{} Pass rate {rate}: {failed} of {rows} failed{unknown}.", self.reason)
    }
}

impl Entry {
    fn lines(&self) -> Vec<String> {
        let Self { found, reading, suggestions, .. } = self;
        let entry = |key: &str, value: Value| format!("{}: {}", to_yaml_line(&key.into()), to_yaml_line(&value));
        let mut lines = vec![entry("source", json!(found.source))];
        lines.extend(reading.notes.iter().chain(&suggestions.notes).map(|note| comment(note)));
        lines.extend((reading.read != Default::default()).then(|| entry("read", json!(reading.read))));
        let key = suggestions.checks.iter().find(|it| it.kind == SuggestionKind::Key);
        lines.extend(key.map(|key| entry("key", key.check.with["columns"].clone())));

        let mut columns: indexmap::IndexMap<_, (ColumnSettings, String)> =
            reading.columns.iter().map(|(name, settings)| (name, (settings.clone(), String::new()))).collect();
        for secret in &suggestions.sensitive {
            let (settings, why) = columns.entry(&secret.column).or_default();
            (settings.sensitive, *why) = (true, format!("  {}", comment(&secret.reason)));
        }
        lines.extend((!columns.is_empty()).then(|| "columns:".to_owned()));
        lines.extend(columns.iter().map(|(name, (settings, why))| format!("  {}{why}", entry(name, json!(settings)))));

        if self.rows > 0 {
            lines.extend(
                ["checks:", "  # An empty load is a fault.", "  - {rule: row_count, with: {min: 1}}"].map(String::from),
            );
        }
        // Most columns are simply complete, and one entry serves them all.
        let (complete, others): (Vec<_>, Vec<_>) =
            suggestions.checks.iter().partition(|it| it.kind == SuggestionKind::Required && it.failed == 0);
        if let Some(first) = complete.first() {
            let each = Some(complete.iter().map(|it| it.check.with["column"].clone()).collect());
            let check = CheckDefinition { each, with: Default::default(), ..first.check.clone() };
            lines.extend([comment(&first.explained()), check_line(&check)].map(|line| format!("  {line}")));
        }
        lines.extend(
            others.iter().flat_map(|it| [comment(&it.explained()), check_line(&it.check)]).map(|it| format!("  {it}")),
        );

        let name = format!("  {}:", to_yaml_line(&json!(found.table)));
        [name].into_iter().chain(lines.into_iter().map(|line| format!("    {line}"))).collect()
    }
}

/// A name in the text can't end the comment.
fn comment(text: &str) -> String {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    format!("# {}", text.replace(is_unsafe, " "))
}
