//! The parser's events to nodes, within the limits.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::{Documents, FileId, NodeId, Scalar, Value, hints};
use crate::{Diagnostic, limits};

/// How big a node is once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Extent {
    values: usize,
    bytes: usize,
    depth: usize,
}

/// A list or mapping whose end has not come yet.
struct Open {
    start: usize,
    anchor: usize,
    children: Vec<NodeId>,
    /// Of its children.
    extent: Extent,
}

/// A mistake after which the rest of the file can't be trusted.
type Fatal = (Range<usize>, Diagnostic);

struct Builder<'a> {
    documents: &'a mut Documents,
    file: FileId,
    text: &'a str,
    open: Vec<Open>,
    anchors: HashMap<usize, (NodeId, Extent)>,
    root: Option<NodeId>,
    /// Of the whole file so far.
    total: Extent,
    /// Whether a mistake was reported that would only cause others if the tree were read.
    garbled: bool,
}

impl Documents {
    /// The file's one document. None if it is not valid YAML, which has then been reported.
    pub fn parse(&mut self, file: FileId) -> Option<NodeId> {
        let text = Rc::clone(&self.files[file.0].text);
        let mut builder = Builder {
            documents: self,
            file,
            text: &text,
            open: Vec::new(),
            anchors: HashMap::new(),
            root: None,
            total: Extent::default(),
            garbled: false,
        };
        if let Err((span, diagnostic)) = builder.build() {
            self.report_at(file, span, diagnostic);
            return None;
        }
        let (root, garbled) = (builder.root, builder.garbled);
        (!garbled).then(|| root.unwrap_or_else(|| self.push(file, 0..0, Value::Map(Vec::new()))))
    }
}

