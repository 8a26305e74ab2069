//! Holds a metric to its condition, which may read the metric's history.

use std::sync::Arc;

use assay_dqdl::{Assertion, Comparison, Marks, Measure, NumberCondition, Operator, RowTest, ValueMeasure};
use assay_model::counted;

use super::gauge::{Observation, Outcome, Subject, Veto};
use crate::bind::{Binder, BoundCheck, Conclusion, Tally};
use crate::error::{Error, Result};
use crate::options::History;

struct Judge {
    condition: NumberCondition,
    table: String,
    metric: String,
    history: Option<Arc<dyn History>>,
    marks_rows: bool,
    passes_on_nothing: bool,
}

pub(super) fn bind(assertion: &Assertion, binder: &mut Binder) -> Result<BoundCheck> {
    let Assertion { metric, condition, .. } = assertion;
    let gauge = super::gauge(&metric.measure, binder)?;
    let history = binder.context().options.history.clone().filter(|_| condition.history_needed() > 0);
    // It would pass for ever, for want of a history.
    if history.is_some() && gauge.subject.is_secret {
        return Err(Error::rule("`last` cannot be used here: the figures of a sensitive column are not kept"));
    }
    let is_lenient = matches!(
        metric.measure,
        Measure::Values { measure: ValueMeasure::Share(_, RowTest::Casts { .. } | RowTest::Age(_)), .. }
    );
    let judge = Judge {
        condition: condition.clone(),
        table: binder.table.name.clone(),
        metric: metric.name.clone(),
        history,
        marks_rows: metric.measure.marks() != Marks::Nothing,
        passes_on_nothing: is_lenient || metric.measure.filter().is_some(),
    };
    Ok(gauge.concluding(&metric.name, move |subject, observation, tally| judge.conclude(subject, observation, tally)))
}

impl Judge {
    fn conclude(&self, subject: &Subject, observation: Observation, tally: Tally) -> Result<Conclusion> {
        let Observation { metric, veto, mut notes, missing, culprits } = observation;
        let (is_met, note) = match (metric.finite(), metric) {
            (Some(_), _) if veto == Some(Veto::Table) => (false, None),
            (Some(value), _) => self.compare(subject, value, tally)?,
            (None, Outcome::Number(_)) => (false, Some(format!("{} is not a finite number", subject.wording))),
            (None, Outcome::Nothing) => (self.passes_on_nothing, Some("there was nothing to measure".to_owned())),
            (None, Outcome::Spoilt) => (false, None),
        };
        notes.extend(note);
        let is_met = is_met && veto.is_none();
        let table = Some(veto == Some(Veto::Table) || !(is_met || self.marks_rows)).into();
        Ok(Conclusion { table, condition_met: Some(is_met), missing, notes, culprits, ..Conclusion::default() })
    }

    /// Whether the value meets the condition, and a sentence on it unless the rest of the message says as much.
    fn compare(&self, subject: &Subject, value: f64, tally: Tally) -> Result<(bool, Option<String>)> {
        let earlier = self.earlier()?;
        let Some(condition) = self.condition.resolve(&earlier) else {
            let lack = match earlier.len() as u64 {
                0 => "there is no history to compare it with".to_owned(),
                runs => format!("there is no history beyond {}, which is too short", counted(runs, "earlier run")),
            };
            return Ok((true, Some(format!("{}, and {lack}", subject.is(value)))));
        };
        let is_met = condition.holds(&value) && condition.operands().iter().all(|operand| operand.is_finite());
        let wants_every_row =
            self.marks_rows && earlier.is_empty() && condition == Comparison::Compare(Operator::Eq, 1.0);
        if subject.wording.is_empty() || (wants_every_row && is_met == (tally.failed == 0)) {
            return Ok((is_met, None));
        }
        let basis = match earlier.len() as u64 {
            0 => String::new(),
            runs => format!(" from {}", counted(runs, "earlier run")),
        };
        Ok((is_met, Some(format!("{}, expected {condition}{basis}", subject.is(value)))))
    }

    fn earlier(&self) -> Result<Vec<f64>> {
        let Some(history) = &self.history else { return Ok(Vec::new()) };
        let earlier = history.last(&self.table, &self.metric, self.condition.history_needed());
        earlier.map_err(|cause| Error::Io(format!("cannot read the history: {cause}")))
    }
}
