//! A table's DQDL ruleset, as checks.

use assay_dqdl::{Analyzer, DqdlError};
use serde_json::json;

use super::table::Draft;
use super::{Resolver, digest, shown, unreadable};
use crate::files::read_text;
use crate::yaml::{At, FileId};
use crate::{Bar, Body, Check, Diagnostic, DiagnosticLevel, Level};

impl Resolver<'_> {
    /// Adds a check for each rule, and gives the analyzers.
    pub(super) fn add_ruleset(&mut self, path: &At<String>, draft: &mut Draft) -> Vec<Analyzer> {
        let full_path = self.root.join(&path.value);
        let text = match read_text(self.files, &full_path) {
            Ok(text) => text,
            Err(cause) => {
                self.documents.report(path.node, unreadable(&full_path, &cause));
                return Vec::new();
            }
        };
        let file = self.documents.add_file(shown(&full_path), &text);
        let Some(ruleset) = self.dqdl(file, assay_dqdl::parse(&text)) else { return Vec::new() };
        for warning in ruleset.warnings {
            let span = warning.span.clone();
            self.documents.report_at(file, span, Diagnostic { level: DiagnosticLevel::Warning, ..warning.into() });
        }
        for analyzer in &ruleset.analyzers {
            self.dqdl(file, analyzer.tables(&draft.names));
        }
        for rule in ruleset.rules {
            let Some(references) = self.dqdl(file, rule.tables(&draft.names)) else { continue };
            let definition = json!({"dqdl": rule.name});
            let level = if rule.is_row_level() { Level::Row } else { Level::Dataset };
            let (rule_version, labels) = (digest(&definition), rule.labels.clone());
            let check = self.default_check(rule.name.clone(), rule.type_name(), level, definition, Body::Dqdl(rule));
            draft.checks.push((Check { rule_version, labels, references, bar: Bar::default(), ..check }, None));
        }
        ruleset.analyzers
    }

    fn dqdl<T>(&mut self, file: FileId, result: Result<T, Vec<DqdlError>>) -> Option<T> {
        let report = |error: DqdlError| self.documents.report_at(file, error.span.clone(), error.into());
        result.map_err(|errors| errors.into_iter().for_each(report)).ok()
    }
}
