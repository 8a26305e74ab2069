//! From files to a [`Project`]. Everything that can be told without data is told here, all at once.

mod check;
pub(crate) mod declared;
mod include;
mod order;
mod place;
mod read;
mod registry;
mod rule;
mod ruleset;
mod table;
mod tags;
mod written;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use assay_sql::SqlError;
use indexmap::IndexMap;
use sha2::{Digest, Sha256};

use crate::definition::CheckDefaults;
use crate::files::read_text;
use crate::transcript::Recorder;
use crate::yaml::{At, Documents, NodeId};
use crate::{
    Bar, Body, Check, Diagnostic, Diagnostics, Files, Gate, Level, Limit, Nulls, Origin, Percent, Project, ReadOptions,
    Rule, Severity,
};

impl Project {
    /// Reads a project file and those that it names, but no data.
    pub fn load(path: &Path, files: &dyn Files) -> Result<Self, Diagnostics> {
        let text = read_text(files, path).map_err(|cause| unreadable(path, &cause))?;
        Self::parse(path, &text, files)
    }

    /// Like [`Project::load`], for a project file whose text is at hand.
    pub fn parse(path: &Path, text: &str, files: &dyn Files) -> Result<Self, Diagnostics> {
        let files = Recorder::new(path, text, files);
        let mut resolver = Resolver::new(path, &files);
        let declared = resolver.gather(path, text);
        resolver.table_names = declared.tables.keys().map(|name| name.value.clone()).collect();
        for (name, rule) in &declared.rules {
            let rule = resolver.rule(name, rule);
            resolver.rules.insert(name.value.clone(), rule);
        }
        resolver.find_latest();
        let tables = declared.tables.iter().filter_map(|(name, table)| resolver.table(name, table));
        let tables = tables.map(|table| (table.name.clone(), table)).collect();
        resolver.refuse_cycles();

        let Resolver { root, documents, rules, .. } = resolver;
        if documents.has_errors() {
            return Err(Diagnostics(documents.into_diagnostics()));
        }
        let rules = rules
            .into_iter()
            .take(declared.rules.len())
            .filter_map(|(name, known)| Some((name, known?.rule)))
            .collect();
        Ok(Self { root, tables, rules, warnings: documents.into_diagnostics(), transcript: files.transcript() })
    }
}

struct Resolver<'a> {
    files: &'a dyn Files,
    root: PathBuf,
    documents: Documents,
    defaults: Defaults,
    /// Whether a file could not be read, so that a rule which seems unknown may not be.
    incomplete: bool,
    table_names: Vec<String>,
    /// The project's own, then those taken from the registry. None for a rule whose mistakes have been reported.
    rules: IndexMap<String, Option<KnownRule>>,
    /// The place of the project's rule that each plain name stands for.
    latest: HashMap<String, usize>,
    good_patterns: HashSet<String>,
    waits: Vec<order::Wait>,
}

#[derive(Clone, Default)]
struct Defaults {
    threshold: Percent,
    gate: Gate,
    severity: Severity,
    read: ReadOptions,
}

struct KnownRule {
    rule: Rule,
    /// What it settles itself. The rest comes from the table that it is applied to.
    own: CheckDefaults,
    /// Its SQL or tree, where mistakes that show on some table are reported.
    body: NodeId,
    /// Plain names in `merge_on`, which a check may bind like slots.
    merge_names: Vec<String>,
}

impl<'a> Resolver<'a> {
    fn new(path: &Path, files: &'a dyn Files) -> Self {
        let root = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Self {
            files,
            root: root.to_owned(),
            documents: Documents::default(),
            defaults: Defaults { threshold: 100.into(), ..Defaults::default() },
            incomplete: false,
            table_names: Vec::new(),
            rules: IndexMap::new(),
            latest: HashMap::new(),
            good_patterns: HashSet::new(),
            waits: Vec::new(),
        }
    }

    fn error(&mut self, node: NodeId, code: &str, message: impl Into<String>) {
        self.documents.report(node, Diagnostic::error(code, message));
    }

    /// Reports a mistake in the SQL that `node` holds.
    fn sql<T>(&mut self, node: NodeId, result: Result<T, SqlError>) -> Option<T> {
        result.map_err(|error| self.documents.report_within(node, error.span.clone(), error.into())).ok()
    }

    /// A percentage of rows, which can't exceed 100.
    fn share(&mut self, percent: Option<At<Percent>>) -> Option<Percent> {
        let At { node, value } = percent?;
        if value > 100.into() {
            self.error(node, "invalid-value", format!("a share of rows is at most 100 percent, but this is {value}"));
        }
        Some(value)
    }

    fn threshold(&mut self, percent: Option<At<Percent>>) -> Option<Percent> {
        if let Some(At { node, value }) = &percent
            && *value > 0.into()
            && *value < 1.into()
        {
            let message = format!("this threshold asks only {value}% of rows to pass");
            let help = "a threshold is a percentage: 95 means 95%";
            self.documents.report(*node, Diagnostic::warning("low-threshold", message).with_help(help));
        }
        self.share(percent)
    }

    /// A check with the project's default settings, whose rule is part of Assay.
    fn default_check(
        &self,
        name: String,
        rule: &str,
        level: Level,
        definition: serde_json::Value,
        body: Body,
    ) -> Check {
        Check {
            name,
            rule: rule.to_owned(),
            rule_version: "builtin".to_owned(),
            definition,
            description: None,
            owner: None,
            severity: self.defaults.severity,
            gate: self.defaults.gate,
            level,
            filter: None,
            nulls: Nulls::Skip,
            bar: Bar { limit: Limit::Threshold(self.defaults.threshold.clone()), max_unknown: None },
            labels: IndexMap::new(),
            references: Vec::new(),
            origin: Origin::Other,
            body,
        }
    }
}

fn unreadable(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error("unreadable-file", format!("cannot read {}: {cause}", shown(path)))
}

/// A path as messages give it.
fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}

/// A rule's version: twelve hexadecimal digits that change when its definition does.
fn digest(definition: &serde_json::Value) -> String {
    hex::encode(&Sha256::digest(definition.to_string())[..6])
}
