//! `matches` and `not_matches`.

use assay_model::builtin::{Matches, NotMatches};
use datafusion::logical_expr::Expr;
use regex::Regex;

use super::{Rule, wording};
use crate::bind::{Binder, BoundCheck};
use crate::error::{Error, Result};
use crate::table::TableColumn;
use crate::values::text::TextTest;

impl Rule for Matches {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let failure = format!("have {} that doesn't match {}", wording::one(column.name()), self.pattern);
        Ok(BoundCheck::rows(!is_found(&self.pattern, &column)?, failure))
    }
}

impl Rule for NotMatches {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let failure = format!("have {} that matches {}", wording::one(column.name()), self.pattern);
        Ok(BoundCheck::rows(is_found(&self.pattern, &column)?, failure))
    }
}

fn is_found(pattern: &str, column: &TableColumn) -> Result<Expr> {
    let regex = Regex::new(pattern).map_err(|error| Error::rule(error.to_string()))?;
    Ok(Found(regex).of(column.value().text().expr))
}

#[derive(Debug)]
struct Found(Regex);

impl TextTest for Found {
    fn tester(&self) -> impl FnMut(&str) -> bool {
        // Threads that share one would queue for its scratch space on every value.
        let regex = self.0.clone();
        move |text| regex.is_match(text)
    }
}
