//! A metric that is bound to a table.

use assay_model::Metric;

use crate::MASK;
use crate::bind::{BoundCheck, Conclusion, Findings, Tally, Verdict};
use crate::error::Result;
use crate::values::number::{EXACT_FLOATS, canonical};

type Observe = Box<dyn Fn(&Findings) -> Result<Observation> + Send + Sync>;

pub(super) struct Gauge {
    /// The rows that it marks, if any.
    check: BoundCheck,
    pub subject: Subject,
    pub observe: Observe,
}

/// What a metric is of.
pub(super) struct Subject {
    /// To come before "is 5". Empty where the observation's notes say it all.
    pub wording: String,
    /// The figure could give away a sensitive value, so it is judged but neither shown nor kept.
    pub is_secret: bool,
}

/// What a gauge reads once the rows have been judged.
#[derive(Debug, Clone, Default)]
pub(super) struct Observation {
    pub metric: Outcome,
    pub veto: Option<Veto>,
    /// Sentences on what lies behind the metric.
    pub notes: Vec<String>,
    /// Reference rows that are left over.
    pub missing: Option<u64>,
    /// The heading under which the message lists the values that fail most often.
    pub culprits: Option<&'static str>,
}

/// A metric, or why there is none.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Outcome {
    /// It may be NaN or infinite, which is no metric and always fails.
    Number(f64),
    /// There were no rows, or only NULLs.
    #[default]
    Nothing,
    /// The notes say what stands in the way. It always fails.
    Spoilt,
}

/// A fault that fails the rule whatever its condition.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Veto {
    /// The marked rows are to blame.
    Rows,
    /// Every row is.
    Table,
}

impl Gauge {
    /// A gauge that marks the rows that `check` fails.
    pub fn new(
        check: BoundCheck,
        wording: impl Into<String>,
        observe: impl Fn(&Findings) -> Result<Observation> + Send + Sync + 'static,
    ) -> Self {
        Self { check, subject: Subject { wording: wording.into(), is_secret: false }, observe: Box::new(observe) }
    }

    /// A gauge that marks no row.
    pub fn of_table(
        wording: impl Into<String>,
        observe: impl Fn(&Findings) -> Result<Observation> + Send + Sync + 'static,
    ) -> Self {
        Self::new(BoundCheck::new(Verdict::WholeTable), wording, observe)
    }

    /// A gauge of the share of rows that don't fail `check`.
    pub fn of_rows(check: BoundCheck) -> Self {
        Self::new(check, PASSING_SHARE, |findings| Ok(Observation::passing(findings.tally)))
    }

    pub fn secret_if(mut self, is_secret: bool) -> Self {
        self.subject.is_secret |= is_secret;
        self
    }

    /// The check that concludes as `decide` says, and reports the metric under `name`.
    pub fn concluding(
        self,
        name: &str,
        decide: impl Fn(&Subject, Observation, Tally) -> Result<Conclusion> + Send + Sync + 'static,
    ) -> BoundCheck {
        let (Self { check, subject, observe }, name) = (self, name.to_owned());
        check.concluding(move |findings| {
            let observation = observe(findings)?;
            let value = observation.metric.finite().filter(|_| !subject.is_secret);
            let json = |value: f64| match value.fract() == 0.0 && value.abs() < EXACT_FLOATS {
                true => (value as i64).into(),
                false => value.into(),
            };
            let conclusion = decide(&subject, observation, findings.tally)?;
            Ok(Conclusion { observed: value.map(json), metrics: vec![Metric::new(name.clone(), value)], ..conclusion })
        })
    }
}

pub(super) const PASSING_SHARE: &str = "the share of rows that pass";

impl Subject {
    /// "the mean of total is 5"
    pub fn is(&self, value: f64) -> String {
        if self.is_secret { format!("{} is {MASK}", self.wording) } else { format!("{} is {value}", self.wording) }
    }
}

impl Outcome {
    pub fn finite(self) -> Option<f64> {
        match self {
            Self::Number(value) if value.is_finite() => Some(canonical(value)),
            _ => None,
        }
    }
}

impl Observation {
    /// `None` if there was nothing to measure.
    pub fn of(metric: impl Into<Option<f64>>) -> Self {
        Self { metric: metric.into().map_or(Outcome::Nothing, Outcome::Number), ..Self::default() }
    }

    pub fn share(part: u64, whole: u64) -> Self {
        Self::of((whole > 0).then(|| part as f64 / whole as f64))
    }

    pub fn passing(tally: Tally) -> Self {
        Self::share(tally.evaluated - tally.failed, tally.evaluated)
    }

    pub fn spoilt(cause: String) -> Self {
        Self { metric: Outcome::Spoilt, notes: vec![cause], ..Self::default() }
    }

    pub fn noting(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }
}
