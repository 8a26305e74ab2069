//! Rule SQL becomes lookups and verdicts.
//!
//! `assay-sql` has resolved every name by now, so the syntax tree is planned here directly, and not by DataFusion's SQL
//! planner: that one would apply its own coercions, and it refuses many subqueries.

mod dataset_query;
mod expr;
mod functions;
mod judged_row;
mod outcome;
mod partners;
mod plan;
mod planner;
mod predicate;
mod syntax;

use std::sync::Arc;

use assay_sql::{Binding, Bound, INPUT_VIEW, Shape, Template};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{Expr, lit};
use indexmap::IndexMap;

use self::judged_row::JudgedRow;
use self::plan::Frame;
use self::planner::{Input, Planner};
use self::predicate::Predicate;
use crate::bind::{Binder, BoundCheck, Conclusion};
use crate::error::{Error, Result};
use crate::lookup::{Figure, probes_in};
use crate::table::TableColumn;
use crate::values::{Kind, Term, keys};

type Slots = IndexMap<String, Binding>;

/// A filter: TRUE for the monitored rows that it keeps.
pub(crate) fn predicate(binder: &mut Binder, template: &Template, slots: &Slots) -> Result<Expr> {
    let (bound, planner) = prepare(binder, template, slots)?;
    Predicate::of(&bound.query)?
        .holds(&planner, &mut JudgedRow::new(binder, planner.table(INPUT_VIEW)?, &planner.names))
}

pub(crate) fn rule(binder: &mut Binder, template: &Template, slots: &Slots) -> Result<BoundCheck> {
    let (bound, planner) = prepare(binder, template, slots)?;
    if template.shape() == Shape::Predicate {
        let mut row = JudgedRow::new(binder, planner.table(INPUT_VIEW)?, &planner.names);
        return Predicate::of(&bound.query)?.check(&planner, &mut row, "break the rule".to_owned());
    }
    let mut table = planner.query(&bound.query, &Frame::unit(&planner.names)?)?;
    let fails = bound.condition.map(|place| condition(&table.columns[place])).transpose()?;
    if let (Shape::DatasetQuery, Some(fails)) = (template.shape(), &fails) {
        return dataset_query::check(binder, table, bound.condition, fails.clone());
    }

    let mut ours = Vec::new();
    for &(column, place) in &bound.merge_on {
        let (our_key, their_key) = keys::pair(&value(&binder.column_at(column)?), &table.columns[place])?;
        table.frame.key_by(&[their_key])?;
        ours.push(our_key);
    }
    let mut row = JudgedRow::new(binder, planner.table(INPUT_VIEW)?, &planner.names);
    let verdict = outcome::worst(&mut row, &ours, table.frame, fails.unwrap_or(lit(true)))?;
    Ok(match template.shape() {
        Shape::Violations => violations(verdict),
        Shape::GoodRows => BoundCheck::rows(verdict.is_null(), "are not returned by the query"),
        _ => BoundCheck::rows(verdict, "break the rule"),
    })
}

/// DQDL's query for one cell.
pub(crate) fn cell(binder: &mut Binder, template: &Template) -> Result<Arc<Figure>> {
    let (bound, planner) = prepare(binder, template, &Slots::new())?;
    let table = planner.query(&bound.query, &Frame::unit(&planner.names)?)?;
    binder.figure(table.frame.project(table.names.into_iter().zip(table.columns))?)
}

/// A query that changes its merge columns, say by trimming them, finds violations that no row answers for.
fn violations(verdict: Expr) -> BoundCheck {
    let returned = probes_in([&verdict]).pop();
    BoundCheck::rows(verdict.is_true(), "are returned by the query").concluding(move |found| {
        let batches = returned.iter().flat_map(|probe| probe.lookup.batches()).flatten();
        let has_keys = batches.flatten().any(|ranks| !ranks[0].is_empty());
        let note = "the query returned rows, but their `merge_on` values are those of no checked row";
        Ok(Conclusion {
            notes: Vec::from_iter((has_keys && found.tally.failed == 0).then(|| note.to_owned())),
            ..Conclusion::default()
        })
    })
}

fn condition(column: &Term) -> Result<Expr> {
    match column.kind() {
        Kind::Boolean | Kind::Null => expr::to_boolean(column),
        other => Err(Error::rule(format!(
            "`condition` must be a boolean that is TRUE where the data is bad, but it is {}",
            other.noun()
        ))),
    }
}

/// Resolves the names, and tells the binder of every column that is read.
fn prepare(binder: &mut Binder, template: &Template, slots: &Slots) -> Result<(Bound, Planner)> {
    let (project, monitored) = (binder.project, binder.table);
    let tables = project.table_names(monitored);
    let mut views = IndexMap::from([(INPUT_VIEW.to_owned(), binder.view().clone())]);
    for table in template.tables(&tables)? {
        views.insert(table.clone(), binder.reference(&table)?);
    }
    let names = |table: &str| {
        let view = views.get(if table == monitored.name { INPUT_VIEW } else { table });
        view.map(|view| view.relation.table.names().to_vec()).ok_or_else(|| format!("there is no table `{table}`"))
    };
    let bound = template.bind(slots, &tables, &names)?;

    let mut inputs = IndexMap::new();
    for (table, view) in views {
        let mut columns = Vec::new();
        for &index in bound.reads.get(&table).into_iter().flatten() {
            let column = if table == INPUT_VIEW { binder.column_at(index)? } else { view.relation.column_at(index)? };
            binder.note_read(&column);
            columns.push((column.name().to_owned(), value(&column)));
        }
        inputs.insert(table, Input { view, columns });
    }
    let planner = Planner::new(&bound.query, inputs, binder.context());
    Ok((bound, planner))
}

/// A column with no values has no type either, so that an empty load fits any rule.
fn value(column: &TableColumn) -> Term {
    let is_untyped = column.info.all_null && column.info.declared.is_none() && column.value().kind() == Kind::Text;
    if is_untyped { Term::constant(ScalarValue::Null) } else { column.value() }
}
