//! The columns to load for each measure.

use assay_dqdl::{ColumnPair, MatchMeasure, Measure, Reference, ValueMeasure};
use indexmap::IndexMap;

use crate::table::Needs;

pub(super) fn measure(measure: &Measure, needs: &Needs) {
    let table = |reference: &Reference| reference.resolve(&needs.table_names()).unwrap_or_default();
    match measure {
        Measure::Values { measure, filter } => {
            filter.iter().for_each(|filter| needs.sql(&filter.template, &IndexMap::new()));
            values(measure, needs);
        }
        Measure::Structure(_) => {}
        Measure::SqlCell(query) | Measure::SqlRows(query) => needs.sql(&query.template, &IndexMap::new()),
        Measure::Match { reference, measure } => comparison(&table(reference), measure, needs),
        Measure::AggregateRatio(first, second) => {
            for side in [first, second] {
                let table = side.reference.as_ref().map_or_else(|| needs.monitored().name.clone(), table);
                needs.columns_of(&table, [&side.column]);
            }
        }
    }
}

fn values(measure: &ValueMeasure, needs: &Needs) {
    match measure {
        ValueMeasure::Keys(columns, _) if columns.is_empty() => needs.all_columns(),
        _ => needs.columns(measure.columns()),
    }
}

fn comparison(reference: &str, measure: &MatchMeasure, needs: &Needs) {
    let both = |pairs: &[ColumnPair]| {
        needs.columns(pairs.iter().map(|pair| &pair.ours));
        needs.columns_of(reference, pairs.iter().map(|pair| &pair.theirs));
    };
    match measure {
        MatchMeasure::RowCount => needs.table(reference),
        MatchMeasure::Keys(key) => both(key),
        MatchMeasure::RowsByKey { key, columns: Some(columns) } => {
            [key, columns].into_iter().for_each(|pairs| both(pairs))
        }
        MatchMeasure::RowsByKey { columns: None, .. } | MatchMeasure::WholeRows | MatchMeasure::Schema => {
            needs.all_columns();
            needs.all_columns_of(reference);
        }
    }
}
