//! `in_list` and `not_in_list`.

use std::collections::BTreeSet;

use assay_model::Literal;
use assay_model::builtin::{InList, NotInList};
use datafusion::logical_expr::Expr;

use super::operand::fails_unless;
use super::{Rule, wording};
use crate::bind::{Binder, BoundCheck};
use crate::error::Result;
use crate::table::TableColumn;
use crate::values::Term;
use crate::values::conversion::OnBad;
use crate::values::logic::any;
use crate::values::membership::is_in;
use crate::values::text::TextTest;

impl Rule for InList {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let verdict = fails_unless([&column.value()], is_listed(&column, &self.values, self.ignore_case)?);
        Ok(BoundCheck::rows(
            verdict,
            format!("have {} that is not {}", wording::one(column.name()), listed(&column, &self.values)),
        ))
    }
}

impl Rule for NotInList {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let verdict = fails_unless([&column.value()], !is_listed(&column, &self.values, self.ignore_case)?);
        Ok(BoundCheck::rows(
            verdict,
            format!("have {} that is {}", wording::one(column.name()), listed(&column, &self.values)),
        ))
    }
}

fn listed(column: &TableColumn, values: &[Literal]) -> String {
    // A row that fails `not_in_list` holds one of them.
    if column.info.sensitive {
        "listed".to_owned()
    } else {
        format!("one of {}", wording::some_of(values.iter().map(wording::bare)))
    }
}

/// Never NULL.
fn is_listed(column: &TableColumn, values: &[Literal], ignore_case: bool) -> Result<Expr> {
    let value = column.value();
    let terms = values.iter().map(|item| match item {
        Literal::Number(code) if has_leading_zero(code) => Ok(Term::of_text(code)),
        other => Term::of_literal(other),
    });
    let terms = terms.collect::<Result<Vec<_>>>()?;
    let exactly = is_in(&value, &terms, OnBad::Null).map_err(|error| error.about(column.name()))?;
    let loosely = ignore_case.then(|| ListedInAnyCase(terms.iter().filter_map(Term::literal_text).map(fold).collect()));
    Ok(any(loosely.map(|test| test.of(value.text().expr)).into_iter().chain([exactly])).is_true())
}

/// YAML reads `007` as a number, but whoever lists it means a code.
fn has_leading_zero(number: &str) -> bool {
    matches!(number.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// Going through capitals makes `ß` and `SS` alike.
fn fold(text: &str) -> String {
    text.to_uppercase().to_lowercase()
}

#[derive(Debug)]
struct ListedInAnyCase(BTreeSet<String>);

impl TextTest for ListedInAnyCase {
    fn tester(&self) -> impl FnMut(&str) -> bool {
        |text| self.0.contains(&fold(text))
    }
}
