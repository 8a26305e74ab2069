//! What admins set for everybody: defaults, self-approval and tags.

use std::collections::BTreeMap;
use std::path::Path;

use assay_model::definition::WrittenProject;
use serde_json::json;

use super::shapes::{Policy, Tag, TagPath, TagSettings};
use super::{Change, Snapshot};
use crate::http::{Call, Done, Error, Nothing, Page, PageQuery, Paging, Result};
use crate::people::{Person, Role};

pub(super) async fn policy(call: Call, _: Nothing, _: Nothing) -> Result<Policy> {
    Ok(call.app.registry().await?.policy.clone())
}

pub(super) async fn set_policy(call: Call, _: Nothing, policy: Policy) -> Result<Policy> {
    call.app.change(&call.me, |change| change.set_policy(policy.clone())).await
}

pub(super) async fn tags(call: Call, query: PageQuery, _: Nothing) -> Result<Page<Tag>> {
    let registry = call.app.registry().await?;
    Ok(Paging::new(query.limit, query.offset)?.of(describe(&registry, &call.me).into_values()))
}

pub(super) async fn set_tag(call: Call, path: TagPath, settings: TagSettings) -> Result<Done> {
    call.app.change(&call.me, |change| change.set_tag(&path.tag, settings.clone())).await.map(|()| Done)
}

pub(super) async fn remove_tag(call: Call, TagPath { tag }: TagPath, _: Nothing) -> Result<Done> {
    let remove = |change: &mut Change| {
        let registry = &mut change.registry;
        let tables = registry.tables.values().flat_map(|table| table.definitions());
        let carried = tables.flat_map(|table| table.columns.values()).flat_map(|column| &column.tags);
        let rules = registry.rules.values().flat_map(|rule| rule.approved().into_iter().chain(rule.open()));
        if carried.chain(rules.flat_map(|version| version.definition.tags.values())).any(|used| *used == tag) {
            return Err(Error::conflict(format!("a column or a rule still has the tag `{tag}`")));
        }
        registry.tags.remove(&tag).ok_or_else(|| Error::not_found(format!("there is no tag `{tag}`")))?;
        change.note("tag.remove", &tag, json!({}));
        Ok(Done)
    };
    call.app.change(&call.me, remove).await
}

impl Change {
    pub(super) fn set_policy(&mut self, policy: Policy) -> Result<Policy> {
        Error::unless_fresh("the settings", policy.revision, self.registry.policy.revision)?;
        WrittenProject { defaults: policy.defaults.clone(), ..Default::default() }
            .resolve(Path::new("."), &|_| None)?;
        let policy = Policy { revision: self.stamp.revision, ..policy };
        if std::mem::replace(&mut self.registry.policy, policy.clone()).defaults != policy.defaults {
            self.refresh(&Vec::from_iter(self.registry.tables.keys().cloned()))?;
        }
        self.note("settings.change", "defaults", json!(policy));
        Ok(policy)
    }

    pub(super) fn set_tag(&mut self, name: &str, settings: TagSettings) -> Result<()> {
        self.me.require(Role::Admin)?;
        let is_allowed = |c: char| c.is_alphanumeric() || "_-.:".contains(c);
        if name.chars().count() > 100 || !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_allowed) {
            return Err(Error::invalid(
                "a tag has up to 100 letters, digits and `_ - . :`, and starts with a letter or digit",
            ));
        }
        if settings.description.chars().count() > 2000 {
            return Err(Error::invalid("a tag's description has up to 2,000 characters"));
        }
        match self.registry.tags.get(name) {
            Some(_) if settings.revision == 0 => {
                return Err(Error::conflict(format!("there is a tag `{name}` already")));
            }
            known => Error::unless_fresh(&format!("`{name}`"), settings.revision, known.map_or(0, |tag| tag.revision))?,
        }
        let settings = TagSettings { revision: self.stamp.revision, ..settings };
        self.note("tag.set", name, json!(settings));
        self.registry.tags.insert(name.to_owned(), settings);
        Ok(())
    }
}

fn describe<'a>(registry: &'a Snapshot, person: &Person) -> BTreeMap<&'a String, Tag> {
    let tag = |(name, settings): (&'a String, &TagSettings)| {
        let TagSettings { revision, description, sensitive } = settings.clone();
        (name, Tag { name: name.clone(), revision, description, sensitive, columns: 0, rules: Vec::new() })
    };
    let mut tags: BTreeMap<_, _> = registry.tags.iter().map(tag).collect();
    let columns = registry.tables_of(person).flat_map(|table| table.definition().columns.values());
    for name in columns.flat_map(|column| &column.tags) {
        tags.get_mut(name).into_iter().for_each(|tag| tag.columns += 1);
    }
    for (rule, versions) in &registry.rules {
        for name in versions.approved().iter().flat_map(|version| version.definition.tags.values()) {
            tags.get_mut(name)
                .filter(|tag| !tag.rules.contains(rule))
                .into_iter()
                .for_each(|tag| tag.rules.push(rule.clone()));
        }
    }
    tags
}
