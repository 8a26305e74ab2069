//! Taking rules and tables from a project's files.

use std::fmt::Display;

use assay_model::definition::{CheckDefaults, RuleDefinition, TableDefinition, WrittenProject, split_version};

use super::lifecycle::Subject;
use super::shapes::{Policy, TagSettings};
use super::{Change, Push, PushTarget, Pushed, PushedVersion, SubjectKind, VersionStatus, reviews};
use crate::App;
use crate::http::{Call, Error, Nothing, Result};
use crate::people::{Person, Role};

pub(super) async fn push(call: Call, _: Nothing, push: Push) -> Result<Pushed> {
    apply(&call.app, &call.me, &push, |change| {
        if push.to == PushTarget::Approved {
            change.me.require(Role::Approver)?;
            if !change.registry.policy.self_approval {
                return Err(Error::forbidden(
                    "approving what one pushes takes self-approval, which an admin can turn on in the settings",
                ));
            }
        }
        change.take(&push)
    })
    .await
}

/// Fills an empty registry. Whoever starts the server answers for the project, so it needs no review.
pub(crate) async fn import(app: &App, project: WrittenProject, by: &str, self_approval: bool) -> Result<()> {
    let push = Push { project, to: PushTarget::Approved, grant_service: true, force: false, dry_run: false };
    let import = |change: &mut Change| {
        if change.before.revision > 0 {
            return Ok(Pushed::default());
        }
        change.set_policy(Policy { revision: 0, defaults: push.project.defaults.clone(), self_approval })?;
        change.take(&push)
    };
    apply(app, &Person::operator(by), &push, import).await.map(drop)
}

async fn apply(app: &App, me: &Person, push: &Push, work: impl Fn(&mut Change) -> Result<Pushed>) -> Result<Pushed> {
    let (rehearsed, pushed) = app.rehearse(me, &work).await?;
    for version in
        pushed.versions.iter().filter(|it| it.kind == SubjectKind::Rule && it.status == VersionStatus::Approved)
    {
        reviews::require_passing_tests(app, me, &rehearsed.registry, &version.name, version.version).await?;
    }
    // Mostly nothing has changed meanwhile, and a large project takes a while to work out.
    if push.dry_run || rehearsed.save(app).await? { Ok(pushed) } else { app.change(me, work).await }
}

impl Change {
    fn take(&mut self, push: &Push) -> Result<Pushed> {
        let (project, mut pushed, mut subjects) = (&push.project, Pushed::default(), Vec::new());
        self.take_tags(project, &mut pushed)?;
        pushed.warnings = self.inherited_defaults(&project.defaults);
        for (name, table) in &project.tables {
            if self.registry.table(&self.me, name).ok().is_none_or(|known| known.connection != table.connection) {
                self.connect(name, table.connection.clone())
                    .map_err(|error| error.about(format_args!("the source of `{name}`")))?;
                pushed.connections.push(name.clone());
            }
            if push.grant_service {
                self.grant_service(name)?;
            }
            let definition = self.with_defaults(&table.definition, &project.defaults);
            let known = &self.registry.tables[name];
            let is_same = |known: &TableDefinition| *known == definition || self.registry.exported(known) == definition;
            if is_same(known.definition()) {
                pushed.unchanged += 1;
                continue;
            }
            if !known.versions.open().is_some_and(|open| is_same(&open.definition)) {
                self.require_own_draft((SubjectKind::Table, name), push.force)?;
                self.put_table_draft(name, definition)?;
            }
            subjects.push((SubjectKind::Table, name.as_str()));
        }
        self.take_rules(push, &mut subjects, &mut pushed)?;
        self.advance(&subjects, push.to)?;
        for (kind, name) in subjects {
            let info = self.registry.newest((kind, name));
            pushed.versions.extend(info.map(|it| PushedVersion {
                kind,
                name: name.into(),
                version: it.version,
                status: it.status,
            }));
        }
        for (name, table) in &project.tables {
            // A file that says nothing of a schedule must not stop one that was set in the studio.
            if self.registry.tables[name].schedule != table.schedule && (table.schedule.is_some() || push.force) {
                self.schedule(name, table.schedule.clone())
                    .map_err(|error| error.about(format_args!("the schedule of `{name}`")))?;
                pushed.connections.extend((!pushed.connections.contains(name)).then(|| name.clone()));
            }
        }
        Ok(pushed)
    }

    fn take_tags(&mut self, project: &WrittenProject, pushed: &mut Pushed) -> Result<()> {
        let columns = project.tables.values().flat_map(|table| table.definition.columns.values());
        for tag in
            columns.flat_map(|column| &column.tags).chain(project.rules.values().flat_map(|rule| rule.tags.values()))
        {
            if !self.registry.tags.contains_key(tag) {
                self.set_tag(tag, TagSettings::default())
                    .map_err(|error| error.about(format_args!("the new tag `{tag}`")))?;
                pushed.tags.push(tag.clone());
            }
        }
        Ok(())
    }

