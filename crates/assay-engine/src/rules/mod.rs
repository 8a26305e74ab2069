//! The built-in rules. Their arguments and documentation are declared in `assay_model::builtin`.

mod aggregate;
mod aggregate_match;
mod compare;
mod convertible;
pub(crate) mod dataset_match;
pub(crate) mod foreign_key;
mod freshness;
mod has_format;
mod has_schema;
mod in_range;
mod length;
mod lists;
pub(crate) mod measured;
pub(crate) mod operand;
mod patterns;
mod presence;
mod recency;
mod rolling;
mod row_count;
pub(crate) mod schema;
mod schema_match;
mod unique;
pub(crate) mod wording;

use assay_model::Builtin;

pub(crate) use convertible::declared_type;

use crate::bind::{Binder, BoundCheck};
use crate::error::Result;
use crate::table::Needs;

trait Rule {
    /// Names the columns that it reads, beyond those in its check's default name.
    fn reads(&self, _needs: &Needs) {}

    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck>;
}

pub(crate) fn reads(builtin: &Builtin, needs: &Needs) {
    needs.columns(builtin.columns());
    rule(builtin).reads(needs);
}

pub(crate) fn bind(builtin: &Builtin, binder: &mut Binder) -> Result<BoundCheck> {
    rule(builtin).bind(binder)
}

fn rule(builtin: &Builtin) -> &dyn Rule {
    match builtin {
        Builtin::Aggregate(rule) => rule,
        Builtin::AggregateMatch(rule) => rule,
        Builtin::Compare(rule) => rule,
        Builtin::Convertible(rule) => rule,
        Builtin::DatasetMatch(rule) => rule,
        Builtin::ForeignKey(rule) => rule,
        Builtin::Freshness(rule) => rule,
        Builtin::HasFormat(rule) => rule,
        Builtin::HasSchema(rule) => rule,
        Builtin::InList(rule) => rule,
        Builtin::InRange(rule) => rule,
        Builtin::IsNull(rule) => rule,
        Builtin::Length(rule) => rule,
        Builtin::Matches(rule) => rule,
        Builtin::MaxAge(rule) => rule,
        Builtin::NotBlank(rule) => rule,
        Builtin::NotInFuture(rule) => rule,
        Builtin::NotInList(rule) => rule,
        Builtin::NotMatches(rule) => rule,
        Builtin::NotNull(rule) => rule,
        Builtin::Rolling(rule) => rule,
        Builtin::RowCount(rule) => rule,
        Builtin::RowCountMatch(rule) => rule,
        Builtin::SchemaMatch(rule) => rule,
        Builtin::Unique(rule) => rule,
    }
}
