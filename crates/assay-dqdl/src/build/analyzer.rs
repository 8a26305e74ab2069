//! The figures that each analyzer gives.

use assay_sql::Shape;

use super::types::{Family, Takes};
use super::{identity, metric, parameters};
use crate::error::Result;
use crate::parse::Statement;
use crate::{CastType, Extreme, KeyMeasure, Measure, Metric, Quantity, RowTest, ValueMeasure};

const TYPES_TRIED: [CastType; 6] =
    [CastType::Boolean, CastType::Integer, CastType::Long, CastType::Double, CastType::Date(None), CastType::Timestamp];

/// Each figure is named like the rule that measures the same, so that the two share a history.
pub(crate) fn analyzer(statement: &Statement) -> Result<Vec<Metric>> {
    let family = statement.rule_type.family;
    if statement.rule_type.takes == Takes::Nothing && family != Family::AllStatistics {
        return Err(statement
            .misuse(&statement.type_span, "is a yes-or-no rule, with no figure for an analyzer to report")
            .help("an analyzer is a type that takes a condition, such as `Completeness`, or `AllStatistics`"));
    }
    if let Some(rest) = &statement.after_parameters {
        return Err(statement
            .misuse(rest, "is an analyzer here, and takes only parameters")
            .help("a condition, `where`, `labels` and `with` belong to rules"));
    }
    let column = || parameters::column(&statement.parameters[0]);
    let figure = |name, measure| identity::named(name, Measure::Values { measure, filter: None });
    let extremes = |quantity, names: [&'static str; 2]| -> Result<Vec<Metric>> {
        let ends = names.into_iter().zip([Extreme::Least, Extreme::Greatest]);
        ends.map(|(name, end)| Ok(figure(name, ValueMeasure::Extreme(column()?, quantity, end)))).collect()
    };
    let of_values = || extremes(Quantity::Value, ["Minimum", "Maximum"]);
    let of_lengths = || extremes(Quantity::Length, ["MinimumLength", "MaximumLength"]);
    match family {
        Family::Values => of_values(),
        Family::Length => of_lengths(),
        Family::Freshness => extremes(Quantity::Age, ["MinimumAge", "MaximumAge"]),
        Family::DataType => TYPES_TRIED
            .into_iter()
            .map(|to| {
                Ok(figure("ColumnDataType", ValueMeasure::Share(column()?, RowTest::Casts { to, negated: false })))
            })
            .collect(),
        Family::AllStatistics => {
            let counts = vec![
                figure("RowCount", ValueMeasure::RowCount),
                figure("Completeness", ValueMeasure::Share(column()?, RowTest::Complete)),
                figure("Uniqueness", ValueMeasure::Keys(vec![column()?], KeyMeasure::Uniqueness)),
            ];
            Ok([counts, of_values()?, of_lengths()?].concat())
        }
        _ => Ok(vec![metric::metric(statement, Shape::Cell)?]),
    }
}
