//! Sends each kind of check to the code that understands it.

use assay_model::{Body, Check};
use assay_sql::Shape;
use indexmap::IndexMap;

use super::{Binder, BoundCheck, Verdict};
use crate::error::Result;
use crate::table::Needs;
use crate::{dqdl, rules, sql};

/// Names the columns to load for a check.
pub(super) fn reads(check: &Check, needs: &Needs) {
    check.filter.iter().for_each(|filter| needs.sql(filter, &IndexMap::new()));
    check.references.iter().for_each(|table| needs.table(table));
    match &check.body {
        Body::Builtin(rule) => rules::reads(rule, needs),
        Body::DeclaredType { column } => needs.columns([column]),
        Body::Sql { template, slots } => {
            template.row_filter().into_iter().chain([template]).for_each(|sql| needs.sql(sql, slots))
        }
        Body::Dqdl(rule) => dqdl::reads(rule, needs),
    }
}

pub(super) fn bind(check: &Check, binder: &mut Binder) -> Result<BoundCheck> {
    if let Some(filter) = &check.filter {
        binder.restrict(filter, &IndexMap::new())?;
    }
    match &check.body {
        Body::Builtin(rule) => rules::bind(rule, binder),
        Body::DeclaredType { column } => rules::declared_type(column, binder),
        Body::Dqdl(rule) => dqdl::bind(rule, binder),
        Body::Sql { template, slots } => {
            if let Some(filter) = template.row_filter() {
                binder.restrict(filter, slots)?;
            }
            let mut bound = sql::rule(binder, template, slots)?;
            if let (Shape::Predicate, Verdict::Rows(verdict)) = (template.shape(), &mut bound.verdict) {
                for verdict in bound.fallback.iter_mut().map(|fallback| &mut fallback.verdict).chain([verdict]) {
                    *verdict = binder.doubt(std::mem::take(verdict))?;
                }
            }
            Ok(bound)
        }
    }
}
