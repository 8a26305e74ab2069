//! The rules that a check can name.

use assay_model::Diagnostic;
use assay_model::builtin::{RuleDoc, catalogue};

use crate::{Error, Project};

/// The built-in rules, then those that `project` defines.
pub fn rules(project: Option<&Project>) -> Vec<RuleDoc> {
    let own = project.into_iter().flat_map(|project| project.model().rules.values());
    catalogue().into_iter().chain(own.map(RuleDoc::from)).collect()
}

/// The rule that a check of `project` would get by this name.
pub fn rule(project: Option<&Project>, name: &str) -> Result<RuleDoc, Error> {
    let rules = rules(project);
    rules.iter().rfind(|rule| rule.name == name).cloned().ok_or_else(|| {
        let mistake = Diagnostic::error("unknown-rule", format!("unknown rule `{name}`"));
        let known = rules.iter().map(|rule| rule.name.as_str());
        Error::Invalid(
            mistake
                .with_help("`assay rules` lists the rules, and `--project .` adds a project's own")
                .suggest(name, known)
                .into(),
        )
    })
}
