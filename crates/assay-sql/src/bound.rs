//! What binding takes and gives.

use indexmap::IndexMap;
use sqlparser::ast::Query;

use crate::Literal;

/// The name, in a bound query, of the monitored table after its filters.
pub const INPUT_VIEW: &str = "{{input_view}}";

/// The alias, in a bound predicate, of the row that is being judged.
pub const ROW_ALIAS: &str = "{{row}}";

/// What a slot stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Binding {
    /// A column, by name.
    Column(String),
    /// A value. A list expands inside `IN (…)`.
    Value(Literal),
}

/// A query with every slot filled and every name resolved.
///
/// Each table is one quoted identifier with an alias that is unique in the query, each column is `"alias"."Name"`,
/// wildcards are expanded, and the output columns of each `SELECT` have distinct aliases. A predicate is
/// `SELECT … AS "valid" FROM "{{input_view}}" AS "{{row}}"`, followed by its joins.
#[derive(Debug, Clone)]
pub struct Bound {
    /// The query to plan.
    pub query: Box<Query>,
    /// The columns read, as indexes into each table's names in order of first use, by the table's name in `query`.
    pub reads: IndexMap<String, Vec<usize>>,
    /// Pairs of a column of the monitored table and the place in the query's output that it must equal.
    pub merge_on: Vec<(usize, usize)>,
    /// The place of `condition` in the output.
    pub condition: Option<usize>,
}
