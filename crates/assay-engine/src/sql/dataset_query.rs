//! A query whose one row is a verdict on the whole table.

use datafusion::logical_expr::Expr;

use super::plan::Table;
use crate::bind::{Binder, BoundCheck, Conclusion};
use crate::error::Result;
use crate::values::Term;

/// The columns beside `condition` that a message shows.
const MOST_FIGURES: usize = 5;

/// The query's other columns are its figures, and the first of them is what the check observed.
pub(super) fn check(binder: &mut Binder, table: Table, condition: Option<usize>, fails: Expr) -> Result<BoundCheck> {
    let shown = if binder.reads_sensitive() { 0 } else { MOST_FIGURES };
    let columns = table.names.into_iter().zip(table.columns).enumerate();
    let figures = columns.filter(|(place, _)| Some(*place) != condition).map(|(_, figure)| figure).take(shown);
    let (names, values): (Vec<_>, Vec<_>) = figures.unzip();
    let outputs =
        [Term::boolean(fails)].into_iter().chain(values).map(|value| (table.frame.names.fresh("output"), value));
    let figure = binder.figure(table.frame.project(outputs)?)?;

    Ok(BoundCheck::whole_table(move |_| {
        let readings = figure.readings()?;
        let fails = readings[0].boolean();
        let outcome = fails.map_or("NULL", |fails| if fails { "TRUE" } else { "FALSE" });
        let figures = names.iter().zip(&readings[1..]).map(|(name, value)| format!("; {name} is {}", value.text()));
        let note = format!("the query's condition is {outcome}{}", figures.collect::<String>());
        Ok(Conclusion::new(fails, note).observing(readings.get(1).and_then(|first| first.json())))
    }))
}
