use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{counted, grouped};
use crate::value::words;
use crate::{CheckError, CheckReport, Delivery, Layer, Metric, RowCounts, SourceFile, Status, Table};

words! {
    /// Whether accepted rows may be published.
    pub enum GateState {
        /// They may.
        Open = "open",
        /// Nothing may.
        Blocked = "blocked",
    }
}

/// The result for one monitored table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TableReport {
    /// The table.
    pub name: String,
    /// Whether its accepted rows may be published.
    pub gate: GateState,
    /// Why the gate is blocked.
    pub reasons: Vec<String>,
    /// The mean of its checks' scores, from 0 to 1. None if no check has one.
    pub score: Option<f64>,
    /// What became of its rows. None if it could not be read.
    pub rows: Option<RowCounts>,
    /// Why a source could not be read or a destination written.
    pub error: Option<String>,
    /// Its checks, in the project's order.
    pub checks: Vec<CheckReport>,
    /// Settings that the data seems to call for.
    pub hints: Vec<String>,
    /// Figures that DQDL's rules and analyzers measured.
    pub metrics: Vec<Metric>,
    /// The files that were read.
    pub sources: Vec<SourceFile>,
    /// Where `assay run` put its accepted rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publish: Option<Delivery>,
    /// Where `assay run` put its rejected rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quarantine: Option<Delivery>,
    /// The rows in the table, if only a sample of them was judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampled_from: Option<u64>,
}

impl TableReport {
    /// A table's score and gate, from its checks and what they did to its rows.
    #[doc(hidden)]
    pub fn decide(table: &Table, rows: RowCounts, mut checks: Vec<CheckReport>) -> Self {
        point_at_causes(&mut checks);
        let mut reasons: Vec<_> = checks
            .iter()
            .filter(|check| check.blocks())
            .map(|check| match check.status {
                Status::Error => format!("{} could not be evaluated", check.name),
                _ => format!("{} failed", check.name),
            })
            .collect();
        if rows.rejected > 0 && rows.accepted == 0 {
            reasons.push("every checked row is rejected".to_owned());
        } else if let Some(most) = &table.max_rejected
            && most.compare_share(rows.rejected, rows.checked()).is_gt()
        {
            let (rejected, checked) = (grouped(rows.rejected), counted(rows.checked(), "checked row"));
            reasons.push(format!("{rejected} of {checked} rejected, over the max_rejected of {most}%"));
        }
        Self { rows: Some(rows), ..Self::new(table, checks, reasons) }
    }

    /// A table whose source could not be read: it is blocked, and each of its checks is an error.
    #[doc(hidden)]
    pub fn unreadable(table: &Table, error: String) -> Self {
        let cause = CheckError { message: error.clone(), missing_column: None };
        let checks = table.checks.iter().map(|check| CheckReport::decide(check, Err(cause.clone()))).collect();
        Self { error: Some(error), ..Self::new(table, checks, vec!["the source could not be read".to_owned()]) }
    }

    fn new(table: &Table, checks: Vec<CheckReport>, reasons: Vec<String>) -> Self {
        let scores: Vec<f64> = checks.iter().filter_map(|check| check.score).collect();
        Self {
            name: table.name.clone(),
            gate: if reasons.is_empty() { GateState::Open } else { GateState::Blocked },
            reasons,
            score: (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64),
            rows: None,
            error: None,
            checks,
            hints: Vec::new(),
            metrics: Vec::new(),
            sources: Vec::new(),
            publish: None,
            quarantine: None,
            sampled_from: None,
        }
    }

    /// Blocks the gate for a reason that the checks don't show. Do so before the table goes into a report.
    #[doc(hidden)]
    pub fn block(&mut self, reason: impl Into<String>) {
        self.gate = GateState::Blocked;
        self.reasons.push(reason.into());
    }
}

/// Points each error on a missing column at a failed schema check that names the same column.
fn point_at_causes(checks: &mut [CheckReport]) {
    let schema_failures: Vec<_> = checks
        .iter()
        .filter(|check| check.layer == Layer::Structure && check.whole_table_failed)
        .map(|check| (check.name.clone(), check.message.to_lowercase()))
        .collect();
    for check in checks {
        let Some(column) = check.missing_column.as_ref().map(|column| column.trim().to_lowercase()) else { continue };
        if let Some((cause, _)) = schema_failures.iter().find(|(_, message)| has_word(message, &column)) {
            check.message = format!("{} (see the failed schema check {cause})", check.message);
            check.caused_by = Some(cause.clone());
        }
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(in_word) && !text[at + word.len()..].starts_with(in_word))
}
