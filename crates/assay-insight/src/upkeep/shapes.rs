use assay_model::Percent;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A rule or a check that wants someone's attention.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Chore {
    /// What is the matter.
    pub kind: ChoreKind,
    /// The rule, or the check's rule.
    pub rule: String,
    /// The check's table. None if it is about a rule.
    pub table: Option<String>,
    /// The check. None if it is about a rule.
    pub check: Option<String>,
    /// The matter in words.
    pub message: String,
    /// The threshold that is proposed in place of an outgrown one.
    pub threshold: Option<Percent>,
}

/// What is the matter with a rule or a check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChoreKind {
    /// The check has not passed in any recent run.
    AlwaysRed,
    /// Most of the check's violations were accepted as they are.
    MostlyAccepted,
    /// The data has long done far better than the check's threshold.
    Outgrown,
    /// No check uses the rule.
    Unused,
    /// The rule has no owner.
    NoOwner,
    /// The rule has no tests.
    NoTests,
}
