//! What one person may see of a recorded run, by today's grants and masks.

use std::collections::BTreeMap;

use assay_core::{RunSummary, TableDefinitions, Veil};
use assay_model::{CheckReport, TableReport};
use assay_store::StoreError;
use serde::Deserialize;
use serde_json::Value;

use crate::http::{Call, Error, Result};
use crate::people::Person;
use crate::registry::Snapshot;

const WITHHELD: &str = "Withheld: it reads a table that is not granted to you, or a column that is now sensitive.";

pub(super) struct SeenRun {
    pub summary: RunSummary,
    /// Whether it finished without an error of its own.
    pub is_sound: bool,
    /// Never empty.
    pub tables: Vec<SeenTable>,
}

pub(super) struct SeenTable {
    /// Its place in the run.
    pub place: usize,
    pub report: TableReport,
    pub in_force: TableDefinitions,
    /// For its violations. The report is covered already.
    pub veil: Veil,
}

impl SeenRun {
    pub(super) async fn find(call: &Call, id: &str) -> Result<Self> {
        let missing = || Error::not_found(format!("there is no run `{id}`"));
        let store = &call.app.store;
        let stored = match store.run(id).await? {
            Some(summary) => store.details(summary).await,
            None => return Err(missing()),
        };
        let stored =
            stored.map_err(|error| if let StoreError::NoSuchRun(_) = error { missing() } else { error.into() })?;
        let (board, registry) = (call.app.board().await?, call.app.registry().await?);
        let tables = stored.report.tables.into_iter().zip(stored.in_force).enumerate();
        let tables: Vec<_> = tables
            .filter(|(_, (report, _))| call.me.may_read(&report.name) && !board.is_removed(&report.name))
            .map(|(place, (report, in_force))| {
                SeenTable { place, report, in_force, veil: Veil::default() }.cover(&call.me, &registry)
            })
            .collect();
        let is_sound = stored.run.exit_code.is_some() && stored.report.errors.is_empty();
        if tables.is_empty() { Err(missing()) } else { Ok(Self { summary: stored.run, is_sound, tables }) }
    }
}

impl SeenTable {
    fn cover(mut self, person: &Person, registry: &Snapshot) -> Self {
        let table = self.report.name.clone();
        self.veil.columns = registry.sensitive_columns(&table);
        let newly_masked = newly_sensitive(&self.veil.columns, &sensitive_then(&self.in_force.settings));
        for (check, definition) in self.report.checks.iter_mut().zip(&mut self.in_force.checks) {
            let reads = BTreeMap::<String, Vec<String>>::deserialize(&definition["reads"]).unwrap_or_default();
            let is_granted = reads.keys().all(|table| person.may_read(table));
            let is_masked =
                reads.iter().any(|(table, then)| !newly_sensitive(&registry.sensitive_columns(table), then).is_empty());
            // A built-in rule on one table reads only the columns that it names.
            let is_plain = check.rule_version == "builtin" && reads.len() == 1 && !names_any(definition, &newly_masked);
            if !is_granted || (is_masked && !is_plain) {
                self.veil.checks.insert(check.name.clone());
                withhold(check);
            }
            if !is_granted {
                *definition = Value::Null;
            }
            mask(check, &self.veil);
        }
        if !self.veil.checks.is_empty() || !newly_masked.is_empty() {
            self.report.metrics.clear();
            self.report.hints.clear();
            self.report.error = self.report.error.map(|_| WITHHELD.to_owned());
        }
        self
    }
}

fn sensitive_then(settings: &Value) -> Vec<String> {
    let columns = settings["columns"].as_object().into_iter().flatten();
    columns.filter(|(_, column)| column["sensitive"] == true).map(|(name, _)| name.clone()).collect()
}

fn newly_sensitive(now: &[String], then: &[String]) -> Vec<String> {
    now.iter().filter(|now| !then.iter().any(|then| assay_sql::loosely_equal(now, then))).cloned().collect()
}

fn names_any(definition: &Value, columns: &[String]) -> bool {
    match definition {
        Value::String(text) => columns.iter().any(|column| text.to_lowercase().contains(&column.trim().to_lowercase())),
        Value::Array(items) => items.iter().any(|item| names_any(item, columns)),
        Value::Object(entries) => {
            entries.iter().any(|(key, value)| names_any(&key.as_str().into(), columns) || names_any(value, columns))
        }
        _ => false,
    }
}

fn withhold(check: &mut CheckReport) {
    (check.message, check.observed, check.missing) = (WITHHELD.to_owned(), None, None);
    if let Some(why) = &mut check.why {
        why.commonest.iter_mut().for_each(|value| value.detail = None);
        why.samples.iter_mut().for_each(|row| row.detail = None);
    }
}

fn mask(check: &mut CheckReport, veil: &Veil) {
    let Some(why) = &mut check.why else { return };
    for value in &mut why.commonest {
        veil.mask(why.columns.iter().zip(&mut value.values));
    }
    for row in &mut why.samples {
        veil.mask(row.key.iter_mut().chain(&mut row.values));
    }
}
