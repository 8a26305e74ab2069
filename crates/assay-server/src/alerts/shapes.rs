//! What the alerts' routes take and give, and what a webhook is sent.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::results::{FailingCheck, Health};

/// Where alerts go, and which.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WebhookSettings {
    #[schemars(length(min = 1, max = 100))]
    pub name: String,
    #[serde(default)]
    pub format: WebhookFormat,
    /// An http or https URL with no password or query, or `${NAME}` for a variable of the server's environment that
    /// holds one. Slack's URLs are secrets, so they must be given that way.
    pub url: String,
    /// `${NAME}`, for the variable that holds the key that signs each alert. The format `json` needs one.
    pub secret: Option<String>,
    #[serde(default)]
    pub when: AlertLevel,
    /// Tables' names, or starts of them followed by `*`. None means every table.
    #[serde(default)]
    pub tables: Vec<String>,
    /// While it is paused, no alerts are made for it.
    #[serde(default)]
    pub paused: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WebhookFormat {
    /// Assay's own, signed.
    #[default]
    Json,
    /// A message for one of Slack's incoming webhooks.
    Slack,
}

/// What counts as bad.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AlertLevel {
    /// Any failing check, a blocked gate or an error.
    #[default]
    Failing,
    /// A blocked gate or an error.
    Blocked,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Webhook {
    pub id: i64,
    pub revision: i64,
    pub settings: WebhookSettings,
    /// What keeps this server from sending, such as a variable that is not set.
    pub problem: Option<String>,
    pub last_delivery: Option<AlertDelivery>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct EditWebhook {
    /// The revision that was edited.
    pub revision: i64,
    pub settings: WebhookSettings,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct WebhookPath {
    pub webhook: i64,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct DeliveriesQuery {
    pub webhook: i64,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

/// One alert on its way to one webhook.
#[derive(Serialize, JsonSchema)]
pub(crate) struct AlertDelivery {
    pub alert: Alert,
    pub state: AlertDeliveryState,
    pub attempts: u64,
    pub next_attempt_at: Option<DateTime<Utc>>,
    /// Why the last attempt failed.
    pub error: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AlertDeliveryState {
    Pending,
    Delivered,
    /// Every attempt failed.
    Abandoned,
}

/// What came of sending a test alert.
#[derive(Serialize, JsonSchema)]
pub(crate) struct WebhookTest {
    pub delivered: bool,
    pub error: Option<String>,
}

/// The body of a `json` webhook. It holds no value of any row.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Alert {
    /// The same in every attempt.
    pub id: String,
    pub event: AlertEvent,
    pub at: DateTime<Utc>,
    pub table: String,
    /// The table's owner.
    pub owner: Option<String>,
    pub health: Health,
    pub previous_health: Health,
    /// Why the table is blocked or in error.
    pub reasons: Vec<String>,
    /// Null if no run was recorded.
    pub run_id: Option<String>,
    pub score: Option<f64>,
    /// Up to 20 checks, the gravest first: those that fail, or on recovery those that did and no longer do.
    pub checks: Vec<FailingCheck>,
    /// How many more there are.
    pub more_checks: u64,
    /// The run in the studio, or else the table.
    pub link: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AlertEvent {
    /// The table turned bad, got worse, or fails a check that it didn't.
    Bad,
    Recovered,
    /// An admin is trying the webhook.
    Test,
}