    /// The organisation's defaults that fill gaps in a project's, and are not those that a project file would get.
    fn inherited_defaults(&self, project: &CheckDefaults) -> Vec<String> {
        fn differing<T: PartialEq + Display>(key: &str, own: Option<T>, ours: Option<T>, usual: T) -> Option<String> {
            let ours = ours.filter(|ours| own.is_none() && *ours != usual)?;
            Some(format!(
                "the project's `defaults` have no `{key}`, so here it is the organisation's {ours}, and not {usual}"
            ))
        }
        let (own, ours) = (project.clone(), self.registry.policy.defaults.clone());
        let warnings = [
            differing("threshold", own.threshold, ours.threshold, 100.into()),
            differing("gate", own.gate, ours.gate, Default::default()),
            differing("severity", own.severity, ours.severity, Default::default()),
        ];
        warnings.into_iter().flatten().collect()
    }

    /// The registry has no project, so a project's defaults go with each of its tables where they make a difference.
    fn with_defaults(&self, definition: &TableDefinition, project: &CheckDefaults) -> TableDefinition {
        let (ours, mut definition) = (&self.registry.policy.defaults, definition.clone());
        if definition != TableDefinition::default() {
            let own = &mut definition.defaults;
            let threshold = ours.threshold.clone().unwrap_or_else(|| 100.into());
            own.threshold = own.threshold.take().or(project.threshold.clone().filter(|it| *it != threshold));
            own.gate = own.gate.or(project.gate.filter(|it| *it != ours.gate.unwrap_or_default()));
            own.severity = own.severity.or(project.severity.filter(|it| *it != ours.severity.unwrap_or_default()));
        }
        definition
    }

    fn take_rules<'a>(&mut self, push: &'a Push, subjects: &mut Vec<Subject<'a>>, pushed: &mut Pushed) -> Result<()> {
        let mut rules = Vec::new();
        for (key, definition) in &push.project.rules {
            let (name, pin) =
                split_version(key).ok_or_else(|| Error::invalid(format!("`{key}` has no version after its `@`")))?;
            rules.push((pin.unwrap_or(u32::MAX), name, pin, definition));
        }
        rules.sort_by_key(|(order, ..)| *order);
        for (_, name, pin, definition) in rules {
            let known = self.registry.rules.get(name);
            let approved = known.and_then(|rule| pin.map_or(rule.approved(), |number| rule.get(number)));
            if approved.is_some_and(|it| it.info.status == VersionStatus::Approved && *it.definition == *definition) {
                pushed.unchanged += 1;
                continue;
            }
            let is_drafted = known.and_then(|rule| rule.open()).is_some_and(|open| *open.definition == *definition);
            self.me.require_grants(
                known.and_then(|rule| rule.newest()).iter().flat_map(|version| &version.traits.reads),
            )?;
            let about = |error: Error| error.about(format_args!("rule `{name}`"));
            if let Some(version) = pin {
                self.take_pinned(name, version, definition, push.to).map_err(about)?;
                pushed.versions.push(PushedVersion {
                    kind: SubjectKind::Rule,
                    name: name.into(),
                    version,
                    status: VersionStatus::Approved,
                });
                continue;
            }
            if !is_drafted {
                self.require_own_draft((SubjectKind::Rule, name), push.force)?;
                self.edit_rule(name, definition.clone()).map_err(about)?;
            }
            subjects.push((SubjectKind::Rule, name));
        }
        Ok(())
    }

    /// A copy of a version that this registry lacks, as when a project moves to another server. It keeps its number.
    fn take_pinned(&mut self, name: &str, version: u32, definition: &RuleDefinition, to: PushTarget) -> Result<()> {
        let subject = (SubjectKind::Rule, name);
        if self.registry.newest(subject).is_some_and(|newest| newest.version >= version || newest.is_open()) {
            return Err(Error::conflict(format!(
                "version {version} is not the registry's, and approved versions never change"
            )));
        }
        if to != PushTarget::Approved {
            return Err(Error::conflict(format!(
                "the registry has no version {version}; only a push that approves can add it"
            )));
        }
        self.edit_rule(name, definition.clone())?;
        self.newest_mut(subject).into_iter().for_each(|info| info.version = version);
        self.put_in_force(&[subject], true)
    }

    fn require_own_draft(&self, subject: Subject, force: bool) -> Result<()> {
        let open = self.registry.newest(subject).filter(|info| info.is_open() && !force);
        match open.and_then(|info| info.authors.iter().find(|author| **author != self.me.name)) {
            Some(author) => {
                Err(Error::conflict(format!("{author} has a draft of `{}`; forcing the push replaces it", subject.1)))
            }
            None => Ok(()),
        }
    }

    /// The versions are judged together, as a table may use a rule that comes with it.
    fn advance(&mut self, subjects: &[Subject], to: PushTarget) -> Result<()> {
        let is_waiting =
            |subject: &Subject| self.registry.newest(*subject).is_some_and(|it| it.status == VersionStatus::Submitted);
        match to {
            PushTarget::Draft => self.clone().put_in_force(subjects, false),
            PushTarget::Submitted if subjects.iter().all(is_waiting) => Ok(()),
            PushTarget::Submitted => self.submit(subjects),
            PushTarget::Approved => self.put_in_force(subjects, true),
        }
    }
}
