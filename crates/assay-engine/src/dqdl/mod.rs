//! Compiles DQDL rules and analyzers into lookups and verdicts.
//!
//! Each rule type binds a [`Gauge`]: the rows that it marks, and a way to read its metric once they are counted.
//! `condition` turns that metric into a status, and `composite` combines statuses. An analyzer is gauges alone.

mod composite;
mod condition;
mod custom_sql;
mod dataset_match;
mod digest;
mod extremes;
mod gauge;
mod keys;
mod moments;
mod reads;
mod references;
mod row_tests;
mod scope;
mod statistics;
mod structure;

use assay_dqdl::{Analyzer, MatchMeasure, Measure, Metric, Rule, ValueMeasure};
use indexmap::IndexMap;

use crate::bind::{Binder, BoundCheck, Conclusion, Verdict};
use crate::error::Result;
use crate::table::Needs;
use gauge::{Gauge, Observation};
use scope::Scope;

pub(crate) fn reads(rule: &Rule, needs: &Needs) {
    rule.test.assertions().into_iter().for_each(|assertion| reads::measure(&assertion.metric.measure, needs));
}

pub(crate) fn analyzer_reads(analyzer: &Analyzer, needs: &Needs) {
    analyzer.metrics.iter().for_each(|metric| reads::measure(&metric.measure, needs));
}

pub(crate) fn bind(rule: &Rule, binder: &mut Binder) -> Result<BoundCheck> {
    composite::bind(&rule.test, binder)
}

/// An analyzer makes no check: only its conclusion's metrics are kept, and an error becomes a hint.
pub(crate) fn bind_analyzer(analyzer: &Analyzer, binder: &mut Binder) -> Result<BoundCheck> {
    // Each figure is an operand, so that one that cannot be measured doesn't take the others with it.
    let operand = |metric: &Metric| {
        binder.scoped(|binder| {
            Ok(gauge(&metric.measure, binder)?.concluding(&metric.name, |_, _, _| Ok(Conclusion::default())))
        })
    };
    let check =
        BoundCheck { operands: analyzer.metrics.iter().map(operand).collect(), ..BoundCheck::new(Verdict::WholeTable) };
    Ok(check.concluding(|findings| {
        let error = findings.operands.iter().find_map(|operand| operand.as_ref().err());
        error.map_or_else(|| Ok(Conclusion::default()), |error| Err(error.clone()))
    }))
}

fn gauge(measure: &Measure, binder: &mut Binder) -> Result<Gauge> {
    match measure {
        Measure::Values { measure: values, .. } => {
            let table = binder.view().clone();
            measure.filter().map(|filter| binder.restrict(filter, &IndexMap::new())).transpose()?;
            let scope = Scope::new(table, binder.view());
            of_values(values, &scope, binder)
        }
        Measure::Structure(measure) => structure::bind(measure, binder),
        Measure::SqlCell(query) => custom_sql::cell(&query.template, binder),
        Measure::SqlRows(query) => custom_sql::good_rows(&query.template, binder),
        Measure::Match { reference, measure } => {
            let reference = references::view(reference, binder)?;
            match measure {
                MatchMeasure::Keys(key) => references::integrity(&reference, key, binder),
                MatchMeasure::RowsByKey { key, columns } => {
                    dataset_match::by_key(&reference, key, columns.as_deref(), binder)
                }
                MatchMeasure::WholeRows => dataset_match::whole_rows(&reference, binder),
                MatchMeasure::RowCount => Ok(references::row_count(&reference)),
                MatchMeasure::Schema => Ok(structure::schema_match(&reference, binder)),
            }
        }
        Measure::AggregateRatio(first, second) => references::aggregate_ratio(first, second, binder),
    }
}

fn of_values(measure: &ValueMeasure, scope: &Scope, binder: &mut Binder) -> Result<Gauge> {
    match measure {
        ValueMeasure::RowCount => {
            Ok(Gauge::of_table("the count of rows", |findings| Ok(Observation::of(findings.tally.evaluated as f64))))
        }
        ValueMeasure::Share(column, test) => row_tests::bind(column, test, binder),
        ValueMeasure::Keys(columns, measure) => keys::repeats(columns, *measure, scope, binder),
        ValueMeasure::DistinctValues(column) => keys::distinct_values(column, scope, binder),
        ValueMeasure::Entropy(column) => keys::entropy(column, binder),
        ValueMeasure::Statistic(column, statistic) => {
            statistics::bind(&binder.column(column)?, *statistic, scope, binder)
        }
        ValueMeasure::Correlation(first, second) => statistics::correlation(first, second, scope, binder),
        ValueMeasure::Extreme(column, quantity, end) => extremes::bind(column, *quantity, *end, scope, binder),
    }
}
