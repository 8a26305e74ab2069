//! Which rows a check's verdict depends on. It says what a part of a table can show.

use assay_dqdl::Marks;
use assay_model::{Body, Builtin, Check, Level};
use assay_sql::{INPUT_VIEW, Shape, Template};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Each row is judged by its own values, and by other tables.
    OwnRow,
    /// A row's verdict may depend on the table's other rows.
    OtherRows,
    /// The verdict is on the table as a whole.
    WholeTable,
}

const DQDL_OWN_ROW: [&str; 7] = [
    "ColumnDataType",
    "ColumnLength",
    "ColumnValues",
    "Completeness",
    "DataFreshness",
    "IsComplete",
    "ReferentialIntegrity",
];

impl Reach {
    pub(crate) fn of(check: &Check, table: &str) -> Self {
        let reads_table = |sql: &Template| sql.text().contains(INPUT_VIEW);
        let is_reflexive = check.references.iter().any(|name| name == table) || check.filter.iter().any(reads_table);
        let own_row = if is_reflexive { Self::OtherRows } else { Self::OwnRow };
        match &check.body {
            Body::DeclaredType { .. } | Body::Builtin(Builtin::ForeignKey(_)) => own_row,
            Body::Builtin(_) if check.level == Level::Row => own_row,
            Body::Builtin(Builtin::Aggregate(rule)) if rule.group_by.is_empty() => Self::WholeTable,
            Body::Builtin(
                Builtin::AggregateMatch(_)
                | Builtin::Freshness(_)
                | Builtin::HasSchema(_)
                | Builtin::RowCount(_)
                | Builtin::RowCountMatch(_)
                | Builtin::SchemaMatch(_),
            ) => Self::WholeTable,
            Body::Sql { template, .. } if template.shape() == Shape::DatasetQuery => Self::WholeTable,
            Body::Sql { template, .. } if template.shape() == Shape::Predicate && !reads_table(template) => own_row,
            Body::Dqdl(rule) if DQDL_OWN_ROW.contains(&rule.type_name()) => own_row,
            Body::Dqdl(rule) if rule.test.assertions().iter().all(|it| it.metric.measure.marks() == Marks::Nothing) => {
                Self::WholeTable
            }
            _ => Self::OtherRows,
        }
    }
}
