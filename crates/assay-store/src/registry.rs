//! What a project file may take from the registry.

use assay_model::definition::RuleDefinition;

use crate::{Store, StoreError, sql};

impl Store {
    /// The latest approved version of every rule, by name.
    pub async fn approved_rules(&self) -> Result<Vec<(String, RuleDefinition)>, StoreError> {
        let newest = "SELECT name, definition FROM versions v WHERE kind = 'rule' AND version = \
                      (SELECT MAX(version) FROM versions WHERE kind = 'rule' AND name = v.name AND status = 'approved') \
                      ORDER BY name";
        self.db().all(sql!(newest)).await?.iter().map(|row| Ok((row.get("name")?, row.json("definition")?))).collect()
    }

    /// An approved version of a rule, by default its latest, with the version's number.
    pub async fn approved_rule(
        &self,
        name: &str,
        version: Option<u32>,
    ) -> Result<Option<(u32, RuleDefinition)>, StoreError> {
        let newest = sql!(
            "SELECT version, definition FROM versions WHERE kind = 'rule' AND name = $1 AND status = 'approved' \
             AND ($2 = 0 OR version = $2) ORDER BY version DESC LIMIT 1",
            name,
            i64::from(version.unwrap_or(0)),
        );
        self.db().optional(newest).await?.map(|row| Ok((row.get("version")?, row.json("definition")?))).transpose()
    }
}
