//! A rule's SQL, ready to bind.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use sqlparser::ast::{self, Expr, Query, SelectItem};

use crate::limits::with_deep_stack;
use crate::parse::Source;
use crate::references::{self, Reference, Target};
use crate::shape::no_input_view;
use crate::{Binding, Bound, Condition, Dialect, Join, QueryLevel, Shape, SqlError, TableNames};
use crate::{bind, builder, dialect, guard, join, tree};

const INPUT_VIEW_SLOT: &str = "input_view";

/// SQL that is parsed and known to be one read-only query of a given shape. It needs no data.
#[derive(Clone)]
pub struct Template {
    pub(crate) shape: Shape,
    pub(crate) dialect: Dialect,
    /// Still in its dialect, because a rewrite may depend on a slot's value, such as a date format.
    pub(crate) query: Arc<Query>,
    /// Slots without their braces, or column names.
    pub(crate) merge_on: Vec<String>,
    text: String,
    slots: Vec<String>,
    references: Vec<Reference>,
    row_filter: Option<Box<Template>>,
}

/// A syntax tree that hasn't been checked yet.
pub(crate) struct Draft {
    pub(crate) shape: Shape,
    pub(crate) query: Query,
    pub(crate) slots: IndexSet<String>,
    pub(crate) merge_on: Vec<String>,
}

impl Draft {
    pub(crate) fn predicate(valid: Expr, joins: Vec<ast::Join>, slots: IndexSet<String>) -> Self {
        let output = SelectItem::ExprWithAlias { expr: valid, alias: tree::quoted("valid") };
        let query = tree::select_from_view(vec![output], joins, Vec::new());
        Self { shape: Shape::Predicate, query, slots, merge_on: Vec::new() }
    }

    fn query(source: &Source, shape: Shape, merge_on: &[String]) -> Result<Self, SqlError> {
        Ok(Self { shape, query: source.query()?, slots: source.slots().clone(), merge_on: merge_on.to_vec() })
    }

    pub(crate) fn finish(self, text: &str, dialect: Dialect) -> Result<Template, SqlError> {
        let Self { shape, mut query, mut slots, merge_on } = self;
        guard::check(&mut query)?;
        let view_name = matches!(shape, Shape::Cell | Shape::GoodRows).then_some("primary");
        let references = references::collect(&mut query, view_name)?;

        slots.extend(merge_on.iter().filter_map(|key| tree::braced_name(key)).map(str::to_owned));
        slots.shift_remove(INPUT_VIEW_SLOT);
        let merge_on: IndexSet<_> =
            merge_on.iter().map(|key| tree::braced_name(key).unwrap_or(key).to_owned()).collect();
        let merge_on = Vec::from_iter(merge_on);

        let mut rewritten = query.clone();
        dialect::rewrite(&mut rewritten, dialect, dialect::Slots::Unfilled)?;
        let reads_view =
            |reference: &Reference| reference.reaches_result && reference.name.iter().all(tree::is_input_view);
        if shape.has_condition() && !references.iter().any(reads_view) {
            return Err(no_input_view());
        }
        shape.check(&rewritten, &merge_on)?;
        let (query, text, slots) = (Arc::new(query), text.to_owned(), Vec::from_iter(slots));
        Ok(Template { shape, dialect, query, merge_on, text, slots, references, row_filter: None })
    }
}

impl Template {
    /// A filter: a predicate with no slots and no joins.
    pub fn filter(text: &str, dialect: Dialect) -> Result<Self, SqlError> {
        with_deep_stack(|| {
            let source = Source::new(text, dialect)?;
            refuse_slots(&source, "a filter")?;
            let only_a_condition = |found| {
                SqlError::new("filter-shape", format!("a filter is one condition, but this has {found}"))
                    .with_help("to look at another table, write `column IN (SELECT …)` or `EXISTS (SELECT …)`")
            };
            if source.starts_as_query() {
                return Err(only_a_condition("a whole `SELECT`"));
            }
            let (keep, joins) = source.predicate()?;
            if !joins.is_empty() {
                return Err(only_a_condition("a join"));
            }
            Draft::predicate(keep, joins, IndexSet::new()).finish(text, dialect)
        })
    }

