//! The rows of a JSON file, and the fields of a row, with every number's text untouched.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::files::TextFile;
use crate::nested::KeptWhole;
use crate::text::Chunk;
use crate::{IoError, MAX_NESTING};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    Array,
    Sequence,
}

impl Layout {
    /// The place after the last complete row's closing brace.
    pub fn last_row_end(self, text: &[u8]) -> Option<usize> {
        // A string can't hold a line feed, and `}` then `{` is valid only between rows.
        let between_rows = |at: usize| Some(text[..at].trim_ascii_end()).filter(|before| before.ends_with(b"}"));
        let line_feeds = memchr::memrchr_iter(b'\n', text).filter(|&at| text.get(at + 1) == Some(&b'{'));
        let quick = line_feeds.take(if self == Self::Sequence { usize::MAX } else { 0 }).find_map(between_rows);
        quick.map(<[u8]>::len).or_else(|| last_outer_brace(text))
    }

    /// Gives each row of a chunk to `visit`. Every chunk but the first begins just after a row.
    pub fn each_row(
        self,
        file: &TextFile,
        chunk: &Chunk,
        mut visit: impl FnMut(Record) -> Result<(), String>,
    ) -> Result<(), IoError> {
        let text = simdutf8::compat::from_utf8(&chunk.buffer[..chunk.length])
            .map_err(|error| file.not_utf8(chunk.offset + error.valid_up_to() as u64))?;
        let fail = |rest: &str, cause: &str| file.error_at(chunk.offset + (text.len() - rest.len()) as u64, cause);
        let mut rest = text.trim_ascii_start();
        let mut follows_row = chunk.offset > 0;
        if self == Self::Array && !follows_row {
            rest = rest.strip_prefix('[').unwrap_or(rest).trim_ascii_start();
        }
        while !rest.is_empty() {
            if self == Self::Array {
                if let Some(after) = rest.strip_prefix(']').map(str::trim_ascii_start) {
                    let is_end = after.is_empty() && chunk.is_last;
                    return if is_end { Ok(()) } else { Err(fail(after, "more text follows the end of the array")) };
                }
                if follows_row {
                    let comma =
                        rest.strip_prefix(',').ok_or_else(|| fail(rest, "this is not valid JSON: expected `,` or `]`"));
                    rest = comma?.trim_ascii_start();
                }
            }
            if !rest.starts_with('{') {
                let advice = if rest.contains('\0') { "; if the file is UTF-16, set `read.encoding`" } else { "" };
                return Err(fail(rest, &format!("expected a JSON object, since each row is one{advice}")));
            }
            let mut records = serde_json::Deserializer::from_str(rest).into_iter::<Record>();
            match records.next() {
                Some(Ok(record)) => visit(record).map_err(|cause| fail(rest, &cause))?,
                Some(Err(error)) => {
                    let advice = if is_at_non_finite(&error, rest) {
                        "; JSON has no NaN or Infinity, so write null"
                    } else {
                        ""
                    };
                    return Err(fail(self.place_of(&error, rest), &(invalid(&error) + advice)));
                }
                None => break,
            }
            rest = rest[records.byte_offset()..].trim_ascii_start();
            follows_row = true;
        }
        if self == Self::Array && chunk.is_last {
            Err(fail("", "the array is never closed; is the file cut short?"))
        } else {
            Ok(())
        }
    }

    /// The text from the line to blame. A broken row of JSON Lines is noticed only on the line after it.
    fn place_of<'a>(self, error: &serde_json::Error, row: &'a str) -> &'a str {
        let lines = if self == Self::Array { error.line().saturating_sub(1) } else { 0 };
        &row[row.split_inclusive('\n').take(lines).map(str::len).sum()..]
    }
}

fn last_outer_brace(text: &[u8]) -> Option<usize> {
    let (mut depth, mut at, mut last) = (0_usize, 0, None);
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'{' => depth += 1,
            b'}' if depth <= 1 => (depth, last) = (0, Some(at)),
            b'}' => depth -= 1,
            b'"' => {
                while let Some(&byte) = text.get(at) {
                    at += if byte == b'\\' { 2 } else { 1 };
                    if byte == b'"' {
                        break;
                    }
                }
            }
            _ => {}
        }
    }
    last
}

/// A syntax error, without the position that it has within one row. Such errors quote no value.
fn invalid(error: &serde_json::Error) -> String {
    let message = error.to_string();
    format!("this is not valid JSON: {}", message.split(" at line ").next().unwrap_or(&message))
}

/// Python writes these words unless told not to.
fn is_at_non_finite(error: &serde_json::Error, row: &str) -> bool {
    let rest =
        row.lines().nth(error.line().saturating_sub(1)).and_then(|line| line.get(error.column().saturating_sub(1)..));
    rest.is_some_and(|rest| rest.starts_with("NaN") || rest.starts_with("Infinity"))
}

/// A field's JSON text.
pub(super) enum Value<'a> {
    Null,
    String(&'a str),
    /// A number, a boolean, an array, or an object that is kept whole.
    Other(&'a str),
}

impl Value<'_> {
    pub fn is_array_of_objects(&self) -> bool {
        let Self::Other(json) = self else { return false };
        json.strip_prefix('[').is_some_and(|items| items.trim_ascii_start().starts_with('{'))
    }
}

pub(super) fn unescape(json: &str) -> Result<Cow<'_, str>, String> {
    match json.contains('\\') {
        true => serde_json::from_str(json).map(Cow::Owned).map_err(|error| invalid(&error)),
        false => Ok(Cow::Borrowed(&json[1..json.len() - 1])),
    }
}

type Visit<'v> = dyn FnMut(&str, Value) -> Result<(), String> + 'v;

/// An object's entries.
pub(super) struct Record<'a>(Vec<(Key<'a>, &'a RawValue)>);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Record<'_> {
    /// Gives `visit` each field with its path, looking inside objects.
    pub fn each_field(&self, whole: &KeptWhole, visit: &mut Visit) -> Result<(), String> {
        self.each_field_under(&mut String::new(), 1, whole, visit)
    }

    fn each_field_under(
        &self,
        path: &mut String,
        depth: usize,
        whole: &KeptWhole,
        visit: &mut Visit,
    ) -> Result<(), String> {
        let prefix = path.len();
        for (Key(key), value) in &self.0 {
            let json = value.get();
            if depth > 1 || json.starts_with('{') {
                path.truncate(prefix);
                path.push_str(key);
            }
            let name: &str = if depth > 1 { path } else { key };
            match json.as_bytes()[0] {
                b'n' => visit(name, Value::Null)?,
                b'"' => visit(name, Value::String(json))?,
                b'{' if !whole.has(name) => {
                    match serde_json::from_str::<Record>(json).map_err(|error| invalid(&error))? {
                        inner if inner.0.is_empty() => visit(name, Value::Null)?,
                        _ if depth == MAX_NESTING => {
                            return Err(format!("objects are nested beyond the limit of {MAX_NESTING} levels"));
                        }
                        inner => {
                            path.push('.');
                            inner.each_field_under(path, depth + 1, whole, visit)?;
                        }
                    }
                }
                _ => visit(name, Value::Other(json))?,
            }
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Record<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Record(Vec::with_capacity(16)))
    }
}

impl<'de> Visitor<'de> for Record<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(entry) = entries.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
