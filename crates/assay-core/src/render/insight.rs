//! Profiles, suggestions, drafts, drift and upkeep, for a terminal.

use assay_insight::init::check_line;
use assay_insight::profile::{ColumnProfile, ValueCount};
use assay_insight::threshold::percent;
use assay_model::{counted, grouped, to_yaml};
use serde_json::{Value, json};

use super::page::Page;
use super::{BOLD, DIM, GREEN, PLAIN, RED, YELLOW, wording};
use crate::insight::{Chore, Draft, Drift, Marked, Profile, Started, Suggestions};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const SHOWN_VALUES: usize = 5;

/// A table's columns, one after another.
pub fn profile(profile: &Profile, colour: bool) -> String {
    let mut page = Page::new(colour);
    let (rows, columns) = (counted(profile.rows, "row"), counted(profile.columns.len() as u64, "column"));
    let time = profile.taken_at.format("%Y-%m-%d %H:%M UTC");
    page.line(0, &[(BOLD, &profile.table), (PLAIN, &format!(": {rows}, {columns}")), (DIM, &format!("  {time}"))]);
    for column in &profile.columns {
        page.blank();
        describe(&mut page, column);
    }
    if profile.columns.iter().any(|column| column.estimated) {
        page.blank();
        page.line(0, &[(DIM, "~ marks an estimate.")]);
    }
    profile.hints.iter().for_each(|hint| page.line(0, &[(YELLOW, "hint"), (PLAIN, &format!(": {hint}"))]));
    page.text
}

fn describe(page: &mut Page, column: &ColumnProfile) {
    let about = if column.estimated { "~" } else { "" };
    let mut facts = vec![column.column_type.map_or_else(|| "other".to_owned(), |it| it.to_string())];
    facts.extend(column.completeness.map(|share| format!("{} complete", percent(share))));
    facts.extend((column.invalid > 0).then(|| format!("{} invalid", grouped(column.invalid))));
    facts.push(format!("{about}{} distinct", grouped(column.distinct)));
    facts.extend(column.sensitive.then(|| "sensitive".to_owned()));
    page.line(2, &[(BOLD, &column.name), (PLAIN, &format!("  {}", facts.join(", ")))]);

    let counts = |values: &[ValueCount]| {
        let count =
            |it: &ValueCount| format!("{} ({about}{})", wording::value(&Some(it.value.clone())), grouped(it.rows));
        values.iter().take(SHOWN_VALUES).map(count).collect::<Vec<_>>().join(", ")
    };
    let span =
        |least: Option<String>, most: Option<String>| least.zip(most).map(|(least, most)| format!("{least} to {most}"));
    let quantiles = column.quantiles.iter().map(|it| format!("{} {about}{}", percent(it.share), it.value));
    let tallest = column.histogram.iter().map(|bin| bin.rows).max().unwrap_or(0).max(1);
    let bar = |rows: u64| if rows == 0 { '·' } else { BARS[(rows as f64 / tallest as f64 * 7.0).round() as usize] };
    let bars: String = column.histogram.iter().map(|bin| bar(bin.rows)).collect();
    let lines = [
        ("range", span(column.min.clone(), column.max.clone()).unwrap_or_default()),
        ("length", span(column.min_length.map(grouped), column.max_length.map(grouped)).unwrap_or_default()),
        ("quantiles", quantiles.collect::<Vec<_>>().join(", ")),
        ("histogram", if column.histogram.len() > 1 { format!("{about}{bars}") } else { String::new() }),
        ("commonest", counts(&column.commonest)),
        ("patterns", counts(&column.patterns)),
    ];
    for (label, text) in lines.iter().filter(|(_, text)| !text.is_empty()) {
        page.line(4, &[(DIM, &format!("{label:<11}")), (PLAIN, text)]);
    }
}

