//! Regular expressions, `LIKE` and `SIMILAR TO`.

use std::borrow::Cow;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray, Int64Array, ListBuilder, StringViewArray, StringViewBuilder};
use arrow::datatypes::DataType;
use assay_sql::compile_java_regex;
use datafusion::logical_expr::{Expr, Like, lit};
use fancy_regex::{Captures, Regex};
use foldhash::HashMap;

use super::{Routine, constant_text};
use crate::error::{Error, Result};
use crate::values::conversion::{OnBad, not_a};
use crate::values::{TEXT, Term, number};

/// How a pattern is written.
#[derive(Debug, Clone)]
enum Syntax {
    Regex {
        flags: String,
    },
    /// A leading `%` lets the match start anywhere. With `classes`, `[a-z]` is one, as in T-SQL.
    Like {
        escape: Option<char>,
        classes: bool,
        ignores_case: bool,
    },
    Similar {
        escape: Option<char>,
    },
}

impl Syntax {
    fn regex(flags: &str) -> Self {
        Self::Regex { flags: flags.chars().filter(|flag| "imsx".contains(*flag)).collect() }
    }

    fn compile(&self, pattern: &str) -> Result<Regex> {
        let regex = match *self {
            Self::Regex { ref flags } if flags.is_empty() => pattern.to_owned(),
            Self::Regex { ref flags } => format!("(?{flags}){pattern}"),
            Self::Like { escape, classes, ignores_case } => {
                let rest = if escape == Some('%') { pattern } else { pattern.trim_start_matches('%') };
                let (case, start) = (if ignores_case { "i" } else { "" }, if rest == pattern { "^" } else { "" });
                format!("(?s{case}){start}{}$", translate(rest, escape, classes, ""))
            }
            Self::Similar { escape } => format!("(?s)^(?:{})$", translate(pattern, escape, true, "|*+?{}()")),
        };
        compile_java_regex(&regex).map_err(|_| not_a("a valid pattern", pattern))
    }
}

/// A pattern with `%` and `_` as a regular expression, in which the characters of `kept` keep their meaning.
fn translate(pattern: &str, escape: Option<char>, classes: bool, kept: &str) -> String {
    let literal = |character: char| regex::escape(character.encode_utf8(&mut [0; 4]));
    let (mut regex, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        match character {
            _ if Some(character) == escape => regex += &literal(characters.next().unwrap_or(character)),
            '%' => regex += ".*",
            '_' => regex += ".",
            '[' if classes
                && let Some((class, rest)) =
                    characters.as_str().split_once(']').filter(|(class, _)| !class.is_empty()) =>
            {
                let members: Vec<_> = class.chars().collect();
                let member = |(place, &member): (usize, &char)| match member {
                    '^' if place == 0 && members.len() > 1 => "^".to_owned(),
                    '-' if place > usize::from(members[0] == '^') && place + 1 < members.len() => "-".to_owned(),
                    _ => literal(member),
                };
                regex += &format!("[{}]", members.iter().enumerate().map(member).collect::<String>());
                characters = rest.chars();
            }
            _ if kept.contains(character) => regex.push(character),
            _ => regex += &literal(character),
        }
    }
    regex
}

/// The patterns of a call: one that is compiled once, or one for each row.
struct Patterns {
    syntax: Syntax,
    constant: Option<Regex>,
}

impl Patterns {
    /// What `apply` gives for each row that has a text and a pattern, which are the first two arguments.
    fn each<'a, T>(
        &self,
        arguments: &'a [ArrayRef],
        mut apply: impl FnMut(&Regex, &'a str, usize) -> fancy_regex::Result<Option<T>>,
    ) -> Result<Vec<Option<T>>> {
        const MOST_KEPT: usize = 256;
        let (mut compiled, mut results) = (HashMap::default(), Vec::with_capacity(arguments[0].len()));
        for (row, pair) in arguments[0].as_string_view().iter().zip(arguments[1].as_string_view()).enumerate() {
            let (Some(text), Some(pattern)) = pair else {
                results.push(None);
                continue;
            };
            if self.constant.is_none() && !compiled.contains_key(pattern) {
                if compiled.len() == MOST_KEPT {
                    compiled.clear();
                }
                compiled.insert(pattern, self.syntax.compile(pattern)?);
            }
            let regex = self.constant.as_ref().unwrap_or_else(|| &compiled[pattern]);
            results.push(
                apply(regex, text, row).map_err(|_| not_a("text that the pattern can be tried on in time", text))?,
            );
        }
        Ok(results)
    }
}

fn search(
    (name, returns): (String, DataType),
    syntax: Syntax,
    arguments: &[&Term],
    run: impl Fn(&Patterns, &[ArrayRef]) -> Result<ArrayRef> + Send + Sync + 'static,
) -> Result<Term> {
    let constant = arguments[1].literal_text().map(|pattern| syntax.compile(pattern)).transpose()?;
    let on_bad = if constant.is_some() { OnBad::Null } else { OnBad::Error };
    let routine = Routine::new(format!("{name} {syntax:?}"), returns).on_bad(on_bad);
    let patterns = Patterns { syntax, constant };
    Ok(routine.of(arguments.iter().map(|argument| argument.text()), move |arguments| run(&patterns, arguments)))
}

