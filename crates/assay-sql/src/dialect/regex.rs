//! Regular expressions in Java's syntax.

use fancy_regex::Regex;

use crate::SqlError;
use crate::error::excerpt;

/// Compiles a pattern as Java reads it: with look-around and back-references, and with ASCII `\d`, `\w` and `\s`.
pub fn compile_java_regex(pattern: &str) -> Result<Regex, SqlError> {
    Regex::new(&translate(pattern)).map_err(|error| {
        SqlError::new("invalid-pattern", format!("`{}` is not a valid regular expression: {error}", excerpt(pattern)))
    })
}

fn translate(pattern: &str) -> String {
    #[rustfmt::skip]
    const CLASSES: &[(&str, &str)] = &[
        ("d", "[0-9]"), ("D", "[^0-9]"), ("w", "[[:word:]]"), ("W", "[^[:word:]]"), ("s", "[[:space:]]"), ("S", "[^[:space:]]"),
        ("h", r"[\t\p{Zs}]"), ("p{Alpha}", "[[:alpha:]]"), ("p{Digit}", "[0-9]"), ("p{Alnum}", "[[:alnum:]]"),
        ("p{Upper}", "[A-Z]"), ("p{Lower}", "[a-z]"), ("p{Punct}", "[[:punct:]]"), ("p{Space}", "[[:space:]]"),
        ("p{Print}", "[[:print:]]"), ("p{Graph}", "[[:graph:]]"), ("p{XDigit}", "[[:xdigit:]]"),
        ("H", r"[^\t\p{Zs}]"), ("v", r"[\n-\r\x{85}\x{2028}\x{2029}]"), ("V", r"[^\n-\r\x{85}\x{2028}\x{2029}]"),
        ("P{Alpha}", "[[:^alpha:]]"), ("P{Digit}", "[^0-9]"), ("P{Alnum}", "[[:^alnum:]]"), ("P{Upper}", "[^A-Z]"),
        ("P{Lower}", "[^a-z]"), ("P{Punct}", "[[:^punct:]]"), ("P{Space}", "[[:^space:]]"), ("P{Print}", "[[:^print:]]"),
        ("P{Graph}", "[[:^graph:]]"), ("P{XDigit}", "[[:^xdigit:]]"),
        // Java takes these two as plain characters, and not as the edges of a word.
        ("<", "<"), (">", ">"),
    ];
    let mut translated = String::new();
    let mut rest = pattern;
    while let Some((before, escaped)) = rest.split_once('\\') {
        translated.push_str(before);
        rest = if let Some(quoted) = escaped.strip_prefix('Q') {
            let (literal, after) = quoted.split_once("\\E").unwrap_or((quoted, ""));
            translated.push_str(&fancy_regex::escape(literal));
            after
        } else if let Some((after, class)) =
            CLASSES.iter().find_map(|(name, class)| Some((escaped.strip_prefix(name)?, class)))
        {
            translated.push_str(class);
            after
        } else {
            let mut after = escaped.chars();
            translated.push('\\');
            translated.extend(after.next());
            after.as_str()
        };
    }
    translated + rest
}
