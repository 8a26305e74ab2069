//! Rules and checks that want attention.

mod shapes;

use std::collections::HashMap;

use assay_model::{Body, Check, Limit, Percent, Status, counted, grouped};
use assay_store::{PastCheck, PastRun};

pub use shapes::{Chore, ChoreKind};

use crate::threshold::{just_under, percent};

/// How many of a table's newest runs are looked at.
pub const RECENT_RUNS: u32 = 30;
const RED_RUNS: usize = 5;
const OUTGROWING_RUNS: usize = 10;
const FEWEST_VIOLATIONS: u64 = 10;

/// A rule as it stands today.
pub struct RuleState<'a> {
    /// Its name.
    pub name: &'a str,
    /// Whether it names an owner.
    pub has_owner: bool,
    /// Whether it has a test.
    pub has_tests: bool,
    /// Whether any check uses it.
    pub is_used: bool,
}

/// A check as it stands today.
#[derive(Clone, PartialEq)]
pub struct CheckState {
    /// Its name.
    pub name: String,
    /// Its rule's.
    pub rule: String,
    /// The threshold in force, if its bar is one.
    pub threshold: Option<Percent>,
}

impl CheckState {
    /// That of a project's check.
    pub fn of(check: &Check) -> Self {
        let threshold = match &check.bar.limit {
            Limit::Threshold(least) if !matches!(check.body, Body::Dqdl(_)) => Some(least.clone()),
            _ => None,
        };
        Self { name: check.name.clone(), rule: check.rule.clone(), threshold }
    }
}

/// What a rule lacks.
pub fn of_rule(rule: &RuleState) -> Vec<Chore> {
    let lacks = [
        (rule.is_used, ChoreKind::Unused, "is used by no check"),
        (rule.has_owner, ChoreKind::NoOwner, "has no owner"),
        (rule.has_tests, ChoreKind::NoTests, "has no tests"),
    ];
    let chore = |(_, kind, words)| {
        let message = format!("the rule {} {words}", rule.name);
        Chore { kind, rule: rule.name.to_owned(), table: None, check: None, message, threshold: None }
    };
    lacks.into_iter().filter(|(has, ..)| !has).map(chore).collect()
}

/// What a table's recent `runs`, oldest first, say of its checks. `accepted` counts a check's violations in one run
/// that were accepted as they are.
pub fn of_checks<E>(
    table: &str,
    checks: &[CheckState],
    runs: &[PastRun],
    accepted: impl Fn(&PastRun, &str) -> Result<u64, E>,
) -> Result<Vec<Chore>, E> {
    let mut by_name = HashMap::<&str, Vec<_>>::new();
    for run in runs.iter().rev() {
        run.checks.iter().for_each(|result| by_name.entry(&result.name).or_default().push((run, result)));
    }
    let mut chores = Vec::new();
    for check in checks {
        let Some(results) = by_name.get(check.name.as_str()) else { continue };
        // What the check did before it was last edited says nothing of it now.
        let results: Vec<_> = results.iter().take_while(|(_, result)| result.digest == results[0].1.digest).collect();
        let mut note = |kind, words: String, threshold| {
            let (rule, message) = (check.rule.clone(), format!("{} {words}", check.name));
            chores.push(Chore {
                kind,
                rule,
                table: Some(table.into()),
                check: Some(check.name.clone()),
                message,
                threshold,
            });
        };

        let red = results.iter().take_while(|(_, result)| result.status != Status::Pass).count();
        if red >= RED_RUNS {
            note(ChoreKind::AlwaysRed, format!("has not passed in its last {red} runs"), None);
        }

        // Violations that nobody has looked at yet are no sign either way.
        let (mut violations, mut waved_through) = (0, 0);
        for (run, result) in results.iter().filter(|(run, result)| run.has_decisions && result.violations > 0) {
            violations += result.violations;
            waved_through += accepted(run, &check.name)?;
        }
        if violations >= FEWEST_VIOLATIONS && waved_through * 2 > violations {
            let (part, whole) = (grouped(waved_through), counted(violations, "violation"));
            note(ChoreKind::MostlyAccepted, format!("had {part} of {whole} accepted as they are"), None);
        }

        let results: Vec<_> = results.iter().map(|(_, result)| *result).collect();
        if let Some(now) = &check.threshold
            && let Some((worst, higher)) = outgrown(now, &results)
        {
            let (worst, runs) = (percent(worst), results.len());
            let words = format!(
                "has passed {worst} of rows or more in its last {runs} runs; raise its threshold from {now} to {higher}"
            );
            note(ChoreKind::Outgrown, words, Some(higher));
        }
    }
    Ok(chores)
}

/// The worst pass rate, and a threshold under every run's that lets at most half as many rows fail.
fn outgrown(threshold: &Percent, results: &[&PastCheck]) -> Option<(f64, Percent)> {
    if results.len() < OUTGROWING_RUNS || results.iter().any(|it| it.status != Status::Pass || it.evaluated == 0) {
        return None;
    }
    let higher = results.iter().map(|result| just_under(result.failed, result.evaluated)).min()?;
    let worst = results.iter().map(|result| 1.0 - result.failed as f64 / result.evaluated as f64).fold(1.0, f64::min);
    ((100.0 - higher.as_f64()) * 2.0 <= 100.0 - threshold.as_f64()).then_some((worst, higher))
}
