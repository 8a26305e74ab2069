use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::message;
use crate::value::words;
use crate::{Body, Builtin, Certainty, Check, CheckError, Gate, Level, Limit, Measurement, Percent, Severity, Why};

words! {
    /// How a check came out.
    pub enum Status {
        /// It met its bar.
        Pass = "pass",
        /// It missed its bar.
        Fail = "fail",
        /// It could not be evaluated.
        Error = "error",
    }
}

words! {
    /// What a check is about. A failure in an earlier layer often explains those in later ones.
    pub enum Layer {
        /// Columns and their types.
        Structure = "structure",
        /// Agreement with other tables.
        References = "references",
        /// The table's own values.
        Values = "values",
    }
}

impl Layer {
    fn of(check: &Check) -> Self {
        const DQDL_STRUCTURE: [&str; 5] =
            ["ColumnCount", "ColumnDataType", "ColumnExists", "ColumnNamesMatchPattern", "SchemaMatch"];
        match &check.body {
            Body::DeclaredType { .. } | Body::Builtin(Builtin::HasSchema(_) | Builtin::SchemaMatch(_)) => {
                Self::Structure
            }
            Body::Dqdl(rule) if DQDL_STRUCTURE.contains(&rule.type_name()) => Self::Structure,
            _ if check.references.is_empty() => Self::Values,
            _ => Self::References,
        }
    }
}

/// The result of one check.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckReport {
    /// Unique within its table.
    pub name: String,
    /// The rule's name, or a DQDL rule's type.
    pub rule: String,
    /// `builtin`; `v2` for a registry rule; or else a short digest of the rule's definition.
    pub rule_version: String,
    /// What the check is for.
    pub description: Option<String>,
    /// Who answers for it.
    pub owner: Option<String>,
    /// A DQDL rule's labels.
    pub labels: IndexMap<String, String>,
    /// What it is about.
    pub layer: Layer,
    /// How it is scored.
    pub level: Level,
    /// How much a failure matters to people.
    pub severity: Severity,
    /// What a failure does.
    pub gate: Gate,
    /// How it came out.
    pub status: Status,
    /// Rows that passed, failed or are unknown.
    pub evaluated: u64,
    /// Rows that failed.
    pub failed: u64,
    /// Rows without a verdict.
    pub unknown: u64,
    /// The share of evaluated rows that didn't fail, from 0 to 1.
    pub pass_rate: Option<f64>,
    /// The share of evaluated rows without a verdict, from 0 to 1.
    pub unknown_rate: Option<f64>,
    /// From 0 to 1. None for an error, and for a row-level check of no rows.
    pub score: Option<f64>,
    /// The percentage of rows that must not fail. None under `max_failed`, and for DQDL.
    pub threshold: Option<Percent>,
    /// The count of rows that may fail.
    pub max_failed: Option<u64>,
    /// The percentage of rows that may be unknown.
    pub max_unknown: Option<Percent>,
    /// Whether the table failed as a whole, and not by rows that can be named.
    pub whole_table_failed: bool,
    /// A whole-table figure: a number, or text for a timestamp.
    pub observed: Option<serde_json::Value>,
    /// Reference rows that are left over.
    pub missing: Option<u64>,
    /// The result in words.
    pub message: String,
    /// The column whose absence is the cause of an error.
    pub missing_column: Option<String>,
    /// The failed schema check that explains an error.
    pub caused_by: Option<String>,
    /// What the failing rows have in common.
    pub why: Option<Why>,
    /// How far the verdict holds for the whole table, if only a sample was judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub certainty: Option<Certainty>,
}

impl CheckReport {
    /// A check's status, score and message, from what the engine found.
    #[doc(hidden)]
    pub fn decide(check: &Check, found: Result<Measurement, CheckError>) -> Self {
        let found = match found {
            Ok(found) => found,
            Err(CheckError { message, missing_column }) => {
                return Self { message, missing_column, ..Self::unevaluated(check) };
            }
        };
        let Measurement { evaluated, failed, unknown, .. } = found;
        let too_many_unknown =
            check.bar.max_unknown.as_ref().filter(|most| most.compare_share(unknown, evaluated).is_gt());
        let meets_limit = match &check.bar.limit {
            Limit::Threshold(least) => least.compare_share(evaluated.saturating_sub(failed), evaluated).is_ge(),
            Limit::MaxFailed(most) => failed <= *most,
        };
        // In DQDL, left-over reference rows are part of the metric that the condition judges.
        let table_fails = found.whole_table_failed || found.condition_met.map_or(found.missing > Some(0), |met| !met);
        let meets_bar = found.condition_met.is_some() || (meets_limit && too_many_unknown.is_none());
        let status = if meets_bar && !table_fails { Status::Pass } else { Status::Fail };

        let share = |rows: u64| (evaluated > 0).then(|| rows as f64 / evaluated as f64);
        let pass_rate = share(evaluated.saturating_sub(failed));
        Self {
            status,
            evaluated,
            failed,
            unknown,
            pass_rate,
            unknown_rate: share(unknown),
            score: match check.level {
                Level::Row => pass_rate,
                Level::Dataset => Some(if table_fails || failed > 0 { 0.0 } else { 1.0 }),
            },
            whole_table_failed: found.whole_table_failed,
            message: message::describe(&found, table_fails, too_many_unknown),
            observed: found.observed,
            missing: found.missing,
            why: found.why,
            ..Self::unevaluated(check)
        }
    }

    fn unevaluated(check: &Check) -> Self {
        let (threshold, max_failed) = match &check.bar.limit {
            _ if matches!(check.body, Body::Dqdl(_)) => (None, None),
            Limit::Threshold(least) => (Some(least.clone()), None),
            Limit::MaxFailed(most) => (None, Some(*most)),
        };
        Self {
            name: check.name.clone(),
            rule: check.rule.clone(),
            rule_version: check.rule_version.clone(),
            description: check.description.clone(),
            owner: check.owner.clone(),
            labels: check.labels.clone(),
            layer: Layer::of(check),
            level: check.level,
            severity: check.severity,
            gate: check.gate,
            status: Status::Error,
            evaluated: 0,
            failed: 0,
            unknown: 0,
            pass_rate: None,
            unknown_rate: None,
            score: None,
            threshold,
            max_failed,
            max_unknown: check.bar.max_unknown.clone(),
            whole_table_failed: false,
            observed: None,
            missing: None,
            message: String::new(),
            missing_column: None,
            caused_by: None,
            why: None,
            certainty: None,
        }
    }

    /// Whether it blocks its table's gate.
    pub fn blocks(&self) -> bool {
        self.breaks_run() || (self.status == Status::Fail && self.gate == Gate::Block)
    }

    pub(super) fn breaks_run(&self) -> bool {
        self.status == Status::Error && self.gate != Gate::Warn
    }
}
