//! The few column types that both databases share, and inserts of many rows.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use crate::{Sql, StoreError};

/// SQLite takes quadratic time over the numbered parameters of one statement.
const PARAMETERS_PER_INSERT: usize = 400;

/// A value of one of the types that both databases have.
#[derive(Clone)]
pub enum Field {
    Integer(Option<i64>),
    Float(Option<f64>),
    Text(Option<String>),
}

/// PostgreSQL's text can't hold a NUL.
pub(crate) fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// A word such as a gate or a status, spelt as in its JSON.
pub fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

/// The first 128 bits of the text's SHA-256, in hexadecimal.
pub(crate) fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}

/// Inserts `rows` into `into` (a table with its list of columns), leaving out any whose key is there already.
pub(crate) async fn insert<const WIDTH: usize>(
    connection: &mut AnyConnection,
    into: &'static str,
    rows: &[[Field; WIDTH]],
) -> Result<(), StoreError> {
    for chunk in rows.chunks(PARAMETERS_PER_INSERT / WIDTH) {
        let tuple = |row| (1..=WIDTH).map(|column| format!("${}", row * WIDTH + column)).collect::<Vec<_>>().join(",");
        let tuples = (0..chunk.len()).map(tuple).collect::<Vec<_>>().join("),(");
        let text = format!("INSERT INTO {into} VALUES ({tuples}) ON CONFLICT DO NOTHING");
        Sql::with(text, chunk.concat()).query().execute(&mut *connection).await?;
    }
    Ok(())
}

/// Reads columns as the types that they stand for.
pub(crate) trait Columns {
    fn count(&self, name: &str) -> Result<u64, StoreError>;
    fn time(&self, name: &str) -> Result<DateTime<Utc>, StoreError>;
    fn word<T: DeserializeOwned>(&self, name: &str) -> Result<T, StoreError>;
    fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T, StoreError>;
}

impl Columns for AnyRow {
    fn count(&self, name: &str) -> Result<u64, StoreError> {
        Ok(self.try_get::<i64, _>(name)? as u64)
    }

    fn time(&self, name: &str) -> Result<DateTime<Utc>, StoreError> {
        DateTime::from_timestamp_micros(self.try_get(name)?)
            .ok_or_else(|| StoreError::Damaged(format!("`{name}` is not a time")))
    }

    fn word<T: DeserializeOwned>(&self, name: &str) -> Result<T, StoreError> {
        Ok(serde_json::from_value(serde_json::Value::String(self.try_get(name)?))?)
    }

    fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T, StoreError> {
        Ok(serde_json::from_str(&self.try_get::<String, _>(name)?)?)
    }
}

/// Numbers for an `IN` list.
pub(crate) fn listed(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(",")
}
