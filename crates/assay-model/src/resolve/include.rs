//! The project file and the files that it includes, as one list of tables and one of rules.

use std::collections::{HashSet, VecDeque};
use std::path::{Component, Path, PathBuf};

use super::declared::{self, Named, ProjectFile};
use super::{Resolver, shown, unreadable};
use crate::files::read_text;
use crate::yaml::{At, Later, NodeId};
use crate::{Diagnostic, limits};

#[derive(Default)]
pub(super) struct Declared {
    pub defaults: Option<NodeId>,
    pub tables: Named<Later<declared::Table>>,
    pub rules: Named<Later<declared::Rule>>,
}

impl Resolver<'_> {
    /// Each file is read once, however often it is included. Its own tables and rules come before those it includes.
    pub(super) fn gather(&mut self, path: &Path, text: &str) -> Declared {
        let mut declared = Declared::default();
        let mut seen = HashSet::from([normal(path)]);
        let mut patterns = VecDeque::from(self.add_file(path, text, true, &mut declared));
        while let Some(pattern) = patterns.pop_front() {
            for path in self.included(&pattern) {
                if !seen.insert(normal(&path)) {
                    continue;
                }
                if seen.len() > limits::FILES {
                    self.skip(
                        pattern.node,
                        Diagnostic::error("too-large", format!("more than {} files are included", limits::FILES)),
                    );
                    return declared;
                }
                match read_text(self.files, &path) {
                    Ok(text) => patterns.extend(self.add_file(&path, &text, false, &mut declared)),
                    Err(cause) => self.skip(pattern.node, unreadable(&path, &cause)),
                }
            }
        }
        declared
    }

    fn skip(&mut self, node: NodeId, why: Diagnostic) {
        self.incomplete = true;
        self.documents.report(node, why);
    }

    fn included(&mut self, pattern: &At<String>) -> Vec<PathBuf> {
        let cause = match self.files.glob(&self.root, &pattern.value) {
            Ok(paths) if !paths.is_empty() => return paths,
            Ok(_) => "no file matches it".to_owned(),
            Err(cause) => cause,
        };
        let message = format!("cannot include `{}`: {cause}", pattern.value);
        self.skip(pattern.node, Diagnostic::error("unreadable-file", message));
        Vec::new()
    }

    /// Adds a file's tables and rules, and gives what it includes.
    fn add_file(&mut self, path: &Path, text: &str, is_main: bool, declared: &mut Declared) -> Vec<At<String>> {
        let file = self.documents.add_file(shown(path), text);
        let parsed = self.documents.parse(file);
        let Some((node, file)) =
            parsed.and_then(|node| Some((node, self.documents.read::<ProjectFile>(node, "the project")?)))
        else {
            self.incomplete = true;
            return Vec::new();
        };
        match file.version {
            Some(At { node, value }) if value != 1 => {
                self.error(node, "unknown-version", format!("this release reads version 1, not version {value}"));
            }
            None if is_main && self.documents.entry(node, "version").is_none() => {
                let mistake = Diagnostic::error("missing-key", "the project lacks `version`");
                self.documents.report(node, mistake.with_help("start the file with `version: 1`"));
            }
            _ => {}
        }
        match file.defaults {
            Some(defaults) if is_main => {
                declared.defaults = Some(defaults.node);
                self.set_defaults(defaults.value);
            }
            Some(defaults) => self.error(defaults.node, "misplaced-key", "only the main project file sets `defaults`"),
            None => {}
        }
        self.add_named("table", file.tables, &mut declared.tables);
        self.add_named("rule", file.rules, &mut declared.rules);
        file.include
    }

    fn set_defaults(&mut self, declared: declared::Defaults) {
        if let Some(threshold) = self.threshold(declared.threshold) {
            self.defaults.threshold = threshold;
        }
        self.defaults.gate = declared.gate.unwrap_or_default();
        self.defaults.severity = declared.severity.unwrap_or_default();
        self.defaults.read = self.read_options(declared.read);
    }

    fn add_named<T>(&mut self, noun: &str, new: Named<T>, all: &mut Named<T>) {
        for (name, value) in new {
            if all.contains_key(&name) {
                self.error(
                    name.node,
                    "duplicate-name",
                    format!("another file defines the {noun} `{}` too", name.value),
                );
            } else {
                all.insert(name, value);
            }
        }
    }
}

/// A path without `.` and `..`, so that two spellings of one file are equal.
fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    normal
}
