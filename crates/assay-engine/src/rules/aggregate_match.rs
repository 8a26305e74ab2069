//! `aggregate_match`.

use assay_io::convert::Number;
use assay_model::builtin::AggregateMatch;
use assay_model::{Function, Percent};
use bigdecimal::BigDecimal;

use super::measured::Measured;
use super::{Rule, wording};
use crate::bind::{Binder, BoundCheck, Conclusion};
use crate::error::Result;
use crate::table::{Needs, View};
use crate::values::figures::Reading;

/// Floats that are added in another order differ in their last digits, and so do quotients cut at other places.
const ROUNDING_SLACK: f64 = 1e-12;

impl Rule for AggregateMatch {
    fn reads(&self, needs: &Needs) {
        needs.columns_of(&self.table, [&self.reference]);
    }

    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let reference = binder.reference(&self.table)?;
        let columns = [binder.column(&self.column)?, binder.reference_column(&reference, &self.reference)?];
        let as_instants = columns.iter().any(|column| column.value().kind().is_instant());
        let (ours, theirs) = (
            Measured::new(&columns[0], self.function, as_instants)?,
            Measured::new(&columns[1], self.function, as_instants)?,
        );
        let monitored = binder.view().clone();
        let mut measure = |view: &View, measured: &Measured| {
            binder.measure(view, |rows| measured.over(rows).map(|figured| vec![figured.figure, figured.spoilers]))
        };
        let measures = [measure(&monitored, &ours)?, measure(&reference, &theirs)?];
        // Figures that agree give each other away.
        let is_sensitive = ours.is_sensitive || theirs.is_sensitive;
        let Self { table, tolerance, function, .. } = self.clone();

        Ok(BoundCheck::whole_table(move |_| {
            let ([our_figure, our_spoilers], [their_figure, their_spoilers]) =
                (measures[0].array()?, measures[1].array()?);
            if our_spoilers.count() > 0 {
                return Ok(Conclusion::new(Some(true), ours.spoiled_by(our_spoilers.count())));
            }
            if their_spoilers.count() > 0 {
                return Ok(Conclusion::new(
                    Some(true),
                    format!("in {table}, {}", theirs.spoiled_by(their_spoilers.count())),
                ));
            }
            let [a, b] = [&our_figure, &their_figure].map(|figure| wording::figure(figure, is_sensitive));
            let note = format!(
                "{} is {a}, and in {table} {} is {b}{}",
                ours.wording,
                theirs.wording,
                wording::tolerance(&tolerance)
            );
            let conclusion = Conclusion::new(differ(&our_figure, &their_figure, function, &tolerance), note);
            Ok(conclusion.observing(our_figure.json().filter(|_| !is_sensitive)))
        }))
    }
}

/// `None` if neither side has a figure. One that has none differs from any that the other has.
fn differ(ours: &Reading, theirs: &Reading, function: Function, tolerance: &Percent) -> Option<bool> {
    let is_cut_alike = function != Function::Avg || ours.places() == theirs.places();
    Some(match (ours.number(), theirs.number()) {
        _ if ours.is_null() && theirs.is_null() => return None,
        (Some(Number::Exact { digits: a, scale: a_scale }), Some(Number::Exact { digits: b, scale: b_scale }))
            if is_cut_alike =>
        {
            let (a, b) = (BigDecimal::new(a.into(), a_scale.into()), BigDecimal::new(b.into(), b_scale.into()));
            (a - &b).abs() * BigDecimal::from(100) > b.abs() * tolerance.as_decimal()
        }
        (Some(a), Some(b)) => {
            let (a, b) = (a.to_f64(), b.to_f64());
            let agree =
                a == b || (b.is_finite() && (a - b).abs() <= b.abs() * (tolerance.as_f64() / 100.0 + ROUNDING_SLACK));
            !agree
        }
        _ => ours.text() != theirs.text(),
    })
}
