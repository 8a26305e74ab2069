//! How built-in rules take their values: NULL is unknown, and a value that doesn't convert fails.

use assay_model::Literal;
use datafusion::logical_expr::Expr;

use super::wording;
use crate::bind::Binder;
use crate::error::Result;
use crate::table::TableColumn;
use crate::values::compare::{is_nan, within};
use crate::values::conversion::{OnBad, to_instant};
use crate::values::logic::{all, any, only_where};
use crate::values::{Kind, Term};

/// The verdict that a row fails unless `valid` is TRUE, and is unknown if any of `values` is NULL.
pub(crate) fn fails_unless<'a>(values: impl IntoIterator<Item = &'a Term>, valid: Expr) -> Expr {
    only_where(all(values.into_iter().map(|value| value.expr.clone().is_not_null())), !valid.is_true())
}

/// The column's values for a rule that wants `family`. A type that was only inferred doesn't stand in the way: if it
/// is another, the values are text again.
pub(crate) fn wanting(column: &TableColumn, family: fn(Kind) -> bool) -> Term {
    let value = column.value();
    if family(value.kind()) || !column.info.inferred { value } else { value.text() }
}

/// The column's values as instants; NULL where one doesn't convert.
pub(crate) fn instants(column: &TableColumn) -> Result<Term> {
    to_instant(&wanting(column, Kind::is_instant), OnBad::Null).map_err(|error| error.about(column.name()))
}

/// Whether any of these columns holds a value that fails its declared type; `None` if none can. Such a value reads as
/// NULL, so a rule to which NULL is a group or a partner has to tell the two apart.
pub(super) fn has_invalid<'a>(
    binder: &mut Binder,
    names: impl IntoIterator<Item = &'a String>,
) -> Result<Option<Expr>> {
    let columns = names.into_iter().map(|name| binder.column(name)).collect::<Result<Vec<_>>>()?;
    let tests: Vec<_> = columns.iter().filter_map(TableColumn::invalid).collect();
    Ok((!tests.is_empty()).then(|| any(tests)))
}

/// Inclusive bounds that are both numbers or both instants.
pub(super) struct Bounds {
    min: Option<Term>,
    max: Option<Term>,
    /// For messages: "between 1 and 5".
    pub wording: String,
}

impl Bounds {
    pub fn new(min: Option<&Literal>, max: Option<&Literal>) -> Result<Self> {
        let term = |literal: &Literal| match literal {
            Literal::Text(text) => to_instant(&Term::of_text(text), OnBad::Error),
            other => Term::of_literal(other),
        };
        let wording = wording::range(min.map(wording::bare), max.map(wording::bare));
        Ok(Self { min: min.map(term).transpose()?, max: max.map(term).transpose()?, wording })
    }

    pub fn are_instants(&self) -> bool {
        self.min.iter().chain(&self.max).any(|bound| bound.kind().is_instant())
    }

    /// NULL for NULL and for text that doesn't convert. NaN is outside.
    pub fn contain(&self, value: &Term) -> Result<Expr> {
        let inside = within(value, self.min.as_ref(), self.max.as_ref(), OnBad::Null)?;
        // NaN is above every number, so a `max` keeps it out already.
        let nan = if self.max.is_some() || self.are_instants() { None } else { is_nan(value)? };
        Ok(nan.into_iter().fold(inside, |inside, nan| inside.and(!nan)))
    }
}
