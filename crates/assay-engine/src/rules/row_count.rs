//! `row_count` and `row_count_match`.

use assay_model::builtin::{RowCount, RowCountMatch};
use assay_model::{counted, grouped};

use super::{Rule, wording};
use crate::bind::{Binder, BoundCheck, Conclusion};
use crate::error::Result;

impl Rule for RowCount {
    fn bind(&self, _: &mut Binder) -> Result<BoundCheck> {
        let allowed = self.min.unwrap_or(0)..=self.max.unwrap_or(u64::MAX);
        let expected = wording::range(self.min.map(grouped), self.max.map(grouped));
        Ok(BoundCheck::whole_table(move |findings| {
            let rows = findings.tally.evaluated;
            let note = format!("{}; expected {expected}", counted(rows, "row"));
            Ok(Conclusion::new(Some(!allowed.contains(&rows)), note).observing(Some(rows.into())))
        }))
    }
}

impl Rule for RowCountMatch {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let theirs = binder.reference(&self.table)?.relation.table.rows();
        let Self { table, tolerance } = self.clone();
        Ok(BoundCheck::whole_table(move |findings| {
            let ours = findings.tally.evaluated;
            let differs = tolerance.compare_share(ours.abs_diff(theirs), theirs).is_gt();
            let note = format!(
                "{}, and {table} has {}{}",
                counted(ours, "row"),
                grouped(theirs),
                wording::tolerance(&tolerance)
            );
            Ok(Conclusion::new(Some(differs), note).observing(Some(ours.into())))
        }))
    }
}
