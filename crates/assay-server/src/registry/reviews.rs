//! The queue of versions that wait for review, and deciding on them.

use std::cmp::Reverse;

use assay_model::Status;

use super::lifecycle::Subject;
use super::shapes::{
    CheckChange, Review, ReviewDecision, ReviewPath, ReviewSummary, ReviewsQuery, VersionDiff, VersionInfo,
};
use super::{Change, Snapshot, SubjectKind, VersionStatus, rules};
use crate::App;
use crate::authoring;
use crate::http::{Call, Error, Nothing, Page, Paging, Result};
use crate::people::Person;

const MOST_CHANGES: usize = 1000;

pub(super) async fn list(call: Call, query: ReviewsQuery, _: Nothing) -> Result<Page<ReviewSummary>> {
    let (paging, registry) = (Paging::new(query.limit, query.offset)?, call.app.registry().await?);
    let rules = registry.rules.iter().flat_map(|(name, rule)| {
        rule.0.iter().filter(|version| call.me.may_see(version)).map(move |it| (SubjectKind::Rule, name, &it.info))
    });
    let tables = registry.tables_of(&call.me);
    let tables = tables.flat_map(|table| table.versions.0.iter().map(|it| (SubjectKind::Table, &table.name, &it.info)));
    let status = query.status.unwrap_or(VersionStatus::Submitted);
    let found =
        rules.chain(tables).filter(|(kind, _, info)| info.status == status && query.kind.is_none_or(|it| it == *kind));
    let mut found: Vec<_> = found.collect();
    found.sort_by_key(|(.., info)| Reverse(info.updated_at));
    Ok(paging.of(found).map(|(kind, name, info)| ReviewSummary { kind, name: name.clone(), info: info.clone() }))
}

pub(super) async fn show(call: Call, path: ReviewPath, _: Nothing) -> Result<Review> {
    let review = |change: &mut Change| {
        let (info, diff) = find(&change.registry, &call.me, &path)?;
        let mut blockers = Vec::new();
        if info.is_open() {
            blockers.extend(change.require_reviewer(&info, true).err());
            blockers.extend(change.put_in_force(&[path.subject()], true).err());
        }
        let (mut changes, hidden): (Vec<_>, Vec<_>) =
            change.check_changes().partition(|it| call.me.may_read(&it.table));
        let more_changes = (hidden.len() + changes.split_off(MOST_CHANGES.min(changes.len())).len()) as u64;
        let uses = change.before.tables.values().flat_map(|table| table.in_force.using(&path.name));
        let pinned =
            uses.filter(|check| path.kind == SubjectKind::Rule && check.pinned && check.version != Some(path.version));
        let (pinned_checks, blockers) = (pinned.count() as u64, blockers.iter().map(Error::to_string).collect());
        Ok(Review {
            kind: path.kind,
            name: path.name.clone(),
            info,
            diff,
            changes,
            more_changes,
            pinned_checks,
            blockers,
        })
    };
    Ok(call.app.rehearse(&call.me, review).await?.1)
}

pub(super) async fn approve(call: Call, path: ReviewPath, body: ReviewDecision) -> Result<ReviewSummary> {
    let approve = |change: &mut Change| {
        let comment = require_decidable(change, &path, &body, true)?;
        change.put_in_force(&[path.subject()], true)?;
        change.newest_mut(path.subject()).into_iter().for_each(|info| info.comment = comment.clone());
        summarise(change, &path)
    };
    // The revision ties what was tested to what is approved.
    if path.kind == SubjectKind::Rule {
        let (rehearsed, _) = call.app.rehearse(&call.me, approve).await?;
        require_passing_tests(&call.app, &call.me, &rehearsed.registry, &path.name, path.version).await?;
    }
    call.app.change(&call.me, approve).await
}

pub(super) async fn send_back(call: Call, path: ReviewPath, body: ReviewDecision) -> Result<ReviewSummary> {
    let send_back = |change: &mut Change| {
        let comment = require_decidable(change, &path, &body, false)?;
        let comment = comment.ok_or_else(|| Error::invalid("say in `comment` what should change"))?;
        change.decide(path.subject(), VersionStatus::SentBack, Some(comment))?;
        summarise(change, &path)
    };
    call.app.change(&call.me, send_back).await
}

pub(super) async fn require_passing_tests(
    app: &App,
    me: &Person,
    registry: &Snapshot,
    rule: &str,
    version: u32,
) -> Result<()> {
    let Some(version) = registry.rule(rule)?.get(version) else { return Ok(()) };
    let results = authoring::run_tests(app, me, registry, rule, &version.definition).await?;
    let Some(failed) = results.into_iter().find(|test| test.status != Status::Pass) else { return Ok(()) };
    let outcome = failed.error.map_or("fails".to_owned(), |error| format!("can't run ({error})"));
    Err(Error::conflict(format!("rule `{rule}` can't be approved: its test `{}` {outcome}", failed.name)))
}

/// Gives the comment, unless it is blank.
fn require_decidable(
    change: &Change,
    path: &ReviewPath,
    body: &ReviewDecision,
    is_approval: bool,
) -> Result<Option<String>> {
    let (info, _) = find(&change.registry, &change.me, path)?;
    Error::unless_fresh("this version", body.revision, info.revision)?;
    change.require_reviewer(&info, is_approval)?;
    match body.comment.as_deref().map(str::trim).filter(|comment| !comment.is_empty()) {
        Some(comment) if comment.chars().count() > 4000 => Err(Error::invalid("a comment has up to 4,000 characters")),
        comment => Ok(comment.map(str::to_owned)),
    }
}

fn summarise(change: &Change, path: &ReviewPath) -> Result<ReviewSummary> {
    Ok(ReviewSummary { kind: path.kind, name: path.name.clone(), info: find(&change.registry, &change.me, path)?.0 })
}

pub(super) fn find(registry: &Snapshot, person: &Person, path: &ReviewPath) -> Result<(VersionInfo, VersionDiff)> {
    let missing = || Error::not_found(format!("`{}` has no version {}", path.name, path.version));
    if path.kind == SubjectKind::Table {
        let versions = &registry.table(person, &path.name)?.versions;
        let version = versions.get(path.version).ok_or_else(missing)?;
        return Ok((version.info.clone(), version.diff(versions.before(path.version))));
    }
    let versions = registry.rule(&path.name)?;
    let version = versions.get(path.version).ok_or_else(missing)?;
    rules::require_sight(person, version)?;
    Ok((version.info.clone(), version.diff(versions.before(path.version).filter(|earlier| person.may_see(earlier)))))
}

impl ReviewPath {
    pub(super) fn subject(&self) -> Subject<'_> {
        (self.kind, &self.name)
    }
}

impl Change {
    /// The checks that it adds, changes and removes, by table.
    pub(super) fn check_changes(&self) -> impl Iterator<Item = CheckChange> {
        let tables = self.touched.iter().filter(|(kind, _)| *kind == SubjectKind::Table);
        let pairs = tables.filter_map(|(_, name)| self.before.tables.get(name).zip(self.registry.tables.get(name)));
        pairs.flat_map(|(before, after)| after.in_force.changes_since(&before.in_force, &after.name))
    }
}
