//! Runs the examples in the README and the docs, each page from top to bottom in a copy of `examples/`.
//!
//! - A fence with `title="PATH"` writes that file.
//! - In a `console` fence, each `$ ` line is run, and the lines below it are its output. `...` matches anything within
//!   a line, or on a line of its own, any lines. A command with no lines below it must succeed.
//! - Any other `yaml` or `dqdl` fence is validated.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{ASSAY, Finished, Folder, repository, repository_files};

/// Mistakes that only show that a fragment leaves its surroundings out.
const LACKS_CONTEXT: [&str; 6] =
    ["unknown-table", "unknown-rule", "unreadable-file", "unset-variable", "nothing-to-check", "dqdl-unknown-alias"];

fn pages() -> impl Iterator<Item = PathBuf> {
    [repository("README.md")].into_iter().chain(repository_files("docs", "md"))
}

#[test]
fn the_links_between_pages_lead_somewhere() {
    let mut broken = Vec::new();
    for page in pages().chain([repository("ARCHITECTURE.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://") && (link.contains(".md") || link.starts_with(['#', '.'])))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || anchors(&target).contains(&anchor.to_owned())) {
                broken.push(format!("{}: {link}", page.file_name().unwrap().display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap().to_lowercase();
    let titles = text.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches(['#', ' ']));
    titles
        .map(|title| title.replace(|c: char| !c.is_alphanumeric() && !"_- ".contains(c), "").replace(' ', "-"))
        .collect()
}

#[test]
fn the_examples_in_the_docs_work() {
    let (mut problems, mut commands) = (Vec::new(), 0);
    for path in pages() {
        let folder = Folder::with_examples();
        for (line, info, body) in fences(&fs::read_to_string(&path).unwrap()) {
            let outcome = match info.split_once(" title=") {
                Some((_, name)) => {
                    folder.write(name.trim_matches('"'), body);
                    Ok(())
                }
                None if info == "console" => run_session(&folder, &body, &mut commands),
                None if info == "yaml" => validate(&[("assay.yaml", &as_project(&body))]),
                None if info == "dqdl" => {
                    validate(&[("assay.yaml", &as_project("dqdl: rules.dqdl")), ("rules.dqdl", &body)])
                }
                None => Ok(()),
            };
            problems.extend(outcome.err().map(|why| format!("{}:{line}: {why}", path.file_name().unwrap().display())));
        }
    }
    assert!(commands > 0, "the docs have no command");
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
}

/// Each fence's line, what follows its backticks, and its text.
fn fences(page: &str) -> Vec<(usize, String, String)> {
    let (mut lines, mut fences) = (page.lines().zip(1..), Vec::new());
    while let Some((line, number)) = lines.next() {
        if let Some(info) = line.strip_prefix("```") {
            let body = lines.by_ref().take_while(|(line, _)| *line != "```").map(|(line, _)| format!("{line}\n"));
            fences.push((number, info.to_owned(), body.collect()));
        }
    }
    fences
}

fn run_session(folder: &Folder, session: &str, commands: &mut usize) -> Result<(), String> {
    let search = format!("{}:{}", Path::new(ASSAY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut last_exit = 0;
    for step in format!("\n{session}").split("\n$ ").skip(1) {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        // The README builds the binary on its way; here it is built already.
        let script = format!("exec 2>&1; (exit {last_exit}); {}", command.replace("scripts/assay ", "assay "));
        let done = Finished::of(folder.command("sh").args(["-c", &script]).env("PATH", &search));
        last_exit = done.exit.unwrap();
        *commands += 1;
        let (expected, found) = (lines(expected), lines(&done.stdout));
        if if expected.is_empty() { last_exit != 0 } else { !matches_lines(&expected, &found) } {
            return Err(format!("`{command}` exits with {last_exit} and prints:\n{}", done.stdout));
        }
    }
    Ok(())
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

fn matches_lines(expected: &[&str], found: &[&str]) -> bool {
    match (expected, found) {
        ([any, rest @ ..], _) if any.trim() == "..." => {
            (0..=found.len()).any(|skip| matches_lines(rest, &found[skip..]))
        }
        ([wanted, rest @ ..], [line, others @ ..]) => matches_line(wanted, line) && matches_lines(rest, others),
        _ => expected.is_empty() && found.is_empty(),
    }
}

fn matches_line(wanted: &str, line: &str) -> bool {
    let Some((start, rest)) = wanted.split_once("...") else { return wanted == line };
    line.strip_prefix(start)
        .is_some_and(|line| (0..=line.len()).filter_map(|at| line.get(at..)).any(|end| matches_line(rest, end)))
}

/// A whole project around a fragment: a list of checks, a table's keys, or a project's.
fn as_project(fragment: &str) -> String {
    let has_key = |key: &str| fragment.lines().any(|line| line.starts_with(&format!("{key}:")));
    let indented: String = fragment.lines().map(|line| format!("    {line}\n")).collect();
    if has_key("version") {
        fragment.to_owned()
    } else if ["tables", "rules", "defaults", "include"].into_iter().any(has_key) {
        format!("version: 1\n{fragment}")
    } else {
        let source = if has_key("source") { "" } else { "    source: data.csv\n" };
        let checks = if fragment.starts_with('-') { "    checks:\n" } else { "" };
        format!("version: 1\ntables:\n  data:\n{source}{checks}{indented}")
    }
}

fn validate(files: &[(&str, &str)]) -> Result<(), String> {
    let report = Folder::with(files).assay(&["validate", "--format", "json"]).json();
    let mut mistakes = report["diagnostics"].as_array().unwrap().iter();
    match mistakes
        .find(|mistake| mistake["level"] == "error" && !LACKS_CONTEXT.iter().any(|code| mistake["code"] == *code))
    {
        Some(mistake) => Err(format!("{}: {}", mistake["code"], mistake["message"])),
        None => Ok(()),
    }
}
