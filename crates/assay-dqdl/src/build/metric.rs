//! What a statement measures.

use assay_sql::{Dialect, Shape, Template};

use super::types::Family;
use super::{conditions, identity, parameters};
use crate::error::Result;
use crate::parse::Statement;
use crate::quoted::Quoted;
use crate::{MatchMeasure, Measure, Metric, Pattern, RowTest, Sql, Structure, ValueMeasure};

pub(super) fn of_rule(statement: &Statement) -> Result<Metric> {
    let shape = if statement.condition.is_some() { Shape::Cell } else { Shape::GoodRows };
    metric(statement, shape)
}

/// `shape` says what is asked of the query, if the type is `CustomSql`.
pub(super) fn metric(statement: &Statement, shape: Shape) -> Result<Metric> {
    let written = statement.parameters.as_slice();
    let column = || parameters::column(&written[0]);
    let against = |measure| Measure::Match { reference: parameters::reference(&written[0]), measure };
    let values = |measure| -> Result<Measure> {
        let filter = statement.filter.as_ref().map(|filter| sql(&filter.value, Shape::Predicate)).transpose()?;
        Ok(Measure::Values { measure, filter })
    };
    let share = |test| values(ValueMeasure::Share(column()?, test));
    let condition = || statement.required_condition();
    let measure = match statement.rule_type.family {
        Family::RowCount => values(ValueMeasure::RowCount)?,
        Family::ColumnCount => Measure::Structure(Structure::ColumnCount),
        Family::ColumnExists => Measure::Structure(Structure::ColumnExists(column()?)),
        Family::ColumnNames => Measure::Structure(Structure::NamesMatch(Pattern::anywhere(&written[0])?)),
        // Of the figures of `AllStatistics`, the analyzer adds the others.
        Family::Completeness | Family::AllStatistics => share(RowTest::Complete)?,
        Family::Values => share(RowTest::Value(conditions::on_value(condition()?)?))?,
        Family::Length => share(RowTest::Length(conditions::on_length(condition()?)?))?,
        Family::Freshness => share(RowTest::Age(conditions::on_age(condition()?)?))?,
        Family::DataType => share(conditions::on_type(condition()?, statement.format.as_ref().map(|tag| &tag.value))?)?,
        Family::Keys(measure) => {
            values(ValueMeasure::Keys(written.iter().map(parameters::column).collect::<Result<_>>()?, measure))?
        }
        Family::DistinctValues => values(ValueMeasure::DistinctValues(column()?))?,
        Family::Entropy => values(ValueMeasure::Entropy(column()?))?,
        Family::Statistic(statistic) => values(ValueMeasure::Statistic(column()?, statistic))?,
        Family::Correlation => values(ValueMeasure::Correlation(column()?, parameters::column(&written[1])?))?,
        Family::CustomSql if shape == Shape::Cell => Measure::SqlCell(sql(&written[0], shape)?),
        Family::CustomSql => Measure::SqlRows(sql(&written[0], shape)?),
        Family::ReferentialIntegrity => {
            let (reference, pairs) = parameters::foreign_key(&written[0], &written[1])?;
            Measure::Match { reference, measure: MatchMeasure::Keys(pairs) }
        }
        Family::DatasetMatch => against(match written.get(1) {
            None => MatchMeasure::WholeRows,
            Some(key) => MatchMeasure::RowsByKey {
                key: parameters::pairs(key)?,
                columns: written.get(2).map(parameters::pairs).transpose()?,
            },
        }),
        Family::RowCountMatch => against(MatchMeasure::RowCount),
        Family::SchemaMatch => against(MatchMeasure::Schema),
        Family::AggregateMatch => {
            Measure::AggregateRatio(parameters::aggregate(&written[0])?, parameters::aggregate(&written[1])?)
        }
    };
    Ok(identity::named(statement.rule_type.name, measure))
}

fn sql(written: &Quoted, shape: Shape) -> Result<Sql> {
    let text = written.code();
    let template = match shape {
        Shape::Predicate => Template::filter(&text, Dialect::Spark),
        _ => Template::custom_sql(&text, shape),
    };
    Ok(Sql { template: template.map_err(|error| written.sql_error(error))?, written: written.clone() })
}
