//! `ReferentialIntegrity`, `RowCountMatch` and `AggregateMatch`.

use assay_dqdl::{Aggregate, ColumnPair, Reference};
use assay_model::{counted, grouped};
use datafusion::logical_expr::Expr;

use super::gauge::{Gauge, Observation, Outcome, PASSING_SHARE};
use super::scope::Scope;
use super::statistics;
use crate::bind::{Binder, BoundCheck};
use crate::error::{Error, Result};
use crate::lookup::NullKeys;
use crate::rules::foreign_key::column_pairs;
use crate::table::View;
use crate::values::Term;
use crate::values::logic::unless;

const RATIO: &str = "their ratio";

/// All the rows of the table that an alias or a name stands for.
pub(super) fn view(reference: &Reference, binder: &mut Binder) -> Result<View> {
    let table =
        reference.resolve(&binder.project.table_names(binder.table)).map_err(|error| Error::rule(error.message))?;
    binder.reference(&table)
}

/// The values of each pair of columns.
pub(super) fn paired(reference: &View, pairs: &[ColumnPair], binder: &mut Binder) -> Result<Vec<(Term, Term)>> {
    column_pairs(binder, reference, pairs.iter().map(|pair| (&pair.ours, &pair.theirs)))
}

/// The verdict, but unknown where our value in one of the pairs fails its declared type.
pub(super) fn where_valid<'a>(
    pairs: impl IntoIterator<Item = &'a ColumnPair>,
    verdict: Expr,
    binder: &Binder,
) -> Result<Expr> {
    let columns = pairs.into_iter().map(|pair| binder.relation().column(&pair.ours)).collect::<Result<Vec<_>>>()?;
    Ok(unless(columns.iter().filter_map(|column| column.invalid()), verdict))
}

pub(super) fn integrity(reference: &View, key: &[ColumnPair], binder: &mut Binder) -> Result<Gauge> {
    let pairs = paired(reference, key, binder)?;
    let is_orphan = !binder.probe_rows(reference, &pairs, NullKeys::NeverMatch)?.found();
    let theirs: Vec<_> = key.iter().map(|pair| pair.theirs.as_str()).collect();
    let failure = format!("have no match in {}({})", reference.relation.name, theirs.join(", "));
    Ok(Gauge::new(BoundCheck::rows(where_valid(key, is_orphan, binder)?, failure), PASSING_SHARE, |findings| {
        Ok(Observation { culprits: Some("unmatched keys"), ..Observation::passing(findings.tally) })
    }))
}

pub(super) fn row_count(reference: &View) -> Gauge {
    let (table, theirs) = (reference.relation.name.clone(), reference.relation.table.rows());
    Gauge::of_table(RATIO, move |findings| {
        let ours = findings.tally.evaluated;
        let counts = format!("{}, and {table} has {}", counted(ours, "row"), grouped(theirs));
        Ok(Observation::of(if ours == theirs { 1.0 } else { ours as f64 / theirs as f64 }).noting([counts]))
    })
}

pub(super) fn aggregate_ratio(first: &Aggregate, second: &Aggregate, binder: &mut Binder) -> Result<Gauge> {
    let mut sides = [aggregate(first, binder)?, aggregate(second, binder)?];
    // One figure and the ratio would give the other away.
    let is_secret = sides.iter().any(|side| side.subject.is_secret);
    sides.iter_mut().for_each(|side| side.subject.is_secret = is_secret);
    let gauge = Gauge::of_table(RATIO, move |findings| {
        let mut figures = [0.0; 2];
        for (side, figure) in sides.iter().zip(&mut figures) {
            let observation = (side.observe)(findings)?;
            match observation.metric {
                Outcome::Number(number) => *figure = number,
                Outcome::Nothing => {}
                Outcome::Spoilt => return Ok(observation),
            }
        }
        let ratio = match figures {
            _ if !figures.iter().all(|figure| figure.is_finite()) => f64::NAN,
            [0.0, 0.0] => 1.0,
            [_, 0.0] => 0.0,
            [first, second] => first / second,
        };
        let both = format!("{}, and {}", sides[0].subject.is(figures[0]), sides[1].subject.is(figures[1]));
        Ok(Observation::of(ratio).noting([both]))
    });
    Ok(gauge.secret_if(is_secret))
}

fn aggregate(side: &Aggregate, binder: &mut Binder) -> Result<Gauge> {
    let Some(reference) = &side.reference else {
        let (column, scope) = (binder.column(&side.column)?, Scope::whole(binder.view().clone()));
        return statistics::bind(&column, side.statistic, &scope, binder);
    };
    let reference = view(reference, binder)?;
    let (column, place) =
        (binder.reference_column(&reference, &side.column)?, format!(" in {}", reference.relation.name));
    let mut gauge = statistics::bind(&column, side.statistic, &Scope::whole(reference), binder)?;
    gauge.subject.wording += &place;
    Ok(gauge)
}
