//! S3, Google Cloud Storage and Azure.

mod find;
mod object;

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use assay_model::Service;
use object_store::aws::AmazonS3Builder;
use object_store::azure::MicrosoftAzureBuilder;
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::path::Path;
use object_store::{ObjectStore, RetryConfig};

pub(crate) use self::find::find;
pub(crate) use self::object::{Object, Windows};
use crate::IoError;
use crate::error::quoted;
use crate::secrets::Secrets;

/// A place in a bucket.
#[derive(Clone, Debug)]
pub(crate) struct Prefix {
    pub bucket: Arc<Bucket>,
    /// What follows the bucket's name, as it is written.
    pub key: String,
}

#[derive(Debug)]
pub(crate) struct Bucket {
    /// Such as `s3://lake`.
    pub url: String,
    pub store: Arc<dyn ObjectStore>,
    pub secrets: Secrets,
}

impl Prefix {
    /// `None` if `location` is not in an object store. The settings are the environment's, and over them `options`.
    pub fn of(location: &str, options: &[(String, String)]) -> Result<Option<Self>, IoError> {
        let Some(service) = Service::of(location).filter(|service| !service.is_database()) else { return Ok(None) };
        let (url, key) = split(location)?;
        let retry = RetryConfig { max_retries: 5, retry_timeout: Duration::from_secs(60), ..RetryConfig::default() };
        let secrets = Secrets::of("", options);
        let unknown = |key: String| IoError::new(location, format!("{} is no option of this store", quoted(&key)));
        macro_rules! built {
            ($builder:ty) => {{
                let builder = <$builder>::from_env().with_url(&url).with_retry(retry);
                let options = parsed(options).map_err(unknown)?.into_iter();
                let builder = options.fold(builder, |builder, (key, value)| builder.with_config(key, value));
                Arc::new(builder.build().map_err(|error| IoError::new(location, secrets.hide(error)))?)
            }};
        }
        let store: Arc<dyn ObjectStore> = match service {
            Service::S3 => built!(AmazonS3Builder),
            Service::Gcs => built!(GoogleCloudStorageBuilder),
            _ => built!(MicrosoftAzureBuilder),
        };
        Ok(Some(Self { bucket: Arc::new(Bucket { url, store, secrets }), key }))
    }

    pub fn name(&self) -> String {
        format!("{}/{}", self.bucket.url, self.key)
    }

    pub fn path(&self, key: &str) -> Result<Path, IoError> {
        Path::parse(key).map_err(|error| IoError::new(self.name(), error))
    }

    pub fn error(&self, error: &object_store::Error) -> IoError {
        IoError::new(self.name(), self.bucket.explain(error))
    }
}

impl Bucket {
    pub fn explain(&self, error: &object_store::Error) -> String {
        match error {
            object_store::Error::NotFound { .. } => "there is no such object or bucket".into(),
            object_store::Error::PermissionDenied { .. } | object_store::Error::Unauthenticated { .. } => {
                "the store refuses these credentials, or they may not read it".into()
            }
            other => self.hide(other),
        }
    }

    /// A store's own answer may repeat the request's token, so it is cut off with the request's parameters.
    pub fn hide(&self, error: impl std::fmt::Display) -> String {
        let message = self.secrets.hide(error);
        let message = message.split_once(": <").map_or(message.as_str(), |(before, _)| before);
        let words =
            message.split(' ').map(|word| if word.contains("://") { word.split('?').next() } else { Some(word) });
        words.flatten().collect::<Vec<_>>().join(" ")
    }
}

/// The bucket's URL, and the key in it.
pub(crate) fn split(location: &str) -> Result<(String, String), IoError> {
    let (scheme, rest) = location.split_once("://").unwrap_or_default();
    let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
    let has_login = bucket.contains(':') || (bucket.contains('@') && !scheme.to_lowercase().starts_with("abfs"));
    if has_login || rest.split_once('?').is_some_and(|(_, parameters)| parameters.contains('=')) {
        let advice = "an object store's URL has no login and no parameters; give them in `options` or the environment";
        return Err(IoError::new(format!("{scheme}://…"), advice));
    }
    Ok((format!("{}://{bucket}", scheme.to_lowercase()), key.into()))
}

/// The error is a key that the store doesn't have.
fn parsed<K: FromStr>(options: &[(String, String)]) -> Result<Vec<(K, &String)>, String> {
    options.iter().map(|(key, value)| Ok((key.to_lowercase().parse().map_err(|_| key.clone())?, value))).collect()
}
