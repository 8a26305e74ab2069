//! YAML files as trees that remember where each value stands and how it was spelt.
//!
//! A general YAML library would turn `0.06` into a float and `007` into 7, and stop at the first mistake.

mod foreign;
mod hints;
mod parse;
mod read;
mod scalar;
mod wrappers;
mod write;

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use serde_json::json;

pub use foreign::read_yaml;
pub(crate) use scalar::Scalar;
pub(crate) use wrappers::{At, Later};
pub use write::{to_yaml, to_yaml_line};

use crate::{Diagnostic, DiagnosticLevel, Location, limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FileId(usize);

/// An alias has the id of the node that it stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(usize);

struct Node {
    file: FileId,
    /// In bytes.
    span: Range<usize>,
    value: Value,
}

enum Value {
    Scalar(Scalar),
    List(Vec<NodeId>),
    /// Every key is a scalar, and none is repeated.
    Map(Vec<(NodeId, NodeId)>),
}

struct File {
    name: String,
    text: Rc<str>,
}

/// A project's files, their nodes, and the mistakes found in them so far.
#[derive(Default)]
pub(crate) struct Documents {
    files: Vec<File>,
    nodes: Vec<Node>,
    /// Nodes that were read with parts left out.
    unsound: HashSet<NodeId>,
    found: Vec<(FileId, usize, Diagnostic)>,
    errors: usize,
}

impl Documents {
    pub fn add_file(&mut self, name: String, text: &str) -> FileId {
        self.files.push(File { name, text: text.into() });
        FileId(self.files.len() - 1)
    }

    fn push(&mut self, file: FileId, span: Range<usize>, value: Value) -> NodeId {
        self.nodes.push(Node { file, span, value });
        NodeId(self.nodes.len() - 1)
    }

    pub fn scalar(&self, node: NodeId) -> Option<&Scalar> {
        match &self.nodes[node.0].value {
            Value::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    fn key_text(&self, key: NodeId) -> &str {
        self.scalar(key).map_or("", |scalar| &scalar.text)
    }

    fn entries(&self, node: NodeId) -> &[(NodeId, NodeId)] {
        match &self.nodes[node.0].value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The nodes of a mapping's key and of its value.
    pub fn entry(&self, node: NodeId, key: &str) -> Option<(NodeId, NodeId)> {
        self.entries(node).iter().copied().find(|&(found, _)| self.key_text(found) == key)
    }

    /// Where to report a mistake about `key`, which may be absent.
    pub fn value_or_parent(&self, node: NodeId, key: &str) -> NodeId {
        self.entry(node, key).map_or(node, |(_, value)| value)
    }

    /// Whether the node was read whole. If not, what seems to be missing from it has been reported already.
    pub fn is_sound(&self, node: NodeId) -> bool {
        !self.unsound.contains(&node)
    }

    /// An empty mapping that stands where `place` does.
    pub fn empty_map(&mut self, place: NodeId) -> NodeId {
        let Node { file, span, .. } = &self.nodes[place.0];
        self.push(*file, span.clone(), Value::Map(Vec::new()))
    }

    /// A copy of a mapping with one more entry.
    pub fn with_entry(&mut self, map: NodeId, key: &str, value: NodeId) -> NodeId {
        let (file, span) = (self.nodes[map.0].file, self.nodes[map.0].span.clone());
        let key = self.push(file, span.clone(), Value::Scalar(Scalar { text: key.to_owned(), plain: false }));
        let entries = self.entries(map).iter().copied().chain([(key, value)]).collect();
        self.push(file, span, Value::Map(entries))
    }

    /// A copy of a mapping with only some of its entries.
    pub fn with_keys(&mut self, map: NodeId, is_kept: impl Fn(&str) -> bool) -> NodeId {
        let entries = self.entries(map).iter().copied().filter(|&(key, _)| is_kept(self.key_text(key))).collect();
        self.push(self.nodes[map.0].file, self.nodes[map.0].span.clone(), Value::Map(entries))
    }

    /// The node as JSON, in which numbers stay exact.
    pub fn to_json(&self, node: NodeId) -> serde_json::Value {
        match &self.nodes[node.0].value {
            Value::Scalar(scalar) => json!(scalar.literal()),
            Value::List(items) => items.iter().map(|&item| self.to_json(item)).collect(),
            Value::Map(entries) => {
                entries.iter().map(|&(key, value)| (self.key_text(key), self.to_json(value))).collect()
            }
        }
    }

    pub fn report(&mut self, node: NodeId, diagnostic: Diagnostic) {
        let Node { file, span, .. } = &self.nodes[node.0];
        self.report_at(*file, span.clone(), diagnostic);
    }

    /// Reports a mistake in the bytes `part` of a scalar's text, such as one word of a rule's SQL.
    pub fn report_within(&mut self, node: NodeId, part: Option<Range<usize>>, diagnostic: Diagnostic) {
        let Node { file, span, .. } = &self.nodes[node.0];
        let within = self.scalar(node).zip(part).and_then(|(scalar, part)| {
            let found = scalar.locate(self.files[file.0].text.get(span.clone())?, part)?;
            Some(span.start + found.start..span.start + found.end)
        });
        self.report_at(*file, within.unwrap_or(span.clone()), diagnostic);
    }

    pub fn report_at(&mut self, file: FileId, span: Range<usize>, mut diagnostic: Diagnostic) {
        let is_error = diagnostic.level == DiagnosticLevel::Error;
        let listed = if is_error { self.errors } else { self.found.len() - self.errors };
        // One mistake is met many times through `each`, aliases, and rules that many checks use.
        let same = |(other_file, start, other): &(FileId, usize, Diagnostic)| {
            (*other_file, *start, &other.message) == (file, span.start, &diagnostic.message)
        };
        if listed >= limits::DIAGNOSTICS || self.found.iter().any(same) {
            return;
        }
        let File { name, text } = &self.files[file.0];
        diagnostic.location = Some(Box::new(Location::new(name, text, span.clone())));
        self.errors += usize::from(is_error);
        self.found.push((file, span.start, diagnostic));
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether so many errors are known that looking for more is pointless.
    pub fn is_full(&self) -> bool {
        self.errors >= limits::DIAGNOSTICS
    }

    /// The mistakes, by file and place.
    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        let message = format!("stopped after {} errors; there may be more", limits::DIAGNOSTICS);
        let last = self.is_full().then(|| Diagnostic::error("too-many-errors", message));
        self.found.sort_by_key(|&(file, start, _)| (file, start));
        self.found.into_iter().map(|(_, _, diagnostic)| diagnostic).chain(last).collect()
    }
}
