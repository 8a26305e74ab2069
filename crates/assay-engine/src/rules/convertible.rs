//! `convertible`, and the check that a declared type adds.

use assay_model::builtin::Convertible;
use datafusion::logical_expr::lit;

use super::operand::fails_unless;
use super::{Rule, wording};
use crate::bind::{Binder, BoundCheck};
use crate::error::Result;
use crate::values::conversion::{OnBad, to_column_type};
use crate::values::logic::only_where;

impl Rule for Convertible {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let is_written = column.from_text_file || column.invalid().is_some();
        let value = if is_written { column.original() } else { column.value() };
        let converted = to_column_type(&value, self.column_type, self.format.as_deref(), OnBad::Null);
        let format = self.format.as_ref().map(|format| format!(" in the format {format}")).unwrap_or_default();
        let failure = format!("have {} that is not a valid {}{format}", wording::one(column.name()), self.column_type);
        Ok(BoundCheck::rows(fails_unless([&value], converted.expr.is_not_null()), failure))
    }
}

pub(crate) fn declared_type(column: &str, binder: &mut Binder) -> Result<BoundCheck> {
    let column = binder.column(column)?;
    let declared = column.info.declared.map(|declared| declared.to_string()).unwrap_or_default();
    let verdict = only_where(column.arrived(), column.invalid().unwrap_or(lit(false)));
    Ok(BoundCheck::rows(verdict, format!("have {} that is not a valid {declared}", wording::one(column.name()))))
}
