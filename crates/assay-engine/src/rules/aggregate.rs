//! `aggregate`.

use arrow::datatypes::DataType;
use assay_model::builtin::Aggregate;

use super::measured::{Figured, Measured};
use super::operand::{Bounds, has_invalid};
use super::{Rule, wording};
use crate::bind::{Binder, BoundCheck, Conclusion, Grouping};
use crate::error::Result;
use crate::lookup::{NullKeys, Source};
use crate::table::Needs;
use crate::values::Term;
use crate::values::logic::unless;

impl Rule for Aggregate {
    fn reads(&self, needs: &Needs) {
        needs.columns(&self.group_by);
    }

    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let bounds = Bounds::new(self.min.as_ref(), self.max.as_ref())?;
        let measured = Measured::new(&binder.column(&self.column)?, self.function, bounds.are_instants())?;
        if self.group_by.is_empty() {
            of_table(measured, bounds, binder)
        } else {
            by_group(&measured, &bounds, &self.group_by, binder)
        }
    }
}

fn of_table(measured: Measured, bounds: Bounds, binder: &mut Binder) -> Result<BoundCheck> {
    let measures = binder.measure(&binder.view().clone(), |rows| {
        let figured = measured.over(rows)?;
        Ok(vec![figured.fails(&bounds)?, figured.figure, figured.spoilers])
    })?;
    Ok(BoundCheck::whole_table(move |_| {
        let [fails, figure, spoilers] = measures.array()?;
        if spoilers.count() > 0 {
            return Ok(Conclusion::new(Some(true), measured.spoiled_by(spoilers.count())));
        }
        let note = format!(
            "{} is {}; expected {}",
            measured.wording,
            wording::figure(&figure, measured.is_sensitive),
            bounds.wording
        );
        Ok(Conclusion::new(fails.boolean(), note).observing(figure.json().filter(|_| !measured.is_sensitive)))
    }))
}

fn by_group(measured: &Measured, bounds: &Bounds, group_by: &[String], binder: &mut Binder) -> Result<BoundCheck> {
    let columns = group_by.iter().map(|name| binder.column(name)).collect::<Result<Vec<_>>>()?;
    let invalid = has_invalid(binder, group_by)?;
    let keys: Vec<_> = columns.iter().map(|column| column.value()).chain(invalid.clone().map(Term::boolean)).collect();
    let mut groups = Grouping::new(binder.view(), &keys);
    let figured = measured.over(&mut groups)?;
    let plan = groups.plan([&figured.fails(bounds)?, &figured.figure, &figured.spoilers])?;
    let probe = binder.probe(Source::Keyed { plan, keys: keys.len() }, NullKeys::Match, groups.keys());
    let failure =
        format!("are in a group by {} where {} is not {}", group_by.join(", "), measured.wording, bounds.wording);
    Ok(BoundCheck {
        detail: Some(measured.detail(&Figured::fetched(&probe, &figured)).expr),
        cause: Some(columns.iter().map(|column| column.index).collect()),
        ..BoundCheck::rows(unless(invalid, probe.column(0, DataType::Boolean).expr), failure)
    })
}
