//! The requests and answers of profiles, suggestions, AI drafts, drift and upkeep.
//!
//! `Profile`, `Suggestions`, `AiDraft`, `Drift` and `Chore` are in `assay-insight`.

use assay_model::Level;
use assay_model::definition::RuleDefinition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which of a table's recorded profiles to list.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct ProfileQuery {
    pub table: String,
    /// By default 1: the newest.
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

/// How to suggest checks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SuggestionRequest {
    /// Also ask the language model for rules.
    #[serde(default)]
    pub ai: bool,
}

/// Whether rules can be drafted by a language model.
#[derive(Serialize, JsonSchema)]
pub(crate) struct AiState {
    pub enabled: bool,
    /// The model's name, while it is enabled.
    pub model: Option<String>,
    /// Whether it is sent values of columns that are not sensitive.
    pub send_values: bool,
}

/// The OpenAI-compatible endpoint that drafts rules.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AiSettings {
    /// Send it back unchanged, so that a stale edit is refused.
    pub revision: i64,
    pub enabled: bool,
    /// What comes before `/chat/completions`, such as `http://localhost:8080/v1`.
    pub url: String,
    /// The model's name at that endpoint.
    pub model: String,
    /// `${NAME}`, for the variable of the server's environment that holds its key, if it needs one.
    pub key: Option<String>,
    /// Also send the ranges and commonest values of columns that are not sensitive.
    pub send_values: bool,
    /// How long to wait for each answer, from 1 to 600.
    pub timeout_seconds: u32,
}

/// A rule to write, or to improve.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AiRequest {
    /// The table that the rule is for, and is tried on.
    pub table: String,
    /// What the rule should demand, or what to change in `rule`, in plain words.
    pub request: String,
    /// By default, row.
    pub level: Option<Level>,
    /// Other tables that the rule may read.
    #[serde(default)]
    pub references: Vec<String>,
    /// The rule to improve. Its owner, settings and tests are kept.
    pub rule: Option<RuleDefinition>,
}

/// Which sudden changes to list.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct DriftQuery {
    /// By default, every table that you may read.
    pub table: Option<String>,
    /// Look at each table's newest runs, from 1 to 100 of them. By default 10.
    pub runs: Option<u32>,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

/// Which chores to list.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct UpkeepQuery {
    /// Only this table's checks, and no rules.
    pub table: Option<String>,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}
