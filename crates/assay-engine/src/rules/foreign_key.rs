//! `foreign_key`.

use assay_model::ReferenceRows;
use assay_model::builtin::ForeignKey;

use super::Rule;
use super::operand::fails_unless;
use crate::bind::{Binder, BoundCheck};
use crate::error::Result;
use crate::lookup::NullKeys;
use crate::table::{Needs, View};
use crate::values::Term;

impl Rule for ForeignKey {
    fn reads(&self, needs: &Needs) {
        needs.columns_of(&self.table, &self.references);
    }

    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let whole = binder.reference(&self.table)?;
        let (reference, among) = match self.rows {
            ReferenceRows::All => (whole, ""),
            ReferenceRows::Accepted => (View::accepted(whole.relation), "the accepted rows of "),
        };
        let pairs = column_pairs(binder, &reference, self.columns.iter().zip(&self.references))?;
        let found = binder.probe_rows(&reference, &pairs, NullKeys::NeverMatch)?.found();
        let failure = format!("have no match in {among}{}({})", self.table, self.references.join(", "));
        Ok(BoundCheck::rows(fails_unless(pairs.iter().map(|(ours, _)| ours), found), failure))
    }
}

/// The values of columns of the monitored table, each with those of its counterpart in a reference.
pub(crate) fn column_pairs<'a>(
    binder: &mut Binder,
    reference: &View,
    names: impl IntoIterator<Item = (&'a String, &'a String)>,
) -> Result<Vec<(Term, Term)>> {
    let pair = |(ours, theirs): (&String, &String)| {
        let (ours, theirs) = (binder.column(ours)?, binder.reference_column(reference, theirs)?);
        Ok((ours.value(), theirs.value()))
    };
    names.into_iter().map(pair).collect()
}
