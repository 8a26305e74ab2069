//! A webhook's address and key, from the server's environment. No message here quotes either.

use std::time::Duration;

use chrono::Utc;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::header::CONTENT_TYPE;
use reqwest::redirect::Policy;
use sha2::Sha256;
use url::Url;

use super::message;
use super::shapes::{Alert, WebhookFormat, WebhookSettings};
use crate::environment::{expand, variable};
use crate::people::Patterns;

const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Target {
    url: Url,
    key: Option<String>,
}

fn web_address(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "`url` is not an http or https URL".to_owned())
}

impl WebhookSettings {
    pub(super) fn validate(&self) -> Result<(), String> {
        if !(1..=100).contains(&self.name.trim().chars().count()) || self.tables.len() > 1000 {
            return Err("a webhook has a name of 1 to 100 characters, and up to 1,000 patterns".into());
        }
        self.tables.iter().try_for_each(|pattern| Patterns::validate(pattern)).map_err(|error| error.to_string())?;
        if variable(&self.url).is_none() {
            let url = web_address(&self.url)?;
            if self.format == WebhookFormat::Slack
                || !url.username().is_empty()
                || url.password().or(url.query()).is_some()
            {
                return Err(
                    "this URL is a secret: put it in a variable of the server's environment, and write `${NAME}`"
                        .into(),
                );
            }
        }
        match (self.format, self.secret.as_deref().map(variable)) {
            (_, Some(Some(_))) | (WebhookFormat::Slack, None) => Ok(()),
            _ => {
                Err("`secret` must be `${NAME}`, for the variable of the server's environment that holds the key"
                    .into())
            }
        }
    }
}

impl Target {
    pub(super) fn of(settings: &WebhookSettings) -> Result<Self, String> {
        Ok(Self {
            url: web_address(&expand(&settings.url)?)?,
            key: settings.secret.as_deref().map(expand).transpose()?,
        })
    }

    pub(super) async fn send(settings: &WebhookSettings, alert: &Alert) -> Result<(), String> {
        let Self { url, key } = Self::of(settings)?;
        let body = match settings.format {
            WebhookFormat::Json => serde_json::json!(alert).to_string(),
            WebhookFormat::Slack => message::for_slack(alert).to_string(),
        };
        let client = reqwest::Client::builder().timeout(PATIENCE).redirect(Policy::none()).build().map_err(explain)?;
        let timestamp = Utc::now().timestamp().to_string();
        let mut request = client.post(url).header(CONTENT_TYPE, "application/json").header("Assay-Alert", &alert.id);
        if let Some(key) = key {
            let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).map_err(|error| error.to_string())?;
            let signature = mac.chain_update(format!("{timestamp}.{body}")).finalize().into_bytes();
            let signature = hex::encode(signature);
            request =
                request.header("Assay-Timestamp", timestamp).header("Assay-Signature", format!("sha256={signature}"));
        }
        match request.body(body).send().await.map_err(explain)?.status() {
            status if status.is_success() => Ok(()),
            status => Err(format!("it answered {status}")),
        }
    }
}

fn explain(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return format!("it did not answer within {} seconds", PATIENCE.as_secs());
    }
    format!("it could not be reached: {}", assay_model::root_cause(&error.without_url()))
}
