//! Checks for a table: guessed from its shape, then measured by the engine.

use std::collections::HashSet;

use assay_insight::ReadError;
use assay_insight::suggest::{Candidate, Suggestions, Survey, candidates, fitting, likeliest_references};
use assay_model::definition::RuleDefinition;
use assay_model::{Binding, Body, Builtin, Check, Rule, Status};
use indexmap::IndexMap;

use super::{table_of, trial};
use crate::history::Address;
use crate::{Error, Options, Project};

/// Proposes checks that a table lacks. The project's rules and those of `registry` are among them where they fit.
pub fn suggest(
    project: &Project,
    table: &str,
    registry: &IndexMap<String, RuleDefinition>,
    options: &Options,
) -> Result<Suggestions, Error> {
    let (model, now, stop) = (project.model(), options.time(), || options.control.is_cancelled());
    let survey = Survey::of(table_of(project, table)?, now, &stop)?;
    let (others, note) = likeliest_references(table, &survey.columns(), model.tables.keys().map(String::as_str));
    let (mut references, mut notes) = (Vec::new(), Vec::from_iter(note));
    for name in others {
        match Survey::of_keys(&model.tables[name], now, &stop) {
            Ok(reference) => references.push(reference),
            Err(ReadError::Stopped) => return Err(Error::Cancelled),
            Err(cause) => notes.push(format!("no links to {name} were looked for: {cause}")),
        }
    }
    let borrowed = registry.iter().filter(|(name, _)| model.rules.values().all(|own| own.name != **name));
    let borrowed: Vec<_> = borrowed.filter_map(|(name, rule)| trial::rule(model, table, name, rule)).collect();
    let rules = Vec::from_iter(model.rules.values().chain(&borrowed));
    let found = measured(model, table, &survey, &Vec::from_iter(&references), &rules, options)?;
    Ok(Suggestions { notes, ..found })
}

/// The newest approved version of each rule in the store that `options` names, or the one beside the project.
pub fn registry_rules(project: &Project, options: &Options) -> Result<IndexMap<String, RuleDefinition>, Error> {
    let address = Address::new(&project.model().root, options.store.as_deref())?;
    if !address.may_exist() {
        return Ok(IndexMap::new());
    }
    let connection = address.connect()?;
    Ok(connection.call(connection.store.approved_rules())?.into_iter().collect())
}

pub(super) fn measured(
    project: &assay_model::Project,
    table: &str,
    survey: &Survey,
    references: &[&Survey],
    rules: &[&Rule],
    options: &Options,
) -> Result<Suggestions, Error> {
    // A project's rule takes the place of the built-in of its name.
    let builtins = candidates(survey, references).into_iter().filter(|it| !project.rules.contains_key(&it.check.rule));
    let builtins = builtins.filter_map(|it| Some((trial::check(project, table, &it.check, None).ok()?, it)));
    let custom = rules.iter().filter_map(|rule| {
        let candidate = fitting(survey, rule)?;
        let column = |(slot, column): (&String, &serde_json::Value)| {
            Some((slot.clone(), Binding::Column(column.as_str()?.into())))
        };
        let bindings = candidate.check.with.iter().filter_map(column).collect();
        let check = rule.check(&bindings, &project.table_names(&project.tables[table])).ok()?;
        // A rule that looks rows up in this table is meant for others.
        check.references.iter().all(|reference| reference != table).then_some((check, candidate))
    });
    let existing: HashSet<_> = project.tables[table].checks.iter().map(purpose).collect();
    let (known, new): (Vec<(Check, Candidate)>, Vec<_>) =
        builtins.chain(custom).partition(|(check, _)| existing.contains(&purpose(check)));

    let numbered = new.iter().enumerate().map(|(place, (check, _))| Check { name: place.to_string(), ..check.clone() });
    let trial = trial::with_only(project, table, numbered.collect());
    let judged = assay_engine::judge(&trial, &options.for_engine()).map_err(|_| Error::Cancelled)?;
    let report = judged.into_iter().next().map(|judged| judged.report);
    if let Some(cause) = report.as_ref().and_then(|report| report.error.clone()) {
        return Err(Error::Io(cause));
    }

    let mut answered: HashSet<_> = known.into_iter().filter_map(|(_, candidate)| candidate.question).collect();
    let results = new.into_iter().zip(report.iter().flat_map(|report| &report.checks));
    let confirmed =
        results.filter(|(_, found)| found.status != Status::Error).filter_map(|((check, candidate), found)| {
            let question = candidate.question.clone();
            candidate.confirmed(check.name, found).filter(|_| question.is_none_or(|question| answered.insert(question)))
        });
    let mut checks: Vec<_> = confirmed.collect();
    checks.sort_by_key(|suggestion| suggestion.kind);
    Ok(Suggestions { table: table.to_owned(), checks, sensitive: survey.sensitive(), notes: Vec::new() })
}

/// What a check asks of which columns, whatever its bounds and its name.
fn purpose(check: &Check) -> (Result<std::mem::Discriminant<Builtin>, String>, Vec<String>) {
    let mut columns: Vec<_> = check.columns().into_iter().map(|name| name.trim().to_lowercase()).collect();
    columns.sort();
    match &check.body {
        Body::Builtin(builtin) => (Ok(std::mem::discriminant(builtin)), columns),
        _ => (Err(check.rule.clone()), Vec::new()),
    }
}
