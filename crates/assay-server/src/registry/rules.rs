//! The rules' routes.

use std::collections::HashMap;

use assay_model::builtin::{arguments_schema, catalogue};
use assay_model::definition::RuleDefinition;
use assay_model::{Rule, RuleBody};
use tokio::task::block_in_place;

use super::SubjectKind::Rule as RULE;
use super::shapes::{
    BuiltinRule, DiscardRuleDraft, EditRule, NewRule, Revision, RuleBodyKind, RuleDetails, RulePath, RuleSummary,
    RuleUse, RuleVersion, RuleVersionQuery, RulesQuery, UsesQuery,
};
use super::versions::{Version, Versions};
use super::{Change, Snapshot, VersionStatus};
use crate::http::{Call, Done, Error, Nothing, Page, PageQuery, Paging, Result, is_found};
use crate::people::Person;

pub(super) async fn builtins(_: Call, query: PageQuery, _: Nothing) -> Result<Page<BuiltinRule>> {
    let page = Paging::new(query.limit, query.offset)?.of(catalogue());
    Ok(page.map(|doc| BuiltinRule { schema: arguments_schema(&doc.name).unwrap_or_default(), doc }))
}

pub(super) async fn list(call: Call, query: RulesQuery, _: Nothing) -> Result<Page<RuleSummary>> {
    let (paging, registry) = (Paging::new(query.limit, query.offset)?, call.app.registry().await?);
    let (uses, search) = (count_uses(&registry, &call.me), query.search.as_deref());
    let rules = registry.rules.iter().filter_map(|(name, rule)| summarise(name, rule, &uses, &call.me));
    Ok(paging.of(rules.filter(|rule| {
        let has =
            |status| status == rule.status || (status == VersionStatus::Approved && rule.approved_version.is_some());
        [Some(&rule.name), rule.description.as_ref()].into_iter().flatten().any(|text| is_found(text, search))
            && query.status.is_none_or(has)
            && (query.owner.is_none() || query.owner == rule.owner)
    })))
}

pub(super) async fn show(call: Call, path: RulePath, _: Nothing) -> Result<RuleDetails> {
    details(&call, &path.rule).await
}

pub(super) async fn version(call: Call, query: RuleVersionQuery, _: Nothing) -> Result<RuleVersion> {
    let registry = call.app.registry().await?;
    let rule = registry.rule(&query.rule)?;
    let find = |number| {
        let version =
            rule.get(number).ok_or_else(|| Error::not_found(format!("`{}` has no version {number}", query.rule)))?;
        require_sight(&call.me, version).map(|()| version)
    };
    let earlier = query.against.map(find).transpose()?.or(rule.before(query.version));
    Ok(describe(&registry, &call.me, find(query.version)?, earlier))
}

pub(super) async fn uses(call: Call, query: UsesQuery, _: Nothing) -> Result<Page<RuleUse>> {
    let (paging, registry) = (Paging::new(query.limit, query.offset)?, call.app.registry().await?);
    registry.rule(&query.rule)?;
    let uses = registry
        .tables_of(&call.me)
        .flat_map(|table| table.in_force.using(&query.rule).map(move |check| (table, check)));
    Ok(paging.of(uses).map(|(table, check)| RuleUse { table: table.name.clone(), check: check.clone() }))
}

pub(super) async fn add(call: Call, _: Nothing, body: NewRule) -> Result<RuleDetails> {
    let add = |change: &mut Change| {
        if change.registry.rules.contains_key(&body.name) {
            return Err(Error::conflict(format!("there is a rule `{}` already", body.name)));
        }
        save(change, &body.name, &body.definition, body.submit)
    };
    call.app.change(&call.me, add).await?;
    details(&call, &body.name).await
}

pub(super) async fn edit(call: Call, RulePath { rule }: RulePath, body: EditRule) -> Result<RuleDetails> {
    let edit = |change: &mut Change| {
        change.require_fresh((RULE, &rule), body.revision)?;
        save(change, &rule, &body.definition, body.submit)
    };
    call.app.change(&call.me, edit).await?;
    details(&call, &rule).await
}

fn save(change: &mut Change, name: &str, definition: &RuleDefinition, submit: bool) -> Result<()> {
    change.edit_rule(name, definition.clone())?;
    if submit { change.submit(&[(RULE, name)]) } else { Ok(()) }
}

pub(super) async fn discard(call: Call, query: DiscardRuleDraft, _: Nothing) -> Result<Done> {
    let subject = (RULE, query.rule.as_str());
    call.app
        .change(&call.me, |it| it.require_fresh(subject, query.revision).and_then(|()| it.discard(subject)))
        .await?;
    Ok(Done)
}

