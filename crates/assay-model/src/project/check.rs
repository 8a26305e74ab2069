use assay_dqdl::Measure;
use assay_sql::{Binding, Template};
use indexmap::{IndexMap, IndexSet};

use crate::value::words;
use crate::{Builtin, Percent};

/// One rule applied to one table's columns, with every setting decided.
#[derive(Debug, Clone)]
pub struct Check {
    /// Unique within its table.
    pub name: String,
    /// The rule's name, or a DQDL rule's type.
    pub rule: String,
    /// `builtin`; `v2` for a registry rule; or else a short digest of the rule's definition.
    pub rule_version: String,
    /// The rule's exact text and this check's bindings, for the history.
    pub definition: serde_json::Value,
    /// What it is for.
    pub description: Option<String>,
    /// Who answers for it.
    pub owner: Option<String>,
    /// How much a failure matters to people.
    pub severity: Severity,
    /// What a failure does.
    pub gate: Gate,
    /// Whether it is scored by rows or once.
    pub level: Level,
    /// Rows for which this is not TRUE are left out.
    pub filter: Option<Template>,
    /// What becomes of rows without a verdict.
    pub nulls: Nulls,
    /// What it must reach to pass.
    pub bar: Bar,
    /// A DQDL rule's labels.
    pub labels: IndexMap<String, String>,
    /// The project tables that it reads, through its filter too.
    pub references: Vec<String>,
    /// Where it comes from.
    pub origin: Origin,
    /// How it judges.
    pub body: Body,
}

impl Check {
    /// The monitored table's columns that its arguments name.
    pub fn columns(&self) -> Vec<&String> {
        let named: IndexSet<_> = match &self.body {
            Body::Builtin(builtin) => builtin.columns().into_iter().collect(),
            Body::DeclaredType { column } => [column].into(),
            Body::Sql { slots, .. } => {
                slots.values().filter_map(|it| if let Binding::Column(name) = it { Some(name) } else { None }).collect()
            }
            Body::Dqdl(rule) => {
                let measures = rule.test.assertions().into_iter().map(|assertion| &assertion.metric.measure);
                let columns = measures.flat_map(|measure| match measure {
                    Measure::Values { measure, .. } => measure.columns(),
                    _ => Vec::new(),
                });
                columns.collect()
            }
        };
        Vec::from_iter(named)
    }

    /// `rule(a,b)`, or the rule's name alone if it binds no column.
    pub(crate) fn default_name<'a>(rule: &str, columns: impl IntoIterator<Item = &'a str>) -> String {
        let columns = Vec::from_iter(IndexSet::<&str>::from_iter(columns));
        if columns.is_empty() { rule.to_owned() } else { format!("{rule}({})", columns.join(",")) }
    }
}

/// What put a check on its table.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Origin {
    /// The entry of `checks` at this place.
    Entry(usize),
    /// A rule that applies itself to columns with these tags.
    Tags(Vec<String>),
    /// Its ruleset, a declared type, or the caller.
    #[default]
    Other,
}

/// How a check judges.
#[derive(Debug, Clone)]
pub enum Body {
    /// By a built-in rule.
    Builtin(Builtin),
    /// By whether a column's values are of its declared type.
    DeclaredType {
        /// The column, as the table's `columns` spells it.
        column: String,
    },
    /// By a rule of the project.
    Sql {
        /// The rule's SQL.
        template: Template,
        /// What each of its slots stands for.
        slots: IndexMap<String, Binding>,
    },
    /// By a DQDL rule.
    Dqdl(assay_dqdl::Rule),
}

/// What a check must reach to pass. By default, no row may fail.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bar {
    /// The limit on failed rows.
    pub limit: Limit,
    /// The largest share of unknown rows.
    pub max_unknown: Option<Percent>,
}

impl Default for Bar {
    fn default() -> Self {
        Self { limit: Limit::Threshold(100.into()), max_unknown: None }
    }
}

/// A limit on failed rows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Limit {
    /// At least this share of rows must not fail.
    Threshold(Percent),
    /// At most this many rows may fail.
    MaxFailed(u64),
}

words! {
    /// How much a failure matters to people. It changes no verdict, score or gate.
    #[derive(Default)]
    pub enum Severity {
        /// Worth knowing.
        Low = "low",
        /// Worth fixing.
        #[default]
        Medium = "medium",
        /// Needs fixing soon.
        High = "high",
        /// Needs fixing now.
        Critical = "critical",
    }
}

words! {
    /// What a check's failure does.
    #[derive(Default)]
    pub enum Gate {
        /// Failing rows are rejected, and nothing publishes if the check misses its bar.
        #[default]
        Block = "block",
        /// Failing rows are rejected, and the other rows may publish.
        Reject = "reject",
        /// Failing rows are recorded, and stay accepted.
        Warn = "warn",
    }
}

words! {
    /// How a check is scored.
    pub enum Level {
        /// By the share of rows that don't fail.
        Row = "row",
        /// Once: 1, or 0 if anything failed.
        Dataset = "dataset",
    }
}

words! {
    /// What becomes of a row on which a rule gives no verdict.
    #[derive(Default)]
    pub enum Nulls {
        /// It is counted as unknown.
        #[default]
        Skip = "skip",
        /// It fails.
        Fail = "fail",
    }
}
