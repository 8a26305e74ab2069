//! `and` and `or`: the status comes from the operands' statuses, and the marks from their marks.

use arrow::buffer::BooleanBuffer;
use assay_dqdl::{Marks, Test};
use assay_model::counted;

use super::condition;
use crate::bind::{Binder, BoundCheck, Concluded, Conclusion, Findings, TableVerdict, Verdict};
use crate::error::Result;
use crate::rules::wording::some_of;

struct Composite {
    /// `and`, rather than `or`.
    needs_all: bool,
    marks_rows: bool,
    /// Each operand's source text, unless it is a composite too.
    texts: Vec<Option<String>>,
    reads_sensitive: bool,
}

pub(super) fn bind(test: &Test, binder: &mut Binder) -> Result<BoundCheck> {
    let (tests, needs_all) = match test {
        Test::One(assertion) => return condition::bind(assertion, binder),
        Test::All(tests) => (tests, true),
        Test::Any(tests) => (tests, false),
    };
    let operands = tests.iter().map(|test| binder.scoped(|binder| bind(test, binder))).collect();
    let marks_rows = test.assertions().iter().all(|assertion| assertion.metric.measure.marks() != Marks::Nothing);
    let combine = move |failed: &[BooleanBuffer]| {
        failed[1..].iter().fold(failed[0].clone(), |rows, more| if needs_all { &rows | more } else { &rows & more })
    };
    let verdict = if marks_rows { Verdict::Combined(Box::new(combine)) } else { Verdict::WholeTable };
    let text = |test: &Test| if let Test::One(assertion) = test { Some(assertion.text.clone()) } else { None };
    let texts = tests.iter().map(text).collect();
    let composite = Composite { needs_all, marks_rows, texts, reads_sensitive: binder.reads_sensitive() };
    Ok(BoundCheck { operands, ..BoundCheck::new(verdict) }.concluding(move |findings| composite.conclude(findings)))
}

fn passes(operand: &Concluded) -> bool {
    operand.conclusion.condition_met == Some(true)
}

impl Composite {
    fn conclude(&self, Findings { operands, .. }: &Findings) -> Result<Conclusion> {
        let is_decided = operands.iter().flatten().any(|operand| passes(operand) != self.needs_all);
        if !is_decided && let Some(error) = operands.iter().find_map(|operand| operand.as_ref().err()) {
            return Err(error.clone());
        }
        let is_met = is_decided != self.needs_all;
        let fails_table = |operand: &Result<Concluded>| {
            operand.as_ref().is_ok_and(|operand| operand.conclusion.table == TableVerdict::Failed)
        };
        let table_fails = match (self.marks_rows, self.needs_all) {
            (false, _) => !is_met,
            (true, true) => operands.iter().any(fails_table),
            (true, false) => operands.iter().all(fails_table),
        };
        let accounts = operands.iter().zip(&self.texts).filter_map(|(operand, text)| match operand {
            Ok(operand) => (passes(operand) == is_met).then(|| account(operand, text.as_deref())),
            Err(error) => {
                let cause = error.for_report(self.reads_sensitive).message;
                Some(format!("{} could not be evaluated ({cause})", text.as_deref().unwrap_or("an operand")))
            }
        });
        let note = some_of(Vec::from_iter(accounts).into_iter());
        Ok(Conclusion { condition_met: Some(is_met), ..Conclusion::new(Some(table_fails), note) })
    }
}

/// How an operand came out.
fn account(operand: &Concluded, text: Option<&str>) -> String {
    let Concluded { tally, conclusion } = operand;
    let Some(text) = text else { return conclusion.notes.concat() };
    let names_rows = tally.failed > 0 && conclusion.table == TableVerdict::Passed;
    let rows = names_rows.then(|| counted(tally.failed, "failing row"));
    let details = Vec::from_iter(rows.into_iter().chain(conclusion.notes.iter().cloned())).join("; ");
    let status = if passes(operand) { "passes" } else { "fails" };
    if details.is_empty() { format!("{text} {status}") } else { format!("{text} {status} ({details})") }
}
