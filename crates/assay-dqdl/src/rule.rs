//! Rulesets, their rules and their analyzers.

use assay_sql::TableNames;
use indexmap::{IndexMap, IndexSet};

use crate::{DqdlError, Marks, Measure, NumberCondition};

/// A valid DQDL file.
#[derive(Debug, Clone)]
pub struct Ruleset {
    /// The top-level rules, in order.
    pub rules: Vec<Rule>,
    /// The analyzers, in order.
    pub analyzers: Vec<Analyzer>,
    /// What is valid, but probably not what its author meant.
    pub warnings: Vec<DqdlError>,
}

/// A top-level rule, which becomes one check.
#[derive(Debug, Clone)]
pub struct Rule {
    /// Its source text, with each run of white space and comments between tokens turned into one space.
    pub name: String,
    /// The default labels, overridden by its own.
    pub labels: IndexMap<String, String>,
    /// What it asserts.
    pub test: Test,
}

/// One assertion, or several joined by `and` and `or`.
#[derive(Debug, Clone)]
pub enum Test {
    /// A rule of one type.
    One(Box<Assertion>),
    /// Operands joined by `and`.
    All(Vec<Test>),
    /// Operands joined by `or`.
    Any(Vec<Test>),
}

/// A metric, and the condition that it must meet.
#[derive(Debug, Clone)]
pub struct Assertion {
    /// The rule type, such as `IsComplete`.
    pub type_name: &'static str,
    /// Its source text, spaced like a rule's name.
    pub text: String,
    /// What is measured.
    pub metric: Metric,
    /// The rule's condition or threshold; `= 1` where it has neither.
    pub condition: NumberCondition,
}

/// Something to measure, and the name under which the history keeps it.
#[derive(Debug, Clone)]
pub struct Metric {
    /// The type, parameters and `where` in one spelling, however they were written: `Mean "total" where "id > 1"`.
    pub name: String,
    /// How to measure it.
    pub measure: Measure,
}

/// Figures that are reported and kept, but never judged.
#[derive(Debug, Clone)]
pub struct Analyzer {
    /// Its source text, spaced like a rule's name.
    pub name: String,
    /// The figures that it gives.
    pub metrics: Vec<Metric>,
}

impl Rule {
    /// The rule's type, or `Composite`.
    pub fn type_name(&self) -> &'static str {
        match &self.test {
            Test::One(assertion) => assertion.type_name,
            Test::All(_) | Test::Any(_) => "Composite",
        }
    }

    /// Whether each row is judged on its own.
    pub fn is_row_level(&self) -> bool {
        self.test.assertions().iter().all(|assertion| assertion.metric.measure.marks() == Marks::Rows)
    }

    /// The project tables that it reads, or an error for each name that is neither an alias nor a table.
    pub fn tables(&self, tables: &TableNames) -> Result<Vec<String>, Vec<DqdlError>> {
        tables_read(self.test.assertions().into_iter().map(|assertion| &assertion.metric), tables)
    }
}

impl Test {
    /// Every assertion in it, from left to right.
    pub fn assertions(&self) -> Vec<&Assertion> {
        match self {
            Self::One(assertion) => vec![assertion],
            Self::All(operands) | Self::Any(operands) => operands.iter().flat_map(Self::assertions).collect(),
        }
    }
}

impl Analyzer {
    /// The project tables that it reads, or an error for each name that is neither an alias nor a table.
    pub fn tables(&self, tables: &TableNames) -> Result<Vec<String>, Vec<DqdlError>> {
        tables_read(self.metrics.iter(), tables)
    }
}

fn tables_read<'a>(
    metrics: impl Iterator<Item = &'a Metric>,
    tables: &TableNames,
) -> Result<Vec<String>, Vec<DqdlError>> {
    let mut read = IndexSet::new();
    let mut errors = Vec::new();
    for found in metrics.flat_map(|metric| metric.measure.tables(tables)) {
        match found {
            Ok(names) => read.extend(names),
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() { Ok(read.into_iter().collect()) } else { Err(errors) }
}
