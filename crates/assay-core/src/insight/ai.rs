//! A language model's rules, tried on a project's tables.

use std::future::ready;

use assay_insight::ai::{self, AiError, Brief, Draft, Model, Outcome, TRIAL_ROWS};
use assay_insight::profile::Profile;
use assay_insight::suggest::Suggestions;
use assay_model::Level;
use assay_model::definition::{CheckDefinition, RuleDefinition};
use indexmap::IndexSet;

use super::{table_of, trial};
use crate::{Error, Options, Project, Tried, project_of, try_check};

/// What a draft is called while it is tried.
const DRAFT: &str = "draft";

/// A model, and what it may be told.
pub struct Assistant {
    /// The model.
    pub model: Model,
    /// Whether it is told the ranges and commonest values of columns that are not sensitive.
    pub send_values: bool,
}

/// A rule to write, or to improve.
pub struct DraftRequest<'a> {
    /// The table that it is for.
    pub table: &'a str,
    /// What it should demand, or what to change in `earlier`.
    pub request: &'a str,
    /// Whether it judges rows or the table.
    pub level: Level,
    /// The other tables that the model is told of.
    pub references: &'a [String],
    /// The rule to improve.
    pub earlier: Option<&'a RuleDefinition>,
}

#[doc(hidden)]
impl From<AiError> for Error {
    fn from(error: AiError) -> Self {
        match error {
            AiError::Invalid(why) => Self::Usage(why),
            other => Self::Io(other.to_string()),
        }
    }
}

/// The profiles that a model's brief is made from: the table's, then its references'.
pub fn describe_for_model(
    project: &Project,
    table: &str,
    references: &[String],
    options: &Options,
) -> Result<Vec<Profile>, Error> {
    let names: IndexSet<_> = [table].into_iter().chain(references.iter().map(String::as_str)).collect();
    let tables = names.into_iter().map(|name| table_of(project, name)).collect::<Result<Vec<_>, _>>()?;
    tables
        .into_iter()
        .map(|table| Ok(ai::describe(table, options.time(), &|| options.control.is_cancelled())?))
        .collect()
}

impl Assistant {
    /// Has the model write a rule that runs on the table.
    pub fn draft(&self, project: &Project, wish: &DraftRequest, options: &Options) -> Result<Draft, Error> {
        ai::validate(wish.request, wish.references).map_err(Error::Usage)?;
        let brief = self.brief(project, wish.table, wish.references, options)?;
        let try_rule = |rule| ready(outcome(project, wish.table, &rule, options));
        wait(ai::draft(&self.model, &brief, wish.request, wish.level, wish.earlier, try_rule), options)
    }

    /// Adds the model's own ideas to a table's suggestions. If it has none that run, a note says why.
    pub fn add_to(&self, suggestions: &mut Suggestions, project: &Project, options: &Options) -> Result<(), Error> {
        let (table, references) = (suggestions.table.clone(), suggestions.linked_tables(ai::MOST_REFERENCES));
        let brief = self.brief(project, &table, &references, options)?;
        let existing = table_of(project, &table)?.checks.iter().map(|check| check.name.clone()).collect();
        let try_rule = |rule| ready(outcome(project, &table, &rule, options));
        wait(ai::suggest(&self.model, &brief, existing, suggestions, try_rule), options)
    }

    fn brief(&self, project: &Project, table: &str, references: &[String], options: &Options) -> Result<Brief, Error> {
        Ok(Brief { tables: describe_for_model(project, table, references, options)?, send_values: self.send_values })
    }
}

pub(super) fn outcome(
    project: &Project,
    table: &str,
    rule: &RuleDefinition,
    options: &Options,
) -> Result<Outcome, Error> {
    match try_rule(project, table, rule, options) {
        Ok(Tried { error_without_values: Some(mistake), .. }) => Ok(Err(mistake)),
        Ok(tried) => Ok(Ok(tried.result)),
        Err(Error::Invalid(mistakes)) => Ok(Err(ai::in_words(mistakes.as_slice()))),
        Err(other) => Err(other),
    }
}

pub(super) fn try_rule(
    project: &Project,
    table: &str,
    rule: &RuleDefinition,
    options: &Options,
) -> Result<Tried, Error> {
    let check = CheckDefinition { rule: DRAFT.into(), name: Some(DRAFT.into()), ..CheckDefinition::default() };
    let check = trial::check(project.model(), table, &check, Some(rule)).map_err(Error::Invalid)?;
    let project = project_of(trial::with_only(project.model(), table, vec![check]));
    try_check(&project, &options.clone().table(table).check(DRAFT).sample(TRIAL_ROWS), TRIAL_ROWS as usize)
}

pub(super) fn wait<T>(work: impl Future<Output = Result<T, Error>>, options: &Options) -> Result<T, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Error::Io(format!("cannot start a thread: {error}")))?;
    runtime
        .block_on(work)
        .and_then(|done| if options.control.is_cancelled() { Err(Error::Cancelled) } else { Ok(done) })
}
