//! `not_in_future` and `max_age`.

use assay_model::Age;
use assay_model::builtin::{MaxAge, NotInFuture};

use super::operand::{fails_unless, instants};
use super::{Rule, wording};
use crate::bind::{Binder, BoundCheck};
use crate::error::Result;
use crate::values::Term;

impl Rule for NotInFuture {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let now = Term::of_instant(binder.context().options.now.timestamp_micros());
        let verdict = fails_unless([&column.value()], instants(&column)?.expr.lt_eq(now.expr));
        Ok(BoundCheck::rows(verdict, format!("have {} that is not in the past", wording::one(column.name()))))
    }
}

impl Rule for MaxAge {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let verdict = fails_unless([&column.value()], instants(&column)?.expr.gt_eq(ago(self.age, binder).expr));
        Ok(BoundCheck::rows(
            verdict,
            format!("have {} that is not within the last {}", wording::one(column.name()), self.age),
        ))
    }
}

/// The instant that is `age` before the run's time.
pub(super) fn ago(age: Age, binder: &Binder) -> Term {
    let length = age.duration().num_microseconds().unwrap_or(i64::MAX);
    Term::of_instant(binder.context().options.now.timestamp_micros().saturating_sub(length))
}
