//! JSON as YAML that people can read, and that this module's reader gives back unchanged.

use std::fmt::Write;

use serde_json::Value;

use crate::value::is_number;

/// A list or mapping goes on one line if it fits in this many bytes.
const FLOW_WIDTH: usize = 100;
/// Words that are not text to this reader, or to one of YAML 1.1.
const RESERVED: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];

/// A project, or a part of one, as YAML. A number kept as `{"number": "007"}` is written as it was spelt.
pub fn to_yaml(value: &Value) -> String {
    let mut text = String::new();
    block(value, &mut Vec::new(), 0, &mut text);
    text
}

/// A value as YAML on one line, however long.
pub fn to_yaml_line(value: &Value) -> String {
    flow(value, &mut Vec::new())
}

/// Writes whole lines. `path` holds the keys that lead to `value`.
fn block<'a>(value: &'a Value, path: &mut Vec<&'a str>, indent: usize, out: &mut String) {
    let margin = " ".repeat(indent);
    match value {
        Value::Object(entries) if !entries.is_empty() && exact_number(value, path).is_none() => {
            for (key, value) in entries {
                path.push(key);
                let _ = write!(out, "{margin}{}:", scalar(key));
                match inline(value, path) {
                    Some(line) => *out += &format!(" {line}\n"),
                    None if value.is_string() => literal_block(value.as_str().unwrap_or_default(), indent + 2, out),
                    None => {
                        out.push('\n');
                        block(value, path, indent + 2, out);
                    }
                }
                path.pop();
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                let start = out.len() + indent;
                match inline(item, path) {
                    Some(line) => *out += &format!("{margin}  {line}\n"),
                    None => block(item, path, indent + 2, out),
                }
                out.replace_range(start..=start, "-");
            }
        }
        _ => *out += &format!("{margin}{}\n", flow(value, path)),
    }
}

/// The value on one line, unless it reads better on several.
fn inline<'a>(value: &'a Value, path: &mut Vec<&'a str>) -> Option<String> {
    let is_section = matches!(path[..], ["tables" | "rules"] | ["tables" | "rules", _] | [.., "checks" | "tests"]);
    match value {
        Value::String(text) if suits_a_block(text) => None,
        Value::Array(items) if is_section && !items.is_empty() => None,
        Value::Object(entries) if is_section && path.len() <= 2 && !entries.is_empty() => None,
        Value::Array(_) | Value::Object(_) => Some(flow(value, path)).filter(|line| line.len() <= FLOW_WIDTH),
        _ => Some(flow(value, path)),
    }
}

fn flow<'a>(value: &'a Value, path: &mut Vec<&'a str>) -> String {
    if let Some(digits) = exact_number(value, path) {
        return digits.to_owned();
    }
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => format!("[{}]", items.iter().map(|it| flow(it, path)).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let entry = |(key, value): (&'a String, &'a Value)| {
                path.push(key);
                let text = format!("{}: {}", scalar(key), flow(value, path));
                path.pop();
                text
            };
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// Where the keys are the user's own, `{"number": "007"}` is a column or a slot called `number`.
fn exact_number<'a>(value: &'a Value, path: &[&str]) -> Option<&'a str> {
    let has_own_keys = matches!(
        path,
        [.., "with" | "params" | "valid" | "invalid" | "unknown" | "on" | "tags" | "aliases"] | [.., "tables", _]
    );
    let entries = value.as_object().filter(|entries| entries.len() == 1 && !has_own_keys)?;
    entries.get("number")?.as_str().filter(|digits| is_number(digits))
}

fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " _./()@<>='+*-".contains(c))
        && !RESERVED.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_plain {
        return text.to_owned();
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        '\t' => "\\t".to_owned(),
        _ if is_unprintable(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_a_block(text: &str) -> bool {
    let body = text.strip_suffix('\n').unwrap_or(text);
    text.contains('\n') && !body.is_empty() && body.trim() == body && !body.contains(|c| c != '\n' && is_unprintable(c))
}

fn literal_block(text: &str, indent: usize, out: &mut String) {
    *out += if text.ends_with('\n') { " |\n" } else { " |-\n" };
    for line in text.lines() {
        let _ = writeln!(out, "{:indent$}{line}", "", indent = if line.is_empty() { 0 } else { indent });
    }
}
