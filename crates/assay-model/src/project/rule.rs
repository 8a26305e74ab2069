use assay_sql::{Binding, Literal, Shape, SqlError, TableNames, Template};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Bar, Body, Check, ColumnSettings, Gate, Level, Limit, Nulls, Percent, Severity};

/// A rule that a project defines.
#[derive(Debug, Clone)]
pub struct Rule {
    /// What checks call it.
    pub name: String,
    /// A short digest of `definition`.
    pub version: String,
    /// The keys that decide its verdicts, as they were written.
    pub definition: serde_json::Value,
    /// What it is for.
    pub description: Option<String>,
    /// Who answers for it.
    pub owner: Option<String>,
    /// Its own setting, or else the project's default.
    pub severity: Severity,
    /// Its own setting, or else the project's default.
    pub threshold: Percent,
    /// Its own setting, or else the project's default.
    pub gate: Gate,
    /// The slots that are values, with their defaults.
    pub params: IndexMap<String, Literal>,
    /// The slots that bind themselves to tagged columns: the slot, then the tag.
    pub tags: IndexMap<String, String>,
    /// Its body.
    pub template: Template,
    /// Rows that show what it does.
    pub tests: Vec<RuleTest>,
}

/// A row of a rule's test: values by column name. A column that it leaves out is NULL.
pub type TestRow = IndexMap<String, Literal>;

/// Rows whose verdicts are known. Together they make one table, with a column for each slot.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleTest {
    /// What the test shows.
    pub name: Option<String>,
    /// Values for the rule's params, in place of their defaults.
    pub params: IndexMap<String, Literal>,
    /// Types of the rows' columns, where they shouldn't be inferred.
    pub columns: IndexMap<String, ColumnSettings>,
    /// The rows of each table that the rule reads.
    pub tables: IndexMap<String, Vec<TestRow>>,
    /// Rows that must pass.
    pub valid: Vec<TestRow>,
    /// Rows that must fail.
    pub invalid: Vec<TestRow>,
    /// Rows that must get no verdict.
    pub unknown: Vec<TestRow>,
}

impl Rule {
    /// Whether it is scored by rows or once.
    pub fn level(&self) -> Level {
        if self.template.shape() == Shape::DatasetQuery { Level::Dataset } else { Level::Row }
    }

    /// The slots that stand for columns, in order of first use.
    pub fn column_slots(&self) -> impl Iterator<Item = &String> {
        self.template.slots().iter().filter(|slot| !self.params.contains_key(*slot))
    }

    /// The rule as a check with the rule's own settings and its default name.
    ///
    /// A param that `bindings` leaves out takes its default, and any other slot the column of its own name.
    pub fn check(&self, bindings: &IndexMap<String, Binding>, tables: &TableNames) -> Result<Check, SqlError> {
        Ok(self.check_reading(bindings, self.references(tables)?))
    }

    /// The project tables that it reads.
    pub fn references(&self, tables: &TableNames) -> Result<Vec<String>, SqlError> {
        let mut references = self.template.tables(tables)?;
        if let Some(filter) = self.template.row_filter() {
            let more: Vec<_> = filter.tables(tables)?.into_iter().filter(|name| !references.contains(name)).collect();
            references.extend(more);
        }
        Ok(references)
    }

    pub(crate) fn check_reading(&self, bindings: &IndexMap<String, Binding>, references: Vec<String>) -> Check {
        let unbound = |slot: &String| match self.params.get(slot) {
            Some(default) => Binding::Value(default.clone()),
            None => Binding::Column(slot.clone()),
        };
        let mut slots: IndexMap<_, _> =
            self.template.slots().iter().map(|slot| (slot.clone(), unbound(slot))).collect();
        slots.extend(bindings.clone());

        let columns = slots.values().filter_map(|binding| match binding {
            Binding::Column(column) => Some(column.as_str()),
            Binding::Value(_) => None,
        });
        let with: IndexMap<_, _> = slots
            .iter()
            .map(|(slot, binding)| match binding {
                Binding::Column(column) => (slot, json!(column)),
                Binding::Value(value) => (slot, json!(value)),
            })
            .collect();
        Check {
            name: Check::default_name(&self.name, columns),
            rule: self.name.clone(),
            rule_version: self.version.clone(),
            definition: json!({"rule": self.definition, "with": with}),
            description: self.description.clone(),
            owner: self.owner.clone(),
            severity: self.severity,
            gate: self.gate,
            level: self.level(),
            filter: None,
            nulls: Nulls::Skip,
            bar: Bar { limit: Limit::Threshold(self.threshold.clone()), max_unknown: None },
            labels: IndexMap::new(),
            references,
            body: Body::Sql { template: self.template.clone(), slots },
        }
    }
}
