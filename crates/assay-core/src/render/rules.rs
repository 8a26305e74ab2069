//! Rules' documentation for a terminal.

use assay_model::Level;
use assay_model::builtin::RuleDoc;

use super::{BOLD, DIM, PLAIN, Pen};

/// One line for each rule, under headings. With `colour`, it holds ANSI styles.
pub fn rule_list(rules: &[RuleDoc], colour: bool) -> String {
    let pen = Pen { colour };
    let heading = |rule: &RuleDoc| match (rule.builtin, rule.level) {
        (true, Level::Row) => "Row-level rules",
        (true, Level::Dataset) => "Dataset-level rules",
        (false, _) => "This project's rules",
    };
    let width = rules.iter().map(|rule| rule.name.chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for group in rules.chunk_by(|a, b| heading(a) == heading(b)) {
        text += &format!("{}\n", pen.paint(BOLD, heading(&group[0])));
        for rule in group {
            text += pen.paint(PLAIN, format!("  {:<width$}  {}", rule.name, rule.summary).trim_end()).as_str();
            text += "\n";
        }
        text += "\n";
    }
    text + &pen.paint(DIM, "`assay rules NAME` explains one.") + "\n"
}

/// Everything about one rule. With `colour`, it holds ANSI styles.
pub fn rule(rule: &RuleDoc, colour: bool) -> String {
    let pen = Pen { colour };
    let mut lines = vec![format!("{} ({}-level)", pen.paint(BOLD, &rule.name), rule.level)];
    lines.extend((!rule.summary.is_empty()).then(|| pen.paint(PLAIN, &format!("  {}", rule.summary))));
    let (preface, sections) = rule.details.split_at(rule.details.find("## ").unwrap_or(0));
    lines.extend(preface.trim_end().lines().map(|line| pen.paint(PLAIN, &format!("  {line}"))));
    if !rule.arguments.is_empty() {
        lines.extend([String::new(), pen.paint(BOLD, "With")]);
    }
    let width = rule.arguments.iter().map(|argument| argument.name.chars().count()).max().unwrap_or(0);
    for argument in &rule.arguments {
        let need = if argument.required { "required" } else { "optional" };
        lines.push(pen.paint(PLAIN, &format!("  {:<width$}  {need}  {}", argument.name, argument.description)));
    }
    lines.push(String::new());
    lines.extend(sections.lines().filter(|line| !line.starts_with("```")).map(|line| match line.strip_prefix("## ") {
        Some(title) => pen.paint(BOLD, title),
        None => pen.paint(PLAIN, format!("  {line}").trim_end()),
    }));
    lines.join("\n") + "\n"
}
