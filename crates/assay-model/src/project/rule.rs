use assay_sql::{Binding, Literal, Shape, SqlError, TableNames, Template};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::builtin::Configured;
use crate::{Bar, Body, Check, ColumnSettings, Gate, Level, Limit, Nulls, Origin, Percent, Severity};

/// A rule that a project defines.
#[derive(Debug, Clone)]
pub struct Rule {
    /// What checks call it.
    pub name: String,
    /// `v2` for a registry rule, or else a short digest of `definition`.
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
    pub body: RuleBody,
    /// Rows that show what it does.
    pub tests: Vec<RuleTest>,
}

/// How a rule judges.
#[derive(Debug, Clone)]
pub enum RuleBody {
    /// By SQL, typed or made from the builder's tree.
    Sql(Template),
    /// By a built-in rule.
    Builtin(Configured),
}

/// A row of a rule's test: values by column name. A column that it leaves out is NULL.
pub type TestRow = IndexMap<String, Literal>;

/// Rows whose verdicts are known. Together they make one table, with a column for each slot.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleTest {
    /// What the test shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Values for the rule's params, in place of their defaults.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub params: IndexMap<String, Literal>,
    /// Types of the rows' columns, where they shouldn't be inferred.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub columns: IndexMap<String, ColumnSettings>,
    /// The rows of each table that the rule reads.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub tables: IndexMap<String, Vec<TestRow>>,
    /// Rows that must pass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub valid: Vec<TestRow>,
    /// Rows that must fail.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub invalid: Vec<TestRow>,
    /// Rows that must get no verdict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<TestRow>,
}

impl Rule {
    /// Whether it is scored by rows or once.
    pub fn level(&self) -> Level {
        match &self.body {
            RuleBody::Sql(template) if template.shape() == Shape::DatasetQuery => Level::Dataset,
            RuleBody::Sql(_) => Level::Row,
            RuleBody::Builtin(configured) => configured.level(),
        }
    }

    /// Its slots, in order of first use.
    pub fn slots(&self) -> &[String] {
        match &self.body {
            RuleBody::Sql(template) => template.slots(),
            RuleBody::Builtin(configured) => configured.slots(),
        }
    }

    /// The slots that stand for columns, in order of first use.
    pub fn column_slots(&self) -> impl Iterator<Item = &String> {
        self.slots().iter().filter(|slot| !self.params.contains_key(*slot))
    }

    /// The rule as a check with the rule's own settings and its default name.
    ///
    /// A param that `bindings` leaves out takes its default, and any other slot the column of its own name.
    pub fn check(&self, bindings: &IndexMap<String, Binding>, tables: &TableNames) -> Result<Check, SqlError> {
        self.check_reading(bindings, self.references(tables)?)
    }

    /// The project tables that it reads.
    pub fn references(&self, tables: &TableNames) -> Result<Vec<String>, SqlError> {
        let template = match &self.body {
            RuleBody::Sql(template) => template,
            RuleBody::Builtin(configured) => return Ok(configured.bind(&self.default_slots(), &tables.project)?.1),
        };
        let mut references = template.tables(tables)?;
        if let Some(filter) = template.row_filter() {
            let more: Vec<_> = filter.tables(tables)?.into_iter().filter(|name| !references.contains(name)).collect();
            references.extend(more);
        }
        Ok(references)
    }

    fn default_slots(&self) -> IndexMap<String, Binding> {
        let unbound = |slot: &String| match self.params.get(slot) {
            Some(default) => Binding::Value(default.clone()),
            None => Binding::Column(slot.clone()),
        };
        self.slots().iter().map(|slot| (slot.clone(), unbound(slot))).collect()
    }

    pub(crate) fn check_reading(
        &self,
        bindings: &IndexMap<String, Binding>,
        references: Vec<String>,
    ) -> Result<Check, SqlError> {
        let mut slots = self.default_slots();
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
        Ok(Check {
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
            origin: Origin::Other,
            body: match &self.body {
                RuleBody::Sql(template) => Body::Sql { template: template.clone(), slots },
                RuleBody::Builtin(configured) => Body::Builtin(configured.bind(&slots, &references)?.0),
            },
            references,
        })
    }
}
