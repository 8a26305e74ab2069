//! Statistics of a column's numbers. Sums, means and ranges of integers and decimals are exact until their last step.

use assay_dqdl::Statistic;
use assay_io::convert::Number;
use assay_model::{Function, counted};
use bigdecimal::BigDecimal;
use datafusion::logical_expr::Operator;

use super::digest::{Digest, kept};
use super::gauge::{Gauge, Observation};
use super::moments::{Comoments, Moments, interquartile_range, sum};
use super::scope::{Scope, ScopedRows};
use crate::bind::Binder;
use crate::error::Result;
use crate::rules::measured::Measured;
use crate::rules::operand::wanting;
use crate::table::TableColumn;
use crate::values::arithmetic::{Operation, calculate};
use crate::values::compare::{compare, is_nan};
use crate::values::conversion::{OnBad, to_float};
use crate::values::figures::{Aggregator, Reading, summable};
use crate::values::{Kind, Term};

pub(super) fn bind(column: &TableColumn, statistic: Statistic, scope: &Scope, binder: &mut Binder) -> Result<Gauge> {
    let mut numbers = Measured::new(column, Function::Sum, false)?;
    let floats = [floats(column)?];
    let is_count = statistic == Statistic::ZerosCount;
    if is_count && let Some(nan) = is_nan(&floats[0])? {
        numbers.is_spoiled = numbers.is_spoiled.map(|is_spoiled| is_spoiled.and(!nan));
    }
    let value = &numbers.value;
    let figures = |rows: &mut ScopedRows| {
        Ok(match statistic {
            Statistic::Sum | Statistic::Mean if value.kind().is_exact() => {
                vec![rows.figure(Function::Sum, value)?, rows.count(value)?]
            }
            Statistic::Sum | Statistic::Mean => vec![rows.digest(Digest::Sum, &floats)?, rows.count(value)?],
            Statistic::Range => {
                let [greatest, least] = [Function::Max, Function::Min].map(|end| summable(&rows.figure(end, value)?));
                vec![calculate(&greatest?, Operation::Subtract, &least?)?]
            }
            Statistic::ZerosCount => {
                vec![rows.count_where(compare(&floats[0], Operator::Eq, &Term::constant(0i64.into()), OnBad::Null)?)?]
            }
            Statistic::InterquartileRange => vec![rows.digest(Digest::Values, &floats)?],
            Statistic::Variance | Statistic::StandardDeviation | Statistic::Skewness | Statistic::Kurtosis => {
                vec![rows.digest(Digest::Moments, &floats)?]
            }
        })
    };
    let wording = format!("the {} of {}", noun(statistic), column.name());
    let gauge = of_numbers(wording, &[(column, &numbers)], scope, binder, figures, move |readings| {
        finish(statistic, readings)
    })?;
    Ok(gauge.secret_if(column.info.sensitive && !is_count))
}

pub(super) fn correlation(first: &str, second: &str, scope: &Scope, binder: &mut Binder) -> Result<Gauge> {
    let (x, y) = (binder.column(first)?, binder.column(second)?);
    let (x_numbers, y_numbers) = (Measured::new(&x, Function::Sum, false)?, Measured::new(&y, Function::Sum, false)?);
    of_numbers(
        format!("the correlation of {} and {}", x.name(), y.name()),
        &[(&x, &x_numbers), (&y, &y_numbers)],
        scope,
        binder,
        |rows| Ok(vec![rows.digest(Digest::Comoments, &[floats(&x)?, floats(&y)?])?]),
        |readings| Comoments::pool(&kept(&readings[0])).map(|sums| sums.correlation()),
    )
}

/// A gauge of what `finish` makes of some figures, unless a value in one of the columns spoils them.
pub(super) fn of_numbers(
    wording: String,
    columns: &[(&TableColumn, &Measured)],
    scope: &Scope,
    binder: &mut Binder,
    figures: impl FnOnce(&mut ScopedRows) -> Result<Vec<Term>>,
    finish: impl Fn(&[Reading]) -> Option<f64> + Send + Sync + 'static,
) -> Result<Gauge> {
    let measures = scope.measure(binder, |rows| {
        let spoilers = columns.iter().map(|(_, numbers)| numbers.spoilers(rows)).collect::<Result<Vec<_>>>()?;
        Ok([spoilers, figures(rows)?].concat())
    })?;
    let names: Vec<_> = columns.iter().map(|(column, _)| column.name().to_owned()).collect();
    Ok(Gauge::of_table(wording, move |_| {
        let readings = measures.readings()?;
        let (spoilers, figures) = readings.split_at(names.len());
        Ok(match names.iter().zip(spoilers).find(|(_, spoilers)| spoilers.count() > 0) {
            Some((name, spoilers)) => Observation::spoilt(format!(
                "{name} has {} that cannot be read as a number",
                counted(spoilers.count(), "value")
            )),
            None => Observation::of(finish(figures)),
        })
    }))
}

fn floats(column: &TableColumn) -> Result<Term> {
    to_float(&wanting(column, Kind::is_number), OnBad::Null)
}

fn finish(statistic: Statistic, readings: &[Reading]) -> Option<f64> {
    let figure = &readings[0];
    let moments = || Moments::pool(&kept(figure));
    let total = || figure.float().unwrap_or_else(|| sum(kept(figure)));
    match statistic {
        Statistic::Sum | Statistic::Mean if readings[1].count() == 0 => None,
        Statistic::Sum => Some(total()),
        Statistic::Mean => match figure.number() {
            Some(Number::Exact { digits, scale }) => (BigDecimal::new(digits.into(), scale.into())
                / BigDecimal::from(readings[1].count()))
            .to_string()
            .parse()
            .ok(),
            _ => Some(total() / readings[1].count() as f64),
        },
        Statistic::Range | Statistic::ZerosCount => figure.float(),
        Statistic::InterquartileRange => interquartile_range(&mut kept(figure)),
        Statistic::Variance => Some(moments()?.variance()),
        Statistic::StandardDeviation => Some(moments()?.variance().sqrt()),
        Statistic::Skewness => Some(moments()?.skewness()),
        Statistic::Kurtosis => Some(moments()?.kurtosis()),
    }
}

fn noun(statistic: Statistic) -> &'static str {
    match statistic {
        Statistic::Sum => "sum",
        Statistic::Mean => "mean",
        Statistic::Variance => "variance",
        Statistic::StandardDeviation => "standard deviation",
        Statistic::Skewness => "skewness",
        Statistic::Kurtosis => "kurtosis",
        Statistic::Range => "range",
        Statistic::InterquartileRange => "interquartile range",
        Statistic::ZerosCount => "count of zeros",
    }
}
