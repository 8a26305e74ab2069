//! Nodes to any type that serde can fill, reporting every mistake on the way.
//!
//! Serde stops at the first error. So the node at fault is reported, left out, and the rest is read again.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt;

use assay_sql::{Literal, did_you_mean};
use serde::de::value::MapDeserializer;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor,
};

use super::wrappers::AT;
use super::{Documents, NodeId, Scalar, Value, hints};
use crate::{Diagnostic, limits};

impl Documents {
    /// Reads as much of a node as is valid. None if what is left is not enough. `what` names it in messages.
    pub fn read<T: DeserializeOwned>(&mut self, node: NodeId, what: &str) -> Option<T> {
        let mut left_out = HashSet::new();
        while !self.is_full() {
            let attempt = Attempt { documents: self, left_out: &left_out, mistakes: RefCell::default() };
            let result = Reader { attempt: &attempt, node, name: Name::Phrase(what) }.read(std::marker::PhantomData);
            let mistakes = attempt.mistakes.into_inner();
            if !mistakes.is_empty() || result.is_err() {
                self.unsound.insert(node);
            }
            mistakes.into_iter().for_each(|(node, mistake)| self.report(node, mistake));
            let error = match result {
                Ok(value) => return Some(value),
                Err(error) => error,
            };
            let at_fault = error.node.unwrap_or(node);
            if let Cause::Mistake(mistake) = error.cause {
                self.report(at_fault, *mistake);
            }
            if at_fault == node || !left_out.insert(at_fault) {
                break;
            }
        }
        None
    }
}

#[derive(Debug)]
struct Error {
    /// The innermost node that was being read.
    node: Option<NodeId>,
    cause: Cause,
}

#[derive(Debug)]
enum Cause {
    Mistake(Box<Diagnostic>),
    /// Not yet a mistake: the key may be there, and have been left out.
    Lacks(&'static str),
}

impl From<Diagnostic> for Error {
    fn from(mistake: Diagnostic) -> Self {
        Self { node: None, cause: Cause::Mistake(Box::new(mistake)) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Cause::Mistake(mistake) => f.write_str(&mistake.message),
            Cause::Lacks(key) => write!(f, "`{key}` is missing"),
        }
    }
}

impl std::error::Error for Error {}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Diagnostic::error("invalid-value", message.to_string()).into()
    }

    fn missing_field(key: &'static str) -> Self {
        Self { node: None, cause: Cause::Lacks(key) }
    }
}

struct Attempt<'a> {
    documents: &'a Documents,
    left_out: &'a HashSet<NodeId>,
    /// Mistakes that didn't stop the attempt.
    mistakes: RefCell<Vec<(NodeId, Diagnostic)>>,
}

