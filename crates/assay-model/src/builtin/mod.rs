//! The built-in rules, a file each.
//!
//! A rule's struct is its `with`. That struct and its doc comments feed validation, the JSON Schema and the reference
//! page, so a new rule is one file and its two lines here.

mod arguments;
mod catalogue;
mod configured;

mod aggregate;
mod aggregate_match;
mod compare;
mod convertible;
mod dataset_match;
mod foreign_key;
mod freshness;
mod has_format;
mod has_schema;
mod in_list;
mod in_range;
mod is_null;
mod length;
mod matches;
mod max_age;
mod not_blank;
mod not_in_future;
mod not_in_list;
mod not_matches;
mod not_null;
mod rolling;
mod row_count;
mod row_count_match;
mod schema_match;
mod unique;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;

pub use aggregate::Function;
pub(crate) use arguments::{Arguments, find_table, time_format_mistake};
pub use catalogue::{ArgumentDoc, RuleDoc, arguments_schema, catalogue, reference_page};
pub use compare::Operator;
pub use configured::Configured;
pub use foreign_key::ReferenceRows;
pub use has_format::TextFormat;
pub use has_schema::{ExpectedColumn, Extra};

use crate::Level;
use crate::yaml::{Documents, NodeId};

/// What a built-in's struct says about its rule.
trait Declaration: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const LEVEL: Level;
    /// The key of `with` that `each` binds.
    const EACH: Option<&str> = Some("column");

    /// The monitored table's own columns that it binds, which make its default name.
    fn columns(&self) -> Vec<&String>;

    /// Reports what the fields' types can't rule out, and fills in defaults that depend on other fields.
    fn validate(&mut self, _with: &mut Arguments) {}
}

/// A built-in rule before it has arguments.
pub(crate) struct Kind {
    pub name: &'static str,
    pub level: Level,
    pub each: Option<&'static str>,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
    /// Reads `with`. The text names it in messages.
    pub read: fn(&mut Documents, NodeId, &str) -> Option<Builtin>,
}

macro_rules! builtins {
    ($($module:ident::$rule:ident,)+) => {
        $(pub use $module::$rule;)+

        /// A built-in rule with valid arguments.
        #[derive(Debug, Clone, PartialEq)]
        pub enum Builtin {
            $(#[doc = concat!("`", stringify!($module), "`")] $rule($rule),)+
        }

        pub(crate) const KINDS: &[Kind] = &[$(Kind {
            name: $rule::NAME,
            level: $rule::LEVEL,
            each: $rule::EACH,
            schema: $rule::json_schema,
            read: |documents, with, what| documents.read(with, what).map(Builtin::$rule),
        },)+];

        impl Builtin {
            /// The monitored table's own columns that it binds.
            pub fn columns(&self) -> Vec<&String> {
                match self {
                    $(Self::$rule(rule) => rule.columns(),)+
                }
            }

            pub(crate) fn validate(&mut self, with: &mut Arguments) {
                match self {
                    $(Self::$rule(rule) => rule.validate(with),)+
                }
            }
        }
    };
}

builtins! {
    not_null::NotNull,
    not_blank::NotBlank,
    is_null::IsNull,
    in_list::InList,
    not_in_list::NotInList,
    in_range::InRange,
    length::Length,
    matches::Matches,
    not_matches::NotMatches,
    has_format::HasFormat,
    convertible::Convertible,
    compare::Compare,
    not_in_future::NotInFuture,
    max_age::MaxAge,
    unique::Unique,
    foreign_key::ForeignKey,
    row_count::RowCount,
    aggregate::Aggregate,
    rolling::Rolling,
    freshness::Freshness,
    has_schema::HasSchema,
    schema_match::SchemaMatch,
    row_count_match::RowCountMatch,
    aggregate_match::AggregateMatch,
    dataset_match::DatasetMatch,
}
