//! Help for the ways in which YAML surprises people who write rules.

use crate::Diagnostic;

const QUOTE_SLOTS: &str = "YAML reads an unquoted `{{` as a mapping: put the value in quotes, or in a `|` block";
pub(super) const QUOTE_VALUE: &str = "put the value in quotes";

/// A syntax error at byte `at`, with its likely cause.
pub(super) fn syntax_error(cause: &str, text: &str, at: usize) -> Diagnostic {
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let diagnostic = Diagnostic::error("yaml-syntax", format!("invalid YAML: {cause}"));
    if let Some(number) = line_with_hard_space(&text[..start + line.len()]) {
        diagnostic
            .with_help(format!("line {number} has a no-break space, as text from a web page may: retype its spaces"))
    } else if line.starts_with("```") {
        diagnostic.with_help("remove the Markdown fence around the project")
    } else if has_unquoted_slot(line) {
        diagnostic.with_help(QUOTE_SLOTS)
    } else if line.contains("${") && !line.contains(['"', '\'']) {
        diagnostic.with_help("inside braces or brackets, a value with `${NAME}` needs quotes")
    } else if line.trim_start_matches(' ').starts_with('\t') {
        diagnostic.with_help("YAML is indented with spaces, not tabs")
    } else if cause.contains("escape") {
        diagnostic.with_help("a backslash is an escape in double quotes: put patterns and paths in single quotes")
    } else if cause.contains("flow") && text[at..].starts_with(['[', '{']) && !text[..at].ends_with([' ', '\n']) {
        diagnostic.with_help("inside braces, a value with brackets, braces or commas needs quotes")
    } else if text[at..].starts_with(['%', '>', '|', '*', '@', '`']) {
        diagnostic.with_help(QUOTE_VALUE)
    } else {
        diagnostic
    }
}

/// The first line on which a no-break space stands where YAML needs an ordinary one.
fn line_with_hard_space(text: &str) -> Option<usize> {
    let misplaces_one = |line: &str| {
        let content = line.trim_start_matches([' ', '-']);
        !content.starts_with('#') && (content.starts_with('\u{a0}') || content.contains(":\u{a0}"))
    };
    text.lines().position(misplaces_one).map(|place| place + 1)
}

fn has_unquoted_slot(line: &str) -> bool {
    line.find("{{").is_some_and(|at| ['"', '\''].iter().all(|&quote| line[..at].matches(quote).count() % 2 == 0))
}

/// What a key that is no slip for one of `fields` probably comes from.
pub(super) fn stray_key(key: &str, fields: &[&str]) -> Option<&'static str> {
    if key.bytes().all(|byte| byte.is_ascii_digit()) {
        Some("inside braces, a comma ends a value: write numbers as 1234.5")
    } else {
        fields.contains(&"with").then_some("a check is written as `{rule: in_range, with: {column: price, min: 0}}`")
    }
}

/// `{{slot}}` parses as a mapping whose key is a mapping.
pub(super) fn unquoted_slot() -> Diagnostic {
    Diagnostic::error("unquoted-slot", "this slot needs quotes").with_help(QUOTE_SLOTS)
}

/// `{type: decimal(8,2)}` parses as the entries `type: decimal(8` and `2)`.
pub(super) fn split_at_comma(value: &str) -> Diagnostic {
    Diagnostic::error("unquoted-comma", format!("inside braces, YAML ends `{value}` at its comma"))
        .with_help(format!("put it in quotes: \"{value}\""))
}

/// Whether a plain scalar opens more parentheses than it closes.
pub(super) fn is_unclosed(text: &str) -> bool {
    text.matches('(').count() > text.matches(')').count()
}
