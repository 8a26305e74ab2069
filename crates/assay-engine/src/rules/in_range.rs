//! `in_range`.

use assay_model::builtin::InRange;

use super::operand::{Bounds, fails_unless, wanting};
use super::{Rule, wording};
use crate::bind::{Binder, BoundCheck};
use crate::error::Result;
use crate::values::Kind;

impl Rule for InRange {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let bounds = Bounds::new(self.min.as_ref(), self.max.as_ref())?;
        let value = wanting(&column, if bounds.are_instants() { Kind::is_instant } else { Kind::is_number });
        let inside = bounds.contain(&value).map_err(|error| error.about(column.name()))?;
        Ok(BoundCheck::rows(
            fails_unless([&value], inside),
            format!("have {} that is not {}", wording::one(column.name()), bounds.wording),
        ))
    }
}
