//! The language model: its settings, and its drafts, which are tried as the person who asked.

use assay_core::insight::Assistant;
use assay_insight::ai::{self, AiError, Brief, Model, Outcome};
use assay_model::Level;
use assay_model::definition::RuleDefinition;

use super::DescribeTables;
use super::shapes::{AiRequest, AiSettings, AiState};
use crate::authoring::{TryRule, try_rule};
use crate::environment::{expand, variable};
use crate::http::{Call, Error, Nothing, Result};
use crate::registry::Draft;

const SETTING: &str = "ai";

impl Default for AiSettings {
    fn default() -> Self {
        let (enabled, url, model, key, send_values) = Default::default();
        Self { revision: 0, enabled, url, model, key, send_values, timeout_seconds: 120 }
    }
}

impl From<AiError> for Error {
    fn from(error: AiError) -> Self {
        match error {
            AiError::Invalid(why) => Self::invalid(why),
            AiError::Limited(_) => Self::busy(error.to_string()),
            _ => Self::unavailable(error.to_string()),
        }
    }
}

pub(super) async fn state(call: Call, _: Nothing, _: Nothing) -> Result<AiState> {
    let AiSettings { enabled, model, send_values, .. } = call.app.setting(SETTING).await?;
    Ok(AiState { enabled, model: enabled.then_some(model), send_values })
}

pub(super) async fn settings(call: Call, _: Nothing, _: Nothing) -> Result<AiSettings> {
    call.app.setting(SETTING).await
}

pub(super) async fn set(call: Call, _: Nothing, settings: AiSettings) -> Result<AiSettings> {
    // Settings are stored and audited, so they hold no secret.
    if settings.key.as_deref().is_some_and(|key| variable(key).is_none()) {
        return Err(Error::invalid(
            "`key` must be `${NAME}`, for the variable of the server's environment that holds it",
        ));
    }
    if settings.enabled || !settings.url.is_empty() {
        Model::endpoint(&settings.url)?;
    }
    if settings.enabled {
        model(&settings)?;
    }
    Ok(AiSettings { revision: call.save_setting(SETTING, &settings).await?, ..settings })
}

pub(super) async fn draft(call: Call, _: Nothing, body: AiRequest) -> Result<ai::Draft> {
    let AiRequest { table, request, level, references, rule } = body;
    ai::validate(&request, &references).map_err(Error::invalid)?;
    let assistant = assistant(&call).await?;
    let brief = brief(&call, &assistant, &table, references).await?;
    let (level, try_rule) = (level.unwrap_or(Level::Row), |rule| outcome(&call, &table, rule));
    ai::draft(&assistant.model, &brief, &request, level, rule.as_ref(), try_rule).await
}

fn model(settings: &AiSettings) -> Result<Model> {
    let key = settings.key.as_deref().map(expand).transpose().map_err(Error::invalid)?;
    Ok(Model::new(&settings.url, &settings.model, key, settings.timeout_seconds)?)
}

pub(super) async fn assistant(call: &Call) -> Result<Assistant> {
    let settings: AiSettings = call.app.setting(SETTING).await?;
    if !settings.enabled {
        return Err(Error::conflict("no language model is set up; an admin can do that in the settings"));
    }
    Ok(Assistant { model: model(&settings)?, send_values: settings.send_values })
}

pub(super) async fn brief(call: &Call, assistant: &Assistant, table: &str, references: Vec<String>) -> Result<Brief> {
    let registry = call.app.registry().await?;
    let mut project = registry.compose(&call.me, Draft::table(table).bare())?.written;
    for name in references.iter().filter(|name| *name != table) {
        project.tables.insert(name.clone(), registry.reference(&call.me, name)?);
    }
    let tables = call.app.workers.call(DescribeTables { project, table: table.to_owned(), references }).await?;
    Ok(Brief { tables, send_values: assistant.send_values })
}

pub(super) async fn outcome(call: &Call, table: &str, definition: RuleDefinition) -> Result<Outcome> {
    let trial = TryRule { definition, table: table.to_owned(), with: Default::default(), rows: Some(ai::TRIAL_ROWS) };
    match try_rule(call, trial).await {
        Ok(trial) => Ok(trial.error_without_values.map_or(Ok(trial.result), Err)),
        Err(error) if !error.diagnostics.is_empty() => Ok(Err(ai::in_words(&error.diagnostics))),
        Err(error) if error.is_forbidden() => Ok(Err(error.to_string())),
        Err(error) => Err(error),
    }
}
