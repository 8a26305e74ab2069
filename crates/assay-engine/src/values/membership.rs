//! `IN` with a list.

use assay_io::convert::Number;
use datafusion::logical_expr::{Expr, Operator, lit};

use super::compare::{compare, read_as};
use super::conversion::{OnBad, to_float, to_instant};
use super::exact::value_of_type;
use super::keys::{Spelling, number_key};
use super::logic::{any, only_where};
use super::number::{self, canonical};
use super::{Kind, Term};
use crate::error::Result;

/// Whether `value` equals one of `list`, each by the rules of `=`. Constants of one family are looked up in a set.
pub(crate) fn is_in(value: &Term, list: &[Term], on_bad: OnBad) -> Result<Expr> {
    let (mut texts, mut numbers, mut instants, mut tests) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let can_be = |test: fn(Kind) -> bool| test(value.kind()) || value.kind() == Kind::Text;
    for item in list {
        let read = item.literal_text().and_then(|text| read_as(text, value, true));
        let item = read.as_ref().unwrap_or(item);
        match item.literal_number() {
            Some(number) if can_be(Kind::is_number) => numbers.push(number),
            _ if item.literal_text().is_some() && value.kind() != Kind::Other => texts.push(item.expr.clone()),
            _ if item.literal().is_some() && item.kind() == Kind::Timestamp => instants.push(item.expr.clone()),
            _ => tests.push(compare(value, Operator::Eq, item, on_bad)?),
        }
    }
    if !instants.is_empty() {
        tests.push(among(to_instant(value, on_bad)?.expr, instants));
    }
    if !numbers.is_empty() {
        // In a list that also holds words, a word in the column is no mistake.
        let is_mixed = !texts.is_empty() && value.kind() == Kind::Text;
        let test = among_numbers(value, &numbers, if is_mixed { OnBad::Null } else { on_bad })?;
        tests.push(if is_mixed { only_where(value.expr.clone().is_not_null(), test.is_true()) } else { test });
    }
    if !texts.is_empty() || tests.is_empty() {
        tests.push(among(value.text().expr, texts));
    }
    Ok(any(tests))
}

fn among_numbers(value: &Term, numbers: &[Number], on_bad: OnBad) -> Result<Expr> {
    let numbers = numbers.iter().copied();
    Ok(match value.kind() {
        Kind::Text => {
            let keys = numbers.map(|number| Term::of_text(&number::spell(number)).expr);
            among(number_key(value, Spelling::Any(on_bad)).expr, keys.collect())
        }
        Kind::Float => {
            let floats = numbers.map(|number| (number, canonical(number.to_f64())));
            let floats = floats.filter(|&(number, float)| number::order(number, Number::Float(float)).is_eq());
            among(to_float(value, on_bad)?.expr, floats.map(|(_, float)| lit(float)).collect())
        }
        _ => {
            let constants = numbers.filter_map(|number| value_of_type(number, &value.data_type));
            among(value.expr.clone(), constants.map(lit).collect())
        }
    })
}

fn among(value: Expr, constants: Vec<Expr>) -> Expr {
    if constants.is_empty() { only_where(value.is_not_null(), lit(false)) } else { value.in_list(constants, false) }
}