pub(super) fn call(name: &str, arguments: &[Term]) -> Result<Option<Term>> {
    let flags = |flags| constant_text(flags, "the flags of a regular expression");
    Ok(Some(match (name, arguments) {
        ("regexp_like" | "assay_regexp_like", [text, pattern]) => Term::boolean(is_found(text, pattern, "")?),
        ("regexp_like", [text, pattern, set]) => Term::boolean(is_found(text, pattern, flags(set)?)?),
        ("assay_regexp_extract", [text, pattern, group]) => extract(text, pattern, group)?,
        ("regexp_replace", [text, pattern, by]) => replace([text, pattern, by], "", '\\')?,
        ("regexp_replace", [text, pattern, by, set]) => replace([text, pattern, by], flags(set)?, '\\')?,
        ("assay_regexp_replace", [text, pattern, by]) => replace([text, pattern, by], "g", '$')?,
        ("assay_regexp_split", [text, pattern]) => split(text, pattern)?,
        ("assay_like_position", [text, pattern, escape, classes]) => {
            let escape = constant_text(escape, "an escape character")?.chars().next();
            position(text, pattern, Syntax::Like { escape, classes: classes.expr == lit(true), ignores_case: false })?
        }
        _ => return Ok(None),
    }))
}

pub(in crate::sql) fn is_found(text: &Term, pattern: &Term, flags: &str) -> Result<Expr> {
    matches(text, pattern, Syntax::regex(flags))
}

pub(in crate::sql) fn like(text: &Term, pattern: &Term, escape: Option<String>, ignores_case: bool) -> Result<Expr> {
    match escape {
        None => {
            Ok(Expr::Like(Like::new(false, text.text().expr.into(), pattern.text().expr.into(), None, ignores_case)))
        }
        Some(escape) => {
            matches(text, pattern, Syntax::Like { escape: escape.chars().next(), classes: false, ignores_case })
        }
    }
}

pub(in crate::sql) fn similar(text: &Term, pattern: &Term, escape: Option<String>) -> Result<Expr> {
    matches(text, pattern, Syntax::Similar { escape: escape.map_or(Some('\\'), |escape| escape.chars().next()) })
}

fn matches(text: &Term, pattern: &Term, syntax: Syntax) -> Result<Expr> {
    let test = search(("matches".into(), DataType::Boolean), syntax, &[text, pattern], |patterns, arguments| {
        Ok(Arc::new(BooleanArray::from(patterns.each(arguments, |regex, text, _| regex.is_match(text).map(Some))?)))
    });
    Ok(test?.expr)
}

/// Counted in characters from 1; 0 for no match.
fn position(text: &Term, pattern: &Term, syntax: Syntax) -> Result<Term> {
    search(("position".into(), DataType::Int64), syntax, &[text, pattern], |patterns, arguments| {
        let places = patterns.each(arguments, |regex, text, _| {
            Ok(Some(regex.find(text)?.map_or(0, |found| text[..found.start()].chars().count() as i64 + 1)))
        });
        Ok(Arc::new(Int64Array::from(places?)))
    })
}

/// Empty for no match.
fn extract(text: &Term, pattern: &Term, group: &Term) -> Result<Term> {
    let group: Option<usize> = group.literal_number().and_then(|group| number::spell(group).parse().ok());
    let group = group.ok_or_else(|| Error::rule("the group that `regexp_extract` takes must be a constant number"))?;
    if let Some(written) = pattern.literal_text()
        && Syntax::regex("").compile(written)?.captures_len() <= group
    {
        return Err(Error::rule(format!("`regexp_extract` is asked for group {group}, which its pattern lacks")));
    }
    search((format!("extract({group})"), TEXT), Syntax::regex(""), &[text, pattern], move |patterns, arguments| {
        let parts = patterns.each(arguments, |regex, text, _| {
            Ok(Some(regex.captures(text)?.and_then(|groups| groups.get(group)).map_or("", |part| part.as_str())))
        });
        Ok(Arc::new(StringViewArray::from(parts?)))
    })
}

/// Replaces the first match, or all with the flag `g`. In the replacement, `marker` and a digit stand for a group.
fn replace(arguments: [&Term; 3], flags: &str, marker: char) -> Result<Term> {
    let limit = usize::from(!flags.contains('g'));
    search(
        (format!("replace({limit}, {marker})"), TEXT),
        Syntax::regex(flags),
        &arguments,
        move |patterns, arguments| {
            let replacements: Vec<_> = arguments[2].as_string_view().iter().collect();
            let replaced: Vec<Option<Cow<str>>> = patterns.each(arguments, |regex, text, row| {
                replacements[row]
                    .map(|by| regex.try_replacen(text, limit, |groups: &Captures<str>| expand(by, marker, groups)))
                    .transpose()
            })?;
            Ok(Arc::new(replaced.into_iter().collect::<StringViewArray>()))
        },
    )
}

fn expand(replacement: &str, marker: char, groups: &Captures<str>) -> String {
    let (mut expanded, mut characters) = (String::new(), replacement.chars().peekable());
    while let Some(character) = characters.next() {
        match characters.peek().and_then(|next| next.to_digit(10)).filter(|_| character == marker) {
            Some(group) => {
                characters.next();
                expanded += groups.get(group as usize).map_or("", |part| part.as_str());
            }
            None if character == '\\' => expanded.push(characters.next().unwrap_or(character)),
            None => expanded.push(character),
        }
    }
    expanded
}

fn split(text: &Term, pattern: &Term) -> Result<Term> {
    search(
        ("split".into(), DataType::new_list(TEXT, true)),
        Syntax::regex(""),
        &[text, pattern],
        |patterns, arguments| {
            let mut lists = ListBuilder::new(StringViewBuilder::new());
            lists.extend(patterns.each(arguments, |regex, text, _| {
                regex.split(text).map(|part| part.map(Some)).collect::<Result<Vec<_>, _>>().map(Some)
            })?);
            Ok(Arc::new(lists.finish()))
        },
    )
}
