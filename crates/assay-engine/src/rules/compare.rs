//! `compare`.

use assay_model::builtin::{self, Compare};
use datafusion::logical_expr::{Operator, lit};

use super::Rule;
use super::operand::fails_unless;
use crate::bind::{Binder, BoundCheck};
use crate::error::Result;
use crate::table::Needs;
use crate::values::compare::{compare, is_nan};
use crate::values::conversion::OnBad;

impl Rule for Compare {
    fn reads(&self, needs: &Needs) {
        needs.columns([&self.other]);
    }

    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let (column, other) = (binder.column(&self.column)?, binder.column(&self.other)?);
        let (left, right) = (column.value(), other.value());
        let operator = match self.op {
            builtin::Operator::Eq => Operator::Eq,
            builtin::Operator::NotEq => Operator::NotEq,
            builtin::Operator::Lt => Operator::Lt,
            builtin::Operator::LtEq => Operator::LtEq,
            builtin::Operator::Gt => Operator::Gt,
            builtin::Operator::GtEq => Operator::GtEq,
        };
        let claim = format!("{} {} {}", column.name(), self.op.as_str(), other.name());
        let mut holds = compare(&left, operator, &right, OnBad::Null).map_err(|error| error.about(&claim))?;
        // NaN is neither above nor below a number.
        if !matches!(operator, Operator::Eq | Operator::NotEq)
            && let nans @ ([Some(_), _] | [_, Some(_)]) = [is_nan(&left)?, is_nan(&right)?]
        {
            let [left, right] = nans.map(|nan| nan.unwrap_or(lit(false)));
            holds = holds.and(left.eq(right));
        }
        Ok(BoundCheck::rows(fails_unless([&left, &right], holds), format!("break {claim}")))
    }
}
