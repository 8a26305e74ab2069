//! Which rule a check's `rule` names: the project's, a built-in, or the registry's.

use super::declared;
use super::{KnownRule, Resolver};
use crate::builtin::{KINDS, Kind};
use crate::definition::split_version;
use crate::yaml::{At, Later, NodeId};
use crate::{Diagnostic, to_yaml};

/// The rule that a check names.
#[derive(Clone, Copy)]
pub(super) enum Chosen {
    Builtin(&'static Kind),
    /// Its place among the project's rules.
    Custom(usize),
}

impl Resolver<'_> {
    /// Settles which entry of `rules` each plain name stands for: its own, or else its highest `NAME@2`.
    pub(super) fn find_latest(&mut self) {
        let mut entries: Vec<_> =
            self.rules.keys().enumerate().filter_map(|(place, key)| Some((split_version(key)?, place))).collect();
        entries.sort_by_key(|((_, version), _)| version.unwrap_or(u32::MAX));
        self.latest = entries.into_iter().map(|((name, _), place)| (name.to_owned(), place)).collect();
    }

    /// The project's rule wins, so that a built-in added by a later release changes no project's meaning.
    pub(super) fn choose(&mut self, At { node, value: text }: &At<String>) -> Option<Chosen> {
        if let Some(place) = self.rules.get_index_of(text).or_else(|| self.latest.get(text).copied()) {
            return Some(Chosen::Custom(place));
        }
        if let Some(kind) = KINDS.iter().find(|kind| kind.name == text) {
            return Some(Chosen::Builtin(kind));
        }
        let Some((name, version)) = split_version(text) else {
            self.error(*node, "invalid-name", format!("`{text}` should have a version after its `@`, as in `price@2`"));
            return None;
        };
        let mistake = match self.files.registry_rule(name, version) {
            Ok(Some((number, definition))) => {
                let yaml = to_yaml(&serde_json::json!(definition));
                let rule = self.borrow_rule(*node, format!("{name}@{number}"), &yaml);
                return Some(Chosen::Custom(self.rules.insert_full(text.clone(), rule).0));
            }
            Err(cause) => Diagnostic::error("unreadable-registry", format!("cannot look up `{text}`: {cause}")),
            Ok(None) if self.incomplete => return None,
            Ok(None) if version.is_some() => {
                Diagnostic::error("unknown-version", format!("the registry has no approved `{text}`"))
                    .with_help("the registry is the store that `--store` names, or else the one beside the project")
            }
            Ok(None) => {
                let known = self.latest.keys().map(String::as_str).chain(KINDS.iter().map(|kind| kind.name));
                let mistake = Diagnostic::error("unknown-rule", format!("unknown rule `{name}`"));
                mistake.with_help("`assay rules` lists the rules").suggest(name, known)
            }
        };
        self.documents.report(*node, mistake);
        None
    }

    fn borrow_rule(&mut self, node: NodeId, name: String, yaml: &str) -> Option<KnownRule> {
        let file = self.documents.add_file(format!("registry:{name}"), yaml);
        let root = self.documents.parse(file)?;
        let entry: Later<declared::Rule> = self.documents.read(root, "the rule")?;
        self.rule(&At { node, value: name }, &entry)
    }
}
