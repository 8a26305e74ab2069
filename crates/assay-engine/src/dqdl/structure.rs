//! The rules about a table's columns, which read none of its rows.

use assay_dqdl::Structure;
use assay_model::{counted, grouped};
use assay_sql::find_column;

use super::gauge::{Gauge, Observation, Veto};
use crate::bind::Binder;
use crate::error::{Error, Result};
use crate::rules::schema::{Differences, Expected};
use crate::table::View;

pub(super) fn bind(measure: &Structure, binder: &Binder) -> Result<Gauge> {
    let names = binder.relation().table.names();
    Ok(match measure {
        Structure::ColumnCount => known("the count of columns", Observation::of(names.len() as f64)),
        Structure::ColumnExists(name) => {
            let (metric, note) = match find_column(names, name) {
                Ok(place) => (1.0, format!("{} exists", names[place])),
                Err(_) => (0.0, format!("missing: {name}")),
            };
            known("", Observation::of(metric).noting([note]))
        }
        Structure::NamesMatch(pattern) => {
            let mut others = Vec::new();
            for name in names {
                let matches = pattern.is_match(name).map_err(|error| Error::rule(error.to_string()))?;
                others.extend((!matches).then_some(name.as_str()));
            }
            let note = if others.is_empty() {
                "every name matches".to_owned()
            } else {
                format!("not matching: {}", others.join(", "))
            };
            known("", Observation::share((names.len() - others.len()) as u64, names.len() as u64).noting([note]))
        }
    })
}

pub(super) fn schema_match(reference: &View, binder: &Binder) -> Gauge {
    let differences = Differences::between(binder.relation(), &Expected::all_of(&reference.relation));
    let [ours, theirs] = [binder.relation(), &reference.relation].map(|relation| relation.table.names().len() as u64);
    let observation = if ours == theirs {
        Observation::share(ours - (differences.extra.len() + differences.retyped.len()) as u64, ours)
    } else {
        let counts = format!("{}, and {} has {}", counted(ours, "column"), reference.relation.name, grouped(theirs));
        Observation { veto: Some(Veto::Table), ..Observation::of(0.0).noting([counts]) }
    };
    known("the share of matching columns", observation.noting(differences.notes()))
}

fn known(wording: &str, observation: Observation) -> Gauge {
    Gauge::of_table(wording, move |_| Ok(observation.clone()))
}
