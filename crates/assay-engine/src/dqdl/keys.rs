//! The rules about how often values occur.

use assay_dqdl::KeyMeasure;
use assay_model::Function;
use datafusion::logical_expr::{Expr, LogicalPlanBuilder};

use super::digest::{Digest, kept};
use super::gauge::{Gauge, Observation, Veto};
use super::moments;
use super::scope::Scope;
use crate::bind::{Binder, BoundCheck, Grouping, Tally};
use crate::error::Result;
use crate::lookup::NullKeys;
use crate::table::TableColumn;
use crate::values::Term;
use crate::values::conversion::{OnBad, to_float};
use crate::values::figures::Aggregator;
use crate::values::logic::{any, only_where, unless};

const UNIQUE_SHARE: &str = "the share of unique keys";

/// With no `names`, the key is the whole row.
pub(super) fn repeats(names: &[String], measure: KeyMeasure, scope: &Scope, binder: &mut Binder) -> Result<Gauge> {
    let (columns, failure) = if names.is_empty() {
        let places = 0..binder.relation().table.names().len();
        (
            places.map(|place| binder.column_at(place)).collect::<Result<Vec<_>>>()?,
            "are equal to another row".to_owned(),
        )
    } else {
        let columns = names.iter().map(|name| binder.column(name)).collect::<Result<_>>()?;
        (columns, format!("share their {} with another row", names.join(", ")))
    };
    let is_repeated = is_repeated(&columns, binder);
    let repeats = BoundCheck::rows(is_repeated.clone(), &failure);
    Ok(match measure {
        KeyMeasure::Uniqueness => Gauge::new(repeats, UNIQUE_SHARE, |findings| Ok(uniqueness(findings.tally))),
        KeyMeasure::DuplicateRows => Gauge::new(repeats, "the count of duplicate rows", |findings| {
            Ok(Observation::of(findings.tally.failed as f64))
        }),
        KeyMeasure::UniqueValueRatio => {
            let distinct =
                scope.measure(binder, |rows| Ok(vec![rows.figure(Function::CountDistinct, &columns[0].value())?]))?;
            Gauge::new(repeats, "the share of values that occur once", move |findings| {
                let [distinct] = distinct.array()?;
                Ok(Observation::share(passed(findings.tally), distinct.count()))
            })
        }
        KeyMeasure::PrimaryKey => {
            let fails = any(columns.iter().map(|column| !column.arrived())).or(is_repeated);
            let check = BoundCheck::rows(fails, format!("have a NULL or repeated {}", names.join(", ")));
            // The metric knows nothing of the rows that fail for a NULL, so the repeats are counted apart.
            let check = BoundCheck { operands: vec![binder.scoped(|_| Ok(repeats))], ..check };
            Gauge::new(check, "", |findings| {
                let repeats = findings.operands[0].as_ref().map_err(Clone::clone)?.tally;
                Ok(Observation { veto: (findings.tally.failed > 0).then_some(Veto::Rows), ..uniqueness(repeats) })
            })
        }
    })
}

/// NULL if the key is NULL throughout, or a part of it fails its declared type.
fn is_repeated(columns: &[TableColumn], binder: &Binder) -> Expr {
    let mut key: Vec<_> = columns.iter().map(TableColumn::value).collect();
    let has_key = any(key.iter().map(|part| part.expr.clone().is_not_null()));
    if let [_] = columns {
        return only_where(has_key, binder.is_repeated(&key, NullKeys::NeverMatch));
    }
    // Such a value reads as NULL, but is no copy of one.
    let invalid: Vec<_> = columns.iter().filter_map(TableColumn::invalid).collect();
    key.extend((!invalid.is_empty()).then(|| Term::boolean(any(invalid.clone()))));
    unless(invalid, only_where(has_key, binder.is_repeated(&key, NullKeys::Match)))
}

fn passed(tally: Tally) -> u64 {
    tally.evaluated - tally.unknown - tally.failed
}

fn uniqueness(tally: Tally) -> Observation {
    Observation::share(passed(tally), tally.evaluated - tally.unknown)
}

pub(super) fn distinct_values(name: &str, scope: &Scope, binder: &mut Binder) -> Result<Gauge> {
    let column = binder.column(name)?;
    let counts = scope.measure(binder, |rows| {
        Ok(vec![rows.figure(Function::CountDistinct, &column.value())?, rows.count_where(!column.arrived())?])
    })?;
    Ok(Gauge::of_table(format!("the count of distinct values of {}", column.name()), move |_| {
        let [values, nulls] = counts.array()?;
        Ok(Observation::of((values.count() + nulls.count().min(1)) as f64))
    }))
}

pub(super) fn entropy(name: &str, binder: &mut Binder) -> Result<Gauge> {
    let column = binder.column(name)?;
    let value = column.value();
    let mut by_value =
        Grouping::new(&binder.view().filtered(value.expr.clone().is_not_null()), std::slice::from_ref(&value));
    let copies = to_float(&by_value.count(&value)?, OnBad::Null)?;
    let groups = by_value.plan([&copies])?;
    let copies = Digest::Values.function().call(vec![Expr::from(groups.schema().qualified_field(1))]);
    let figure = binder.figure(LogicalPlanBuilder::from(groups).aggregate(Vec::<Expr>::new(), [copies])?.build()?)?;
    Ok(Gauge::of_table(format!("the entropy of {}", column.name()), move |_| {
        Ok(Observation::of(moments::entropy(&kept(&figure.readings()?[0]))))
    }))
}