pub(super) async fn submit(call: Call, RulePath { rule }: RulePath, body: Revision) -> Result<RuleDetails> {
    let subject = (RULE, rule.as_str());
    call.app
        .change(&call.me, |it| it.require_fresh(subject, body.revision).and_then(|()| it.submit(&[subject])))
        .await?;
    details(&call, &rule).await
}

pub(super) async fn retire(call: Call, RulePath { rule }: RulePath, body: Revision) -> Result<RuleDetails> {
    call.app
        .change(&call.me, |it| it.require_fresh((RULE, &rule), body.revision).and_then(|()| it.retire(&rule)))
        .await?;
    details(&call, &rule).await
}

pub(super) fn require_sight(person: &Person, version: &Version<RuleDefinition>) -> Result<()> {
    if person.may_see(version) { Ok(()) } else { Err(Error::forbidden("this version reads a table that you may not")) }
}

async fn details(call: &Call, name: &str) -> Result<RuleDetails> {
    let (registry, me) = (call.app.registry().await?, &call.me);
    let rule = registry.rule(name)?;
    let seen = |version: Option<&Version<_>>| {
        version.filter(|it| me.may_see(it)).map(|it| describe(&registry, me, it, rule.before(it.info.version)))
    };
    let mut versions = rule.infos();
    for (info, _) in versions.iter_mut().zip(rule.0.iter().rev()).filter(|(_, version)| !me.may_see(version)) {
        info.comment = None;
    }
    let summary = summarise(name, rule, &count_uses(&registry, me), me);
    Ok(RuleDetails {
        summary: summary.ok_or_else(|| Error::internal("a rule has no version"))?,
        draft_revision: rule.revision(),
        versions,
        approved: seen(rule.approved()),
        draft: seen(rule.open()),
    })
}

/// Each rule's checks, and their tables.
fn count_uses<'a>(registry: &'a Snapshot, person: &'a Person) -> HashMap<&'a str, (u64, u64)> {
    let mut uses = HashMap::<&str, (u64, u64, &str)>::new();
    for table in registry.tables_of(person) {
        for check in table.in_force.checks.iter().filter(|check| check.version.is_some()) {
            let (checks, tables, last) = uses.entry(&check.rule).or_default();
            *checks += 1;
            *tables += u64::from(std::mem::replace(last, &table.name) != table.name);
        }
    }
    uses.into_iter().map(|(rule, (checks, tables, _))| (rule, (checks, tables))).collect()
}

fn summarise(
    name: &str,
    rule: &Versions<RuleDefinition>,
    uses: &HashMap<&str, (u64, u64)>,
    person: &Person,
) -> Option<RuleSummary> {
    let newest = rule.newest()?;
    let shown = rule.approved().unwrap_or(newest);
    let (definition, readable) = (&shown.definition, person.may_see(shown));
    let (checks, tables) = uses.get(name).copied().unwrap_or_default();
    Some(RuleSummary {
        name: name.to_owned(),
        description: definition.description.clone().filter(|_| readable),
        owner: definition.owner.clone(),
        severity: definition.severity,
        body: match (&definition.builtin, &definition.condition) {
            (Some(_), _) => RuleBodyKind::Builtin,
            (_, Some(_)) => RuleBodyKind::Builder,
            _ => RuleBodyKind::Sql,
        },
        level: shown.traits.level,
        tags: definition.tags.values().cloned().collect(),
        tests: definition.tests.len() as u64,
        version: newest.info.version,
        status: newest.info.status,
        approved_version: rule.approved().map(|version| version.info.version),
        updated_at: newest.info.updated_at,
        checks,
        tables,
        readable,
    })
}

fn describe(
    registry: &Snapshot,
    person: &Person,
    version: &Version<RuleDefinition>,
    earlier: Option<&Version<RuleDefinition>>,
) -> RuleVersion {
    // An old version may name a table that is gone.
    let rule: Option<Rule> =
        block_in_place(|| registry.parse_rule(person, super::DRAFT, &version.definition)).ok().map(|it| it.rule);
    RuleVersion {
        info: version.info.clone(),
        definition: RuleDefinition::clone(&version.definition),
        column_slots: rule.iter().flat_map(Rule::column_slots).cloned().collect(),
        sql: rule.and_then(|rule| if let RuleBody::Sql(sql) = rule.body { Some(sql.text().to_owned()) } else { None }),
        reads: version.traits.reads.clone(),
        diff: version.diff(earlier.filter(|earlier| person.may_see(earlier))),
    }
}
