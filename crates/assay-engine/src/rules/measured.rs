//! A column's values, made ready for one of the figures that rules take.

use std::sync::Arc;

use assay_model::{Function, counted};
use datafusion::logical_expr::{Expr, lit};

use super::operand::{Bounds, instants, wanting};
use crate::MASK;
use crate::error::Result;
use crate::lookup::Probe;
use crate::table::TableColumn;
use crate::values::compare::is_nan;
use crate::values::conversion::{OnBad, to_number};
use crate::values::figures::{Aggregator, spelled};
use crate::values::logic::{any, choose};
use crate::values::text::joined;
use crate::values::{Kind, TEXT, Term};

pub(crate) struct Measured {
    pub function: Function,
    pub value: Term,
    /// Whether the value is NaN or doesn't convert, which fails any figure that it belongs in.
    pub is_spoiled: Option<Expr>,
    /// Whether the figure says something of a sensitive column's values.
    pub is_sensitive: bool,
    /// For messages: "the avg of total".
    pub wording: String,
}

/// A figure, and how many values spoil it.
pub(crate) struct Figured {
    pub figure: Term,
    pub spoilers: Term,
}

impl Measured {
    pub fn new(column: &TableColumn, function: Function, as_instants: bool) -> Result<Self> {
        let is_count = matches!(function, Function::Count | Function::CountDistinct);
        let (written, value) = match function {
            _ if is_count => (column.value(), column.value()),
            Function::Min | Function::Max if as_instants => (wanting(column, Kind::is_instant), instants(column)?),
            _ => {
                let written = wanting(column, Kind::is_number);
                let value = to_number(&written, OnBad::Null).map_err(|error| error.about(column.name()))?;
                (written, value)
            }
        };
        let is_spoiled = match written.kind() {
            _ if is_count => None,
            Kind::Text => Some(written.expr.is_not_null().and(value.expr.clone().is_null())),
            _ => is_nan(&value)?,
        };
        let wording = format!("the {} of {}", function.as_str(), column.name());
        Ok(Self { function, value, is_spoiled, is_sensitive: column.info.sensitive && !is_count, wording })
    }

    pub fn over(&self, rows: &mut impl Aggregator) -> Result<Figured> {
        Ok(Figured { figure: rows.figure(self.function, &self.value)?, spoilers: self.spoilers(rows)? })
    }

    pub fn spoilers(&self, rows: &mut impl Aggregator) -> Result<Term> {
        self.is_spoiled
            .clone()
            .map_or_else(|| Ok(Term::constant(0i64.into())), |is_spoiled| rows.count_where(is_spoiled))
    }

    /// The sentence for a figure that has spoilers.
    pub fn spoiled_by(&self, spoilers: u64) -> String {
        let wanted = if self.value.kind().is_instant() { "a date" } else { "a number" };
        format!(
            "{} cannot be trusted: it has {} that cannot be read as {wanted}",
            self.wording,
            counted(spoilers, "value")
        )
    }

    /// Text about a failing row's group or window.
    pub fn detail(&self, figured: &Figured) -> Term {
        let name = self.function.as_str();
        let shown = if self.is_sensitive { Term::of_text(MASK) } else { spelled(&figured.figure) };
        let stated = joined(" ", vec![Term::of_text(&format!("{name} is")).expr, shown.expr]);
        let spoiled = Term::of_text(&format!("{name} takes in a value that is NaN or doesn't convert")).expr;
        Term::new(choose([(figured.is_spoiled(), spoiled)], Some(stated)), TEXT)
    }
}

impl Figured {
    /// The same two, from a lookup that has them after its verdict.
    pub fn fetched(probe: &Arc<Probe>, like: &Self) -> Self {
        Self {
            figure: probe.column(1, like.figure.data_type.clone()),
            spoilers: probe.column(2, like.spoilers.data_type.clone()),
        }
    }

    /// NULL if there is no figure.
    pub(super) fn fails(&self, bounds: &Bounds) -> Result<Term> {
        Ok(Term::boolean(any([self.is_spoiled(), !bounds.contain(&self.figure)?])))
    }

    fn is_spoiled(&self) -> Expr {
        self.spoilers.expr.clone().gt(lit(0i64))
    }
}