impl Builder<'_> {
    fn build(&mut self) -> Result<(), Fatal> {
        let text = self.text;
        // The parser counts characters.
        let starts: Option<Vec<usize>> = (!text.is_ascii()).then(|| text.char_indices().map(|(at, _)| at).collect());
        let byte = |marker: &Marker| match &starts {
            Some(starts) => starts.get(marker.index()).copied().unwrap_or(text.len()),
            None => marker.index().min(text.len()),
        };
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| {
                let at = byte(error.marker());
                (at..at + 1, hints::syntax_error(error.info(), text, at))
            })?;
            self.take(event, byte(&span.start)..byte(&span.end))?;
        }
        Ok(())
    }

    fn take(&mut self, event: Event, span: Range<usize>) -> Result<(), Fatal> {
        let fatal = |code, message: &str| (span.clone(), Diagnostic::error(code, message));
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_text = tag.as_ref().is_some_and(|tag| tag.is_yaml_core_schema() && tag.suffix == "str");
                if tag.is_some_and(|tag| !tag.is_yaml_core_schema()) {
                    let message = "YAML reads a value that starts with `!` as a tag";
                    self.garble(span.clone(), Diagnostic::error("yaml-tag", message).with_help(hints::QUOTE_VALUE));
                }
                let extent = Extent { values: 1, bytes: text.len(), depth: 0 };
                let scalar = Scalar { text: text.into_owned(), plain: style == ScalarStyle::Plain && !is_text };
                self.count(extent, &span)?;
                let node = self.documents.push(self.file, span, Value::Scalar(scalar));
                self.attach(node, extent, anchor);
            }
            Event::Alias(anchor) => {
                let &(node, extent) =
                    self.anchors.get(&anchor).ok_or_else(|| fatal("yaml-syntax", "an alias cannot contain itself"))?;
                self.count(extent, &span)?;
                self.attach(node, extent, 0);
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                self.count(Extent { values: 1, bytes: 0, depth: 1 }, &span)?;
                self.open.push(Open { start: span.start, anchor, children: Vec::new(), extent: Extent::default() });
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Open { start, anchor, children, extent }) = self.open.pop() else { return Ok(()) };
                let span = start..span.end.max(start);
                let value = if event == Event::MappingEnd {
                    Value::Map(self.entries(&children, &span))
                } else {
                    Value::List(children)
                };
                let node = self.documents.push(self.file, span, value);
                self.attach(node, Extent { values: extent.values + 1, depth: extent.depth + 1, ..extent }, anchor);
            }
            Event::DocumentStart(_) if self.root.is_some() => {
                return Err(fatal("yaml-syntax", "a file holds one YAML document, but a second starts here"));
            }
            _ => {}
        }
        Ok(())
    }

    fn garble(&mut self, span: Range<usize>, diagnostic: Diagnostic) {
        self.garbled = true;
        self.documents.report_at(self.file, span, diagnostic);
    }

    fn count(&mut self, extent: Extent, span: &Range<usize>) -> Result<(), Fatal> {
        self.total.values += extent.values;
        self.total.bytes += extent.bytes;
        let message = if self.open.len() + extent.depth > limits::DEPTH {
            format!("the file is nested more than {} levels deep", limits::DEPTH)
        } else if self.total.values > limits::VALUES {
            format!("with its aliases expanded, the file holds more than {} values", limits::VALUES)
        } else if self.total.bytes > limits::EXPANDED_BYTES {
            format!("with its aliases expanded, the file is larger than {} MiB", limits::EXPANDED_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err((span.clone(), Diagnostic::error("too-large", message)))
    }

    fn attach(&mut self, node: NodeId, extent: Extent, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, (node, extent));
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.children.push(node);
                parent.extent.values += extent.values;
                parent.extent.bytes += extent.bytes;
                parent.extent.depth = parent.extent.depth.max(extent.depth);
            }
            None => self.root = Some(node),
        }
    }

    /// Pairs up a mapping's children, leaving out keys that are reported, and taking in those of `<<`.
    fn entries(&mut self, children: &[NodeId], span: &Range<usize>) -> Vec<(NodeId, NodeId)> {
        let (mut pairs, _) = children.as_chunks();
        let (mut entries, mut merged, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        while let Some((&[key, value], following)) = pairs.split_first() {
            let (value, pieces) = self.rejoined(value, following).unwrap_or((value, 0));
            pairs = &following[pieces..];
            match self.documents.scalar(key) {
                None if self.text[span.clone()].starts_with("{{") => self.garble(span.clone(), hints::unquoted_slot()),
                None => self.garble(span.clone(), Diagnostic::error("wrong-type", "a key must be plain text")),
                Some(Scalar { text, plain: true }) if text == "<<" && self.documents.scalar(value).is_none() => {
                    match &self.documents.nodes[value.0].value {
                        Value::List(maps) => merged.extend(maps),
                        _ => merged.push(value),
                    }
                }
                Some(Scalar { text, .. }) if seen.insert(text.clone()) => entries.push((key, value)),
                Some(Scalar { text, .. }) => {
                    let diagnostic = Diagnostic::error("duplicate-key", format!("the key `{text}` is given twice"));
                    self.documents.report(key, diagnostic);
                }
            }
        }
        for map in merged {
            let inherited = self.documents.entries(map).iter();
            entries.extend(inherited.filter(|&&(key, _)| seen.insert(self.documents.key_text(key).to_owned())));
        }
        entries
    }

    /// If the first of `following` are really the rest of `value`, cut off at commas within parentheses: the value put
    /// together again, and how many entries that took.
    fn rejoined(&mut self, value: NodeId, following: &[[NodeId; 2]]) -> Option<(NodeId, usize)> {
        const MOST_PIECES: usize = 50;
        let documents = &mut *self.documents;
        documents.scalar(value).filter(|scalar| scalar.plain && hints::is_unclosed(&scalar.text))?;
        let mut pieces = following
            .iter()
            .take(MOST_PIECES)
            .take_while(|[_, value]| documents.scalar(*value).is_some_and(Scalar::is_absent));
        let last = pieces.position(|[key, _]| documents.key_text(*key).contains(')'))?;
        let span = documents.nodes[value.0].span.start..documents.nodes[following[last][0].0].span.end;
        let text = self.text.get(span.clone())?;
        documents.report_at(self.file, span.clone(), hints::split_at_comma(text));
        Some((documents.push(self.file, span, Value::Scalar(Scalar { text: text.to_owned(), plain: true })), last + 1))
    }
}
