//! Settings, each stored as one JSON document.

use assay_store::{Db, Json, sql};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::http::{Call, Error, Result};
use crate::{App, audit};

const READ: &str = "SELECT value FROM settings WHERE name = $1";
const WRITE: &str = "INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";

impl App {
    pub(crate) async fn setting<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let row = self.store.db().optional(sql!(READ, name)).await?;
        Ok(row.map(|row| row.json("value")).transpose()?.unwrap_or_default())
    }
}

impl Call {
    /// Saves a setting whose `revision` is the stored one's, notes that in the audit log, and gives its new revision.
    pub(crate) async fn save_setting(&self, name: &str, value: &(impl Serialize + Sync)) -> Result<i64> {
        let (mut db, mut value) = (self.app.store.write().await?, json!(value));
        let (text, stored) = match db.optional(sql!(READ, name)).await? {
            Some(row) => (row.get("value")?, row.json("value")?),
            None => (String::new(), Value::Null),
        };
        let [seen, current] = [&value, &stored].map(|setting| setting["revision"].as_i64().unwrap_or(0));
        Error::unless_fresh("this setting", seen, current)?;
        value["revision"] = (current + 1).into();
        // Another server may have written it since it was read.
        if db.run(sql!(format!("{WRITE} WHERE settings.value = $3"), name, Json(&value), text)).await? == 0 {
            return Err(Error::changed("this setting"));
        }
        audit::record(&mut db, &self.me.name, "settings.change", name, value).await?;
        db.commit().await?;
        Ok(current + 1)
    }
}

pub(crate) async fn write_setting(db: &mut Db, name: &str, value: &(impl Serialize + Sync)) -> Result<()> {
    db.run(sql!(WRITE, name, Json(value))).await?;
    Ok(())
}
