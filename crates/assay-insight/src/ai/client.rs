//! One request to an OpenAI-compatible endpoint.

use std::time::Duration;

use reqwest::header::RETRY_AFTER;
use reqwest::{Client, StatusCode, redirect};
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

const LARGEST_ANSWER: usize = 1 << 20;
const QUOTED_CHARACTERS: usize = 300;

/// Why the model gave no rule.
#[derive(Debug, thiserror::Error)]
pub enum AiError {
    /// The settings or the request make no sense.
    #[error("{0}")]
    Invalid(String),
    /// The endpoint answered 429.
    #[error("the model's endpoint is limiting requests (429); try again {0}")]
    Limited(String),
    /// The endpoint gave no answer that could be used.
    #[error("{0}")]
    Failed(String),
    /// The model ran out of room.
    #[error("the model's answer was cut off; give it a larger context or a higher limit on tokens")]
    CutOff,
    /// No answer held a rule that runs.
    #[error("the model gave no rule that runs in {}; the last mistake: {mistake}", assay_model::counted(*answers as u64, "answer"))]
    NoRule {
        /// How often it answered.
        answers: usize,
        /// What was wrong the last time.
        mistake: String,
    },
}

#[derive(Serialize)]
pub(super) struct Message {
    role: &'static str,
    pub content: String,
}

impl Message {
    pub fn system(content: String) -> Self {
        Self { role: "system", content }
    }

    pub fn user(content: String) -> Self {
        Self { role: "user", content }
    }

    pub fn assistant(content: String) -> Self {
        Self { role: "assistant", content }
    }
}

/// A model at an endpoint.
pub struct Model {
    client: Client,
    url: Url,
    name: String,
    key: Option<String>,
    timeout: Duration,
}

impl Model {
    /// `url` is what comes before `/chat/completions`.
    pub fn new(url: &str, name: &str, key: Option<String>, timeout_seconds: u32) -> Result<Self, AiError> {
        let invalid = |why: &str| AiError::Invalid(why.to_owned());
        let url = Self::endpoint(url)?;
        if name.trim().is_empty() {
            return Err(invalid("the model needs a name"));
        } else if !(1..=600).contains(&timeout_seconds) {
            return Err(invalid("the model's time-out should be from 1 to 600 seconds"));
        }
        let timeout = Duration::from_secs(timeout_seconds.into());
        // A redirect would send the schemas somewhere that nobody chose.
        let client = Client::builder().timeout(timeout).redirect(redirect::Policy::none()).build();
        let client = client.map_err(|error| AiError::Failed(format!("cannot make an HTTP client: {error}")))?;
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        Ok(Self { client, url, name: name.to_owned(), key, timeout })
    }

    /// Where requests go, if `url` is one that may be stored and shown.
    pub fn endpoint(url: &str) -> Result<Url, AiError> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url =
            url.ok_or(AiError::Invalid("the model's URL should look like http://localhost:8080/v1".into()))?;
        if !url.username().is_empty() || url.password().or(url.query()).is_some() {
            return Err(AiError::Invalid("the model's URL can't hold a password or a query; give it a key".into()));
        }
        url.set_path(&format!("{}/chat/completions", url.path().trim_end_matches('/')));
        Ok(url)
    }

    pub(super) async fn answer(&self, messages: &[Message]) -> Result<String, AiError> {
        // Nothing else is sent, as every further setting is refused by one endpoint or another.
        let body = json!({"model": self.name, "messages": messages, "stream": false});
        let request = self.key.iter().fold(self.client.post(self.url.clone()), |request, key| request.bearer_auth(key));
        let mut response = request.json(&body).send().await.map_err(|error| self.unreachable(error))?;
        let status = response.status();
        if status == StatusCode::TOO_MANY_REQUESTS {
            let seconds = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse::<u32>().ok());
            return Err(AiError::Limited(seconds.map_or("later".into(), |seconds| format!("in {seconds} s"))));
        }
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.unreachable(error))? {
            bytes.extend(chunk);
            if bytes.len() > LARGEST_ANSWER {
                return Err(AiError::Failed(format!("the model's answer is larger than {} MiB", LARGEST_ANSWER >> 20)));
            }
        }
        let answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let choice = &answer["choices"][0];
        Err(AiError::Failed(match choice["message"]["content"].as_str() {
            _ if !status.is_success() => {
                format!("the model's endpoint answered {status}{}", self.complaint(status, &answer))
            }
            _ if choice["finish_reason"] == "length" => return Err(AiError::CutOff),
            Some(text) => return Ok(text.to_owned()),
            None => "the endpoint's answer is no chat completion; is its URL right, with any /v1?".to_owned(),
        }))
    }

    fn complaint(&self, status: StatusCode, answer: &Value) -> String {
        let said =
            [&answer["error"]["message"], &answer["error"], &answer["detail"]].into_iter().find_map(Value::as_str);
        match said {
            // Such an answer may quote a part of the key.
            _ if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => "; is its key right?".to_owned(),
            Some(said) => {
                let said = self.key.iter().fold(said.to_owned(), |said, key| said.replace(key, "***"));
                format!(": {}", said.chars().take(QUOTED_CHARACTERS).collect::<String>())
            }
            None => String::new(),
        }
    }

    fn unreachable(&self, error: reqwest::Error) -> AiError {
        if error.is_timeout() {
            return AiError::Failed(format!("the model gave no answer within {} s", self.timeout.as_secs()));
        }
        let lead = if error.is_connect() { "cannot reach the model" } else { "the exchange with the model broke off" };
        AiError::Failed(format!("{lead}: {}", assay_model::root_cause(&error.without_url())))
    }
}