/// Suggestions as YAML, to be copied into a project.
pub fn suggestions(found: &Suggestions, colour: bool) -> String {
    let mut page = Page::new(colour);
    let checks = counted(found.checks.len() as u64, "check");
    page.line(0, &[(BOLD, &format!("# {checks} for {}. Copy those that you want; nothing was changed.", found.table))]);
    found.notes.iter().for_each(|note| page.line(0, &[(YELLOW, &format!("# Note: {note}"))]));
    if !found.sensitive.is_empty() {
        page.plain(0, "columns:");
    }
    for secret in &found.sensitive {
        let name = assay_model::to_yaml_line(&json!(secret.column));
        page.line(2, &[(PLAIN, &format!("{name}: {{sensitive: true}}")), (DIM, &format!("  # {}", secret.reason))]);
    }
    if !found.checks.is_empty() {
        page.plain(0, "checks:");
    }
    for suggestion in &found.checks {
        page.line(2, &[(DIM, &format!("# {}", suggestion.explained()))]);
        page.plain(2, &check_line(&suggestion.check));
    }
    rules(&mut page, found.checks.iter().filter_map(|it| Some((it.name.clone(), json!(it.rule.as_ref()?)))).collect());
    page.text
}

fn rules(page: &mut Page, rules: serde_json::Map<String, Value>) {
    if !rules.is_empty() {
        to_yaml(&json!({"rules": rules})).lines().for_each(|line| page.plain(0, line));
    }
}

/// A model's rule as YAML, and what it would fail.
pub fn draft(draft: &Draft, colour: bool) -> String {
    let mut page = Page::new(colour);
    page.line(0, &[(BOLD, "# A language model wrote this draft. Read it before you use it; nothing was changed.")]);
    draft.repairs.iter().for_each(|mistake| page.line(0, &[(DIM, &format!("# Sent back for repair: {mistake}"))]));
    rules(&mut page, [(draft.name.clone(), json!(draft.rule))].into_iter().collect());
    page.plain(0, &format!("# Tried on {}: {}", counted(draft.trial.evaluated, "row"), draft.trial.message));
    for sample in draft.trial.why.iter().flat_map(|why| &why.samples) {
        page.plain(0, &format!("#   row {}: {}", grouped(sample.row), wording::sample_values(sample)));
    }
    page.text
}

/// How a model did on one request.
pub fn marked(marked: &Marked, colour: bool) -> String {
    let mut page = Page::new(colour);
    page.line(
        0,
        &[if marked.right { (GREEN, "right") } else { (RED, "wrong") }, (PLAIN, &format!("  {}", marked.request))],
    );
    marked.sql.iter().chain(&marked.fault).for_each(|text| page.line(7, &[(DIM, text)]));
    page.text
}

/// What `assay init` wrote.
pub fn started(started: &Started, colour: bool) -> String {
    let mut page = Page::new(colour);
    page.line(0, &[(BOLD, &format!("Wrote {}", started.file.display()))]);
    page.grid(
        2,
        &["table", "suggested checks"],
        started.tables.iter().map(|(name, checks)| vec![name.clone(), grouped(*checks as u64)]),
    );
    started.left_out.iter().for_each(|why| page.line(0, &[(YELLOW, "left out"), (PLAIN, &format!(": {why}"))]));
    page.plain(0, "Read it, keep the checks that you agree with, and run `assay check`.");
    page.text
}

/// Sudden changes.
pub fn drift(changes: &[Drift], colour: bool) -> String {
    let row = |it: &Drift| vec![it.at.format("%Y-%m-%d %H:%M").to_string(), it.table.clone(), it.message.clone()];
    listing(
        &["time (UTC)", "table", "change"],
        changes.iter().map(row).collect(),
        "No sudden change was found.",
        colour,
    )
}

/// Rules and checks that want attention.
pub fn chores(chores: &[Chore], colour: bool) -> String {
    let row = |it: &Chore| vec![it.table.clone().unwrap_or_else(|| "(rules)".into()), it.message.clone()];
    listing(&["table", "wants attention"], chores.iter().map(row).collect(), "Nothing wants attention.", colour)
}

fn listing(header: &[&str], rows: Vec<Vec<String>>, if_empty: &str, colour: bool) -> String {
    let mut page = Page::new(colour);
    if rows.is_empty() {
        page.plain(0, if_empty)
    } else {
        page.grid(0, header, rows)
    }
    page.text
}