    /// A rule's `sql`: a predicate with trailing or declared joins, or a full query.
    pub fn rule(
        text: &str,
        dialect: Dialect,
        joins: &[Join],
        level: Option<QueryLevel>,
        merge_on: &[String],
    ) -> Result<Self, SqlError> {
        with_deep_stack(|| {
            let source = Source::new(text, dialect)?;
            let level = level.or((!merge_on.is_empty()).then_some(QueryLevel::Row));
            // `(SELECT …)` is a query and a predicate alike, so `level` decides.
            if !(source.starts_as_query() || level.is_some() && source.query().is_ok()) {
                let (valid, typed) = source.predicate()?;
                if level == Some(QueryLevel::Dataset) {
                    let error =
                        SqlError::new("dataset-predicate", "`level: dataset` needs a full query, not a predicate");
                    return Err(
                        error.with_help("write `SELECT … AS condition FROM {{input_view}}`; TRUE then means fail")
                    );
                }
                let mut slots = source.slots().clone();
                slots.extend(joins.iter().flat_map(Join::slots).map(str::to_owned));
                let draft = Draft::predicate(valid, join::combine(joins, typed)?, slots);
                return Draft { merge_on: merge_on.to_vec(), ..draft }.finish(text, dialect);
            }
            let shape = if level == Some(QueryLevel::Row) { Shape::RowQuery } else { Shape::DatasetQuery };
            let mut draft = Draft::query(&source, shape, merge_on)?;
            if level.is_none() {
                guard::check(&mut draft.query)?;
                let error = SqlError::new(
                    "missing-level",
                    "a full query needs `level: dataset`, or `level: row` with `merge_on`",
                );
                return Err(error.with_help("a query that returns only the bad rows goes under `violations`"));
            }
            if !joins.is_empty() {
                let error = SqlError::new("joins-with-query", "`joins` goes with a predicate, not with a full query");
                return Err(error.with_help("write the join in the query's `FROM`"));
            }
            draft.finish(text, dialect)
        })
    }

    /// Whether a rule's `sql` starts as a full query does, even if the rest of it is wrong.
    pub fn is_query(text: &str, dialect: Dialect) -> bool {
        Source::new(text, dialect).is_ok_and(|source| source.starts_as_query())
    }

    /// A rule's `violations`: a query that returns the merge columns of the rows that fail.
    pub fn violations(text: &str, dialect: Dialect, merge_on: &[String]) -> Result<Self, SqlError> {
        with_deep_stack(|| {
            Draft::query(&Source::new(text, dialect)?, Shape::Violations, merge_on)?.finish(text, dialect)
        })
    }

    /// A rule's `condition`: a predicate, a row-level query if it groups, or a dataset-level one if it only aggregates.
    pub fn builder(condition: &Condition) -> Result<Self, SqlError> {
        with_deep_stack(|| {
            let mut template = builder::rule(condition)?;
            if let Some(filter) = &condition.filter {
                let filter = builder::filter(filter)?;
                let slots: IndexSet<_> = template.slots.iter().chain(&filter.slots).cloned().collect();
                template.slots = Vec::from_iter(slots);
                template.row_filter = Some(Box::new(filter));
            }
            Ok(template)
        })
    }

    /// DQDL's `CustomSql`, as a [`Shape::Cell`] or [`Shape::GoodRows`]: Spark SQL, where `primary` is the input view.
    pub fn custom_sql(text: &str, shape: Shape) -> Result<Self, SqlError> {
        with_deep_stack(|| {
            let source = Source::new(text, Dialect::Spark)?;
            refuse_slots(&source, "`CustomSql`")?;
            Draft::query(&source, shape, &[])?.finish(text, Dialect::Spark)
        })
    }

    /// What the query's rows mean.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The slots in order of first use, without `input_view`.
    pub fn slots(&self) -> &[String] {
        &self.slots
    }

    /// The SQL as it was written, or as the builder's tree spells it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The builder's `filter`, which leaves rows out as a check's filter does. It may hold slots.
    pub fn row_filter(&self) -> Option<&Template> {
        self.row_filter.as_deref()
    }

    /// The project tables that the SQL reads, apart from the input view.
    pub fn tables(&self, tables: &TableNames) -> Result<Vec<String>, SqlError> {
        let mut read = IndexSet::new();
        let mut reads_view = false;
        for reference in &self.references {
            match references::resolve(&reference.name, tables, self.shape == Shape::Violations)? {
                Target::InputView => reads_view |= reference.reaches_result,
                Target::Project(table) => read.extend([table.to_owned()]),
            }
        }
        if self.shape == Shape::Violations && !reads_view {
            return Err(no_input_view());
        }
        Ok(Vec::from_iter(read))
    }

    /// Fills the slots and resolves every name. A slot with no binding is the column of its own name.
    ///
    /// `columns` gives the column names of a project table, the monitored one included, or says why it can't.
    pub fn bind(
        &self,
        slots: &IndexMap<String, Binding>,
        tables: &TableNames,
        columns: &dyn Fn(&str) -> Result<Vec<String>, String>,
    ) -> Result<Bound, SqlError> {
        with_deep_stack(|| bind::bind(self, slots, tables, columns))
    }
}

impl std::fmt::Debug for Template {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Template").field("shape", &self.shape).field("text", &self.text).finish_non_exhaustive()
    }
}

fn refuse_slots(source: &Source, place: &str) -> Result<(), SqlError> {
    match source.slots().first() {
        None => Ok(()),
        Some(slot) => {
            Err(SqlError::new("misplaced-slot", format!("{place} takes no slots, but this has `{{{{{slot}}}}}`"))
                .with_help("write the column's or the table's own name"))
        }
    }
}
