//! `CustomSql`.

use arrow::array::AsArray;
use assay_io::convert::Number;
use assay_io::convert::parse_number;
use assay_sql::Template;
use indexmap::IndexMap;

use super::gauge::{Gauge, Observation};
use crate::bind::Binder;
use crate::error::Result;
use crate::sql;

pub(super) fn cell(query: &Template, binder: &mut Binder) -> Result<Gauge> {
    let (figure, reads_sensitive) = binder.watching_sensitive(|binder| sql::cell(binder, query));
    let figure = figure?;
    let gauge = Gauge::of_table("the query's result", move |_| {
        let cell = &figure.readings()?[0];
        let text = cell.0.as_string_view_opt().and_then(|texts| texts.iter().next()?);
        let converted = || cell.boolean().map(f64::from).or_else(|| parse_number(text?, false).map(Number::to_f64));
        Ok(match cell.float().or_else(converted) {
            Some(number) => Observation::of(number),
            None if cell.is_null() => Observation::of(0.0),
            None => Observation::spoilt("the query's result cannot be read as a number".to_owned()),
        })
    });
    Ok(gauge.secret_if(reads_sensitive))
}

pub(super) fn good_rows(query: &Template, binder: &mut Binder) -> Result<Gauge> {
    sql::rule(binder, query, &IndexMap::new()).map(Gauge::of_rows)
}