/// What messages call a node.
#[derive(Clone, Copy)]
enum Name<'a> {
    Phrase(&'a str),
    Key(&'a str),
    ItemOf(&'a str),
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Phrase(phrase) => f.write_str(phrase),
            Self::Key(key) => write!(f, "`{key}`"),
            Self::ItemOf(key) => write!(f, "an item of `{key}`"),
        }
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    attempt: &'a Attempt<'a>,
    node: NodeId,
    name: Name<'a>,
}

impl<'a> Reader<'a> {
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self).map_err(|error| Error { node: error.node.or(Some(self.node)), ..error })
    }

    fn value(self) -> &'a Value {
        &self.attempt.documents.nodes[self.node.0].value
    }

    fn scalar(self) -> Option<&'a Scalar> {
        self.attempt.documents.scalar(self.node)
    }

    fn text(self, expected: &str) -> Result<&'a str, Error> {
        self.scalar().filter(|scalar| !scalar.is_absent()).map(|scalar| &*scalar.text).ok_or_else(|| self.not(expected))
    }

    fn not(self, expected: &str) -> Error {
        self.wrong_type(expected).into()
    }

    fn wrong_type(self, expected: &str) -> Diagnostic {
        let found = match self.value() {
            Value::Scalar(scalar) if scalar.is_absent() => "empty".to_owned(),
            Value::Scalar(scalar) if scalar.text.len() > 60 || scalar.text.contains('\n') => "text".to_owned(),
            Value::Scalar(scalar) if scalar.plain => format!("`{}`", scalar.text),
            Value::Scalar(scalar) => format!("the text \"{}\"", scalar.text),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a mapping".to_owned(),
        };
        Diagnostic::error("wrong-type", format!("{} should be {expected}, but is {found}", self.name))
    }

    /// The entries of a mapping, of which an empty value has none.
    fn entries(self) -> Result<&'a [(NodeId, NodeId)], Error> {
        match self.value() {
            Value::Map(entries) => Ok(entries),
            Value::Scalar(scalar) if scalar.is_null() => Ok(&[]),
            _ => Err(self.not("a mapping")),
        }
    }

    /// The field that a key stands for. A slip is reported and then read as what was meant, so it causes no other.
    fn field(self, key: NodeId, fields: &'static [&'static str]) -> Option<&'static str> {
        let documents = self.attempt.documents;
        let text = documents.key_text(key);
        if let Some(field) = fields.iter().find(|field| **field == text) {
            return Some(field);
        }
        let mut mistakes = self.attempt.mistakes.borrow_mut();
        if mistakes.len() >= limits::DIAGNOSTICS {
            return None;
        }
        let mistake = Diagnostic::error("unknown-key", format!("unknown key `{text}` in {}", self.name));
        let near = did_you_mean(text, fields.iter().copied());
        let mistake = match hints::stray_key(text, fields).filter(|_| near.is_none()) {
            Some(help) => mistake.with_help(help),
            None => mistake.suggest(text, fields.iter().copied()),
        };
        mistakes.push((key, mistake));
        near.filter(|near| documents.entry(self.node, near).is_none())
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value() {
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Map(_) => self.deserialize_map(visitor),
            Value::Scalar(scalar) => match scalar.literal() {
                Literal::Null => visitor.visit_unit(),
                Literal::Boolean(value) => visitor.visit_bool(value),
                // The form in which a `Literal` takes a number without losing its spelling.
                Literal::Number(digits) => visitor.visit_map(MapDeserializer::new([("number", digits)].into_iter())),
                Literal::Text(_) | Literal::List(_) => visitor.visit_str(&scalar.text),
            },
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(self.text("text")?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.scalar().map(Scalar::literal) {
            Some(Literal::Boolean(value)) => visitor.visit_bool(value),
            _ => Err(self.not("true or false")),
        }
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        const EXPECTED: &str = "a whole number from 0";
        visitor.visit_u64(self.text(EXPECTED)?.parse().map_err(|_| self.not(EXPECTED))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.scalar().is_some_and(Scalar::is_null) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        if name == AT {
            visitor.visit_seq(NodeThenValue { reader: self, started: false })
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    /// A lone scalar is a list of one.
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let (Name::Phrase(list) | Name::Key(list) | Name::ItemOf(list)) = self.name;
        let items = match self.value() {
            Value::List(items) => items.as_slice(),
            Value::Scalar(scalar) if scalar.is_null() => &[],
            Value::Scalar(_) => std::slice::from_ref(&self.node),
            Value::Map(_) => return Err(self.not("a list")),
        };
        let kept = items.iter().filter(|item| !self.attempt.left_out.contains(item));
        visitor.visit_seq(Items(kept.map(|&node| Reader { node, name: Name::ItemOf(list), ..self })))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(Entries {
            map: self,
            entries: self.entries()?.iter(),
            fields: None,
            taken: Vec::new(),
            value: None,
        })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let with_keys = |mistake: Diagnostic| mistake.with_help(format!("its keys are `{}`", fields.join("`, `")));
        let entries = self.entries().map_err(|_| with_keys(self.wrong_type("a mapping")))?.iter();
        let mut entries = Entries { map: self, entries, fields: Some(fields), taken: Vec::new(), value: None };
        visitor.visit_map(&mut entries).map_err(|error| match error {
            Error { node: None, cause: Cause::Lacks(key) } if !entries.taken.contains(&key) => {
                with_keys(Diagnostic::error("missing-key", format!("{} lacks `{key}`", self.name))).into()
            }
            error => error,
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let word = self.text(&format!("one of `{}`", words.join("`, `")))?;
        if !words.contains(&word) {
            let mistake = Diagnostic::error("invalid-value", format!("{} cannot be `{word}`", self.name));
            return Err(mistake.suggest(word, words.iter().copied()).into());
        }
        visitor.visit_enum(word.into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

struct Items<I>(I);

impl<'de, 'a, I: Iterator<Item = Reader<'a>>> SeqAccess<'de> for Items<I> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.0.next().map(|item| item.read(seed)).transpose()
    }
}

struct NodeThenValue<'a> {
    reader: Reader<'a>,
    started: bool,
}

impl<'de> SeqAccess<'de> for NodeThenValue<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        if std::mem::replace(&mut self.started, true) {
            self.reader.read(seed).map(Some)
        } else {
            seed.deserialize(self.reader.node.0.into_deserializer()).map(Some)
        }
    }
}

struct Entries<'a> {
    map: Reader<'a>,
    entries: std::slice::Iter<'a, (NodeId, NodeId)>,
    /// A struct's keys. A plain mapping takes any.
    fields: Option<&'static [&'static str]>,
    /// The fields met so far, also those whose values are left out.
    taken: Vec<&'static str>,
    value: Option<Reader<'a>>,
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Attempt { documents, left_out, .. } = self.map.attempt;
        for &(key, value) in &mut self.entries {
            let field = match self.fields.map(|fields| self.map.field(key, fields)) {
                None => None,
                Some(Some(field)) if !self.taken.contains(&field) => Some(field),
                Some(_) => continue,
            };
            self.taken.extend(field);
            if left_out.contains(&key) || left_out.contains(&value) {
                continue;
            }
            self.value = Some(Reader { node: value, name: Name::Key(documents.key_text(key)), ..self.map });
            return match field {
                Some(field) => seed.deserialize(field.into_deserializer()),
                None => Reader { node: key, name: Name::Phrase("a key"), ..self.map }.read(seed),
            }
            .map(Some);
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.value.take().ok_or_else(|| <Error as de::Error>::custom("a value without a key"))?.read(seed)
    }
}
