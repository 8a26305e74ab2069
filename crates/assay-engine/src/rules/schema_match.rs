//! `schema_match`.

use assay_model::builtin::SchemaMatch;

use super::Rule;
use super::schema::{Differences, Expected};
use crate::bind::{Binder, BoundCheck, Conclusion};
use crate::error::Result;
use crate::table::Needs;

impl Rule for SchemaMatch {
    fn reads(&self, needs: &Needs) {
        needs.all_columns();
        needs.all_columns_of(&self.table);
    }

    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let expected = Expected::all_of(&binder.reference(&self.table)?.relation);
        let differences = Differences::between(binder.relation(), &expected);
        let mut faults = differences.notes();
        faults.extend(differences.disorder(binder.relation()).filter(|_| self.ordered));
        let conclusion = Conclusion::of_faults(faults, &format!("the columns are those of {}", self.table));
        Ok(BoundCheck::whole_table(move |_| Ok(conclusion.clone())))
    }
}
