//! `has_schema`.

use assay_model::builtin::HasSchema;
use assay_model::{ExpectedColumn, Extra, counted};

use super::Rule;
use super::schema::{Differences, Expected, SeenType};
use crate::bind::{Binder, BoundCheck, Conclusion};
use crate::error::Result;
use crate::table::Needs;
use crate::values::figures::Aggregator;

impl Rule for HasSchema {
    fn reads(&self, needs: &Needs) {
        let looked_at = self.columns.iter().filter(|column| column.column_type.is_some() || !column.nullable);
        needs.columns(looked_at.map(|column| &column.name));
    }

    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let expect = |column: &ExpectedColumn| Expected {
            name: column.name.clone(),
            of_type: column.column_type.map(SeenType::stated),
            is_optional: column.optional,
        };
        let mut differences = Differences::between(binder.relation(), &Vec::from_iter(self.columns.iter().map(expect)));
        if self.extra == Extra::Allow {
            differences.extra.clear();
        }
        let mut faults = differences.notes();
        faults.extend(differences.disorder(binder.relation()).filter(|_| self.ordered));

        let required = self
            .columns
            .iter()
            .zip(differences.places)
            .filter_map(|(column, place)| place.filter(|_| !column.nullable));
        let required = required.map(|place| binder.relation().column_at(place)).collect::<Result<Vec<_>>>()?;
        let nulls = binder.measure(&binder.view().clone(), |rows| {
            required.iter().map(|column| rows.count_where(!column.arrived())).collect()
        })?;
        Ok(BoundCheck::whole_table(move |_| {
            let counts = required.iter().zip(nulls.readings()?).filter(|(_, nulls)| nulls.count() > 0);
            let holes = counts.map(|(column, nulls)| {
                format!("{} is not nullable, and has {}", column.name(), counted(nulls.count(), "NULL"))
            });
            Ok(Conclusion::of_faults(faults.iter().cloned().chain(holes).collect(), "the columns are as listed"))
        }))
    }
}
