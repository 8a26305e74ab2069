//! `freshness`.

use assay_model::Function;
use assay_model::builtin::Freshness;

use super::measured::Measured;
use super::recency::ago;
use super::{Rule, wording};
use crate::bind::{Binder, BoundCheck, Conclusion};
use crate::error::Result;
use crate::values::Term;

impl Rule for Freshness {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let measured = Measured::new(&column, Function::Max, true)?;
        let (age, oldest_allowed) = (self.age, ago(self.age, binder));
        let measures = binder.measure(&binder.view().clone(), |rows| {
            let newest = measured.over(rows)?;
            Ok(vec![Term::boolean(newest.figure.expr.clone().lt(oldest_allowed.expr)), newest.figure, newest.spoilers])
        })?;
        Ok(BoundCheck::whole_table(move |_| {
            let [is_stale, newest, spoilers] = measures.array()?;
            let (name, shown) = (column.name(), wording::figure(&newest, measured.is_sensitive));
            let conclusion = match is_stale.boolean() {
                _ if spoilers.count() > 0 => Conclusion::new(Some(true), measured.spoiled_by(spoilers.count())),
                None => Conclusion::new(Some(true), format!("{name} has no value, so nothing is newer than {age}")),
                Some(true) => Conclusion::new(Some(true), format!("the newest {name} is {shown}, more than {age} ago")),
                Some(false) => Conclusion::new(Some(false), format!("the newest {name} is {shown}, within {age}")),
            };
            Ok(conclusion.observing(newest.json().filter(|_| !measured.is_sensitive)))
        }))
    }
}
