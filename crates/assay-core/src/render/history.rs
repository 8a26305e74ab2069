//! Earlier runs, for a terminal.

use assay_model::{Status, counted, grouped};
use assay_store::{RunSummary, StoredRun, TableRun};
use chrono::{DateTime, Utc};
use indexmap::IndexSet;
use serde_json::Value;

use super::page::Page;
use super::{BOLD, DIM, PLAIN, YELLOW, wording};
use crate::Pruned;

/// A list of runs.
pub fn runs(runs: &[RunSummary], colour: bool) -> String {
    if runs.is_empty() {
        return "No run has been recorded.\n".into();
    }
    let row = |run: &RunSummary| {
        let outcome = match run.exit_code {
            None => "unfinished",
            Some(3) => "error",
            Some(_) => run.gate.as_str(),
        };
        let tables: Vec<_> = run.tables.iter().map(|table| table.name.as_str()).collect();
        let (violations, open) = (grouped(run.violations), grouped(run.open_violations));
        vec![
            run.run_id.clone(),
            time(run.started_at),
            run.command.clone(),
            run.by.clone(),
            outcome.into(),
            violations,
            open,
            tables.join(", "),
        ]
    };
    let mut page = Page::new(colour);
    page.grid(0, &["run", "time (UTC)", "command", "by", "gate", "violations", "open", "tables"], runs.iter().map(row));
    page.text
}

/// A run's report, and the files and rules behind it.
pub fn stored_run(StoredRun { run, report, in_force, .. }: &StoredRun, colour: bool) -> String {
    let mut page = Page::new(colour);
    page.text = super::text(report, colour);
    page.line(
        0,
        &[(
            DIM,
            &format!("`assay {}` by {} in {}, with Assay {}", run.command, run.by, run.project, run.assay_version),
        )],
    );
    if run.exit_code.is_none() {
        page.line(
            0,
            &[(YELLOW, "This run has not finished."), (PLAIN, " If it was killed, the next one completes its work.")],
        );
    }
    if run.violations > 0 {
        let pruned = if run.evidence.is_none() { "; their evidence has been pruned" } else { "" };
        page.plain(
            0,
            &format!("{}, {} open{pruned}", counted(run.violations, "violation"), grouped(run.open_violations)),
        );
    }
    for (table, definitions) in report.tables.iter().zip(in_force) {
        page.heading(&format!("{}: files read", table.name));
        let files = definitions.sources.iter().map(|file| {
            let digest = file.digest.as_deref().unwrap_or_default().chars().take(16).collect();
            vec![
                file.path.clone(),
                grouped(file.rows),
                grouped(file.bytes),
                file.modified.map(time).unwrap_or_default(),
                digest,
            ]
        });
        page.grid(2, &["file", "rows", "bytes", "modified (UTC)", "sha256"], files);
        page.heading(&format!("{}: checks in force", table.name));
        for (check, definition) in table.checks.iter().zip(&definitions.checks) {
            let bar = wording::bar(check).map(|bar| format!(", needs {bar}")).unwrap_or_default();
            let settings = format!("  version {}, {}{bar}", check.rule_version, wording::settings(check));
            page.line(2, &[(BOLD, &check.name), (DIM, &settings)]);
            entries(&mut page, &definition["definition"]);
            entry(&mut page, "filter", &definition["filter"]);
            entry(
                &mut page,
                "nulls",
                Some(&definition["nulls"]).filter(|nulls| *nulls != "skip").unwrap_or(&Value::Null),
            );
        }
    }
    page.text
}

fn entries(page: &mut Page, definition: &Value) {
    for (key, value) in definition.as_object().into_iter().flatten() {
        // A custom rule's own keys stand under `rule`.
        if key == "rule" && value.is_object() { entries(page, value) } else { entry(page, key, value) }
    }
}

fn entry(page: &mut Page, key: &str, value: &Value) {
    match value {
        Value::Null => {}
        Value::String(text) if text.trim_end().contains('\n') => {
            page.plain(4, &format!("{key}:"));
            text.lines().for_each(|line| page.plain(6, line));
        }
        Value::String(text) => page.plain(4, &format!("{key}: {}", text.trim_end())),
        other => page.plain(4, &format!("{key}: {other}")),
    }
}

/// A table's runs, which come newest first, and their violations by check and by source file.
pub fn table_history(runs: &[TableRun], colour: bool) -> String {
    if runs.is_empty() {
        return "No run was recorded in that time.\n".into();
    }
    let runs: Vec<_> = runs.iter().rev().zip((1..).map(|number| format!("#{number}"))).collect();
    let mut page = Page::new(colour);
    let summaries = runs.iter().map(|(run, number)| {
        let counts = run.table.rows.map(|rows| [rows.staged, rows.rejected].map(grouped));
        let [rows, rejected] = counts.unwrap_or_else(|| ["-".into(), "-".into()]);
        let (gate, score) = (run.table.gate.to_string(), wording::score(run.table.score));
        vec![number.clone(), time(run.started_at), gate, score, rows, rejected, run.run_id.clone()]
    });
    page.grid(2, &["", "time (UTC)", "gate", "score", "rows", "rejected", "run"], summaries);

    let mut over_time = |title, names: IndexSet<&String>, cell: &dyn Fn(&TableRun, &str) -> Option<String>| {
        let header: Vec<_> = [title].into_iter().chain(runs.iter().map(|(_, number)| number.as_str())).collect();
        let row = |name: &String| {
            let cells = runs.iter().map(|(run, _)| cell(run, name).unwrap_or_else(|| "-".into()));
            [name.clone()].into_iter().chain(cells).collect()
        };
        page.blank();
        page.grid(2, &header, names.into_iter().map(row));
    };
    let checks = runs.iter().flat_map(|(run, _)| &run.checks).map(|check| &check.name);
    over_time("violations by check", checks.collect(), &|run, name| {
        let check = run.checks.iter().find(|check| check.name == name)?;
        Some(if check.status == Status::Error { "error".into() } else { grouped(check.violations) })
    });
    let files = runs.iter().flat_map(|(run, _)| &run.sources).map(|file| &file.path);
    over_time("violations by source", files.collect(), &|run, path| {
        run.sources.iter().find(|file| file.path == path).map(|file| grouped(file.violations.values().sum()))
    });
    page.text
}

/// What was pruned.
pub fn pruned(pruned: &Pruned) -> String {
    let verb = if pruned.dry_run { "Would forget" } else { "Forgot" };
    format!(
        "{verb} the evidence of {}, and {}.\n",
        counted(pruned.violations, "violation"),
        counted(pruned.runs, "whole run")
    )
}

fn time(time: DateTime<Utc>) -> String {
    time.format("%Y-%m-%d %H:%M:%S").to_string()
}
