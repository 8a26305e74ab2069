//! Plans rule SQL into lookups and verdicts.

use std::sync::Arc;

use assay_sql::{Binding, Template};
use datafusion::logical_expr::Expr;
use indexmap::IndexMap;

use crate::bind::{Binder, BoundCheck};
use crate::error::{Error, Result};
use crate::lookup::Figure;

pub(crate) fn predicate(_: &mut Binder, _: &Template, _: &IndexMap<String, Binding>) -> Result<Expr> {
    Err(Error::rule("SQL cannot be planned yet"))
}

pub(crate) fn rule(_: &mut Binder, _: &Template, _: &IndexMap<String, Binding>) -> Result<BoundCheck> {
    Err(Error::rule("SQL cannot be planned yet"))
}

pub(crate) fn cell(_: &mut Binder, _: &Template) -> Result<Arc<Figure>> {
    Err(Error::rule("SQL cannot be planned yet"))
}
