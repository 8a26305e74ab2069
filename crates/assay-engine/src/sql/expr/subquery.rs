//! Subqueries in expressions. Each is summed up to one row for each outer value, and then looked up.

use arrow::array::AsArray;
use arrow::datatypes::Int64Type;
use assay_sql::sqlparser::ast::{self, BinaryOperator, Query};
use datafusion::common::JoinType;
use datafusion::functions_aggregate::count::count_udaf;
use datafusion::functions_aggregate::min_max::{max_udaf, min_udaf};
use datafusion::logical_expr::{Expr, Operator, lit};

use super::conditions::same_width;
use super::{Compiler, operators};
use crate::error::{Error, Result};
use crate::sql::functions::{self, Routine};
use crate::sql::plan::{Aggregates, Aggregation, Dependent, Frame, Table, as_key, null_safe_equal, typed};
use crate::sql::syntax::{bare, row_items, unsupported};
use crate::values::compare::compare;
use crate::values::conversion::OnBad;
use crate::values::logic::{all, any, choose, unknown};
use crate::values::membership::is_in;
use crate::values::text::{from_sort_key, to_sort_key};
use crate::values::{Kind, Term, keys};

impl Compiler<'_> {
    fn summarise(
        &mut self,
        keys: &[Term],
        mut rows: Frame,
        aggregates: Aggregates,
        columns: &[Term],
    ) -> Result<Vec<Term>> {
        rows.group(&[], aggregates)?;
        self.site.attach(keys, rows, columns)
    }

    /// Whether any of `rows` has these keys. Never NULL.
    fn has_rows(&mut self, keys: &[Term], rows: Frame) -> Result<Expr> {
        let mut aggregates = Aggregates::new(&rows.names);
        let count = aggregates.count_rows()?;
        Ok(is_positive(&self.summarise(keys, rows, aggregates, &[count])?[0]))
    }

    pub(super) fn exists(&mut self, query: &Query) -> Result<Expr> {
        if let Some(found) = self.site.exists_directly(self.planner, query)? {
            return Ok(found);
        }
        let Dependent { keys, table, .. } = self.planner.dependent(self.site, query, false)?;
        self.has_rows(&keys, table.frame)
    }

    pub(super) fn scalar(&mut self, query: &Query) -> Result<Term> {
        let Dependent { keys, table, of_no_rows } = self.planner.dependent(self.site, query, true)?;
        let [value] = table.columns.as_slice() else {
            return Err(Error::rule(format!("a subquery that stands for a value has {} columns", table.columns.len())));
        };
        if value.kind() == Kind::Null {
            return Ok(value.clone());
        }
        if table.aggregation == Aggregation::OneRow {
            return self.only_row(&keys, table.frame, value, of_no_rows);
        }
        let mut aggregates = Aggregates::new(&table.frame.names);
        let columns = [aggregates.any_of(value)?, aggregates.count_rows()?];
        let found = self.summarise(&keys, table.frame, aggregates, &columns)?;
        let only =
            Routine::new("single", value.data_type.clone()).on_bad(OnBad::Error).of(found, |found| {
                match found[1].as_primitive::<Int64Type>().iter().any(|rows| rows > Some(1)) {
                    true => Err(Error::rule(
                        "a subquery that stands for a value returned several rows; aggregate them, or use `IN`",
                    )),
                    false => Ok(found[0].clone()),
                }
            });
        Ok(Term { decimal_comma: value.decimal_comma, ..only })
    }

    fn only_row(&mut self, keys: &[Term], mut rows: Frame, value: &Term, of_no_rows: Option<Term>) -> Result<Term> {
        let columns = rows.hold(&[Term { spelling: None, ..value.clone() }, Term::boolean(lit(true))])?;
        let found = self.site.attach(keys, rows, &columns)?;
        let expr = match of_no_rows.filter(|value| value.literal().is_none_or(|constant| !constant.is_null())) {
            Some(otherwise) => choose([(found[1].expr.clone().is_null(), otherwise.expr)], Some(found[0].expr.clone())),
            None => found[0].expr.clone(),
        };
        Ok(Term { expr, ..found[0].clone() })
    }

    pub(super) fn in_subquery(&mut self, values: &[ast::Expr], query: &Query) -> Result<Expr> {
        let values = self.terms(values)?;
        let Dependent { keys, mut table, .. } = self.planner.dependent(self.site, query, false)?;
        same_width(&values, &table.columns)?;
        let pairs = values.iter().zip(&table.columns).map(|(ours, theirs)| keys::pair(ours, theirs));
        let (ours, theirs): (Vec<_>, Vec<_>) = pairs.collect::<Result<_>>()?;
        table.columns = table.frame.hold(&theirs)?;

        let mut complete = table.frame.clone();
        complete.filter(!has_null(&table.columns))?;
        complete.key_by(&table.columns)?;
        let found = self.has_rows(&[keys.as_slice(), &ours].concat(), complete)?;
        let might_equal = match (ours.as_slice(), table.columns.as_slice()) {
            ([ours], [theirs]) => {
                let mut aggregates = Aggregates::new(&table.frame.names);
                let columns = [aggregates.count_rows()?, aggregates.apply(count_udaf(), theirs)?];
                let counts = self.summarise(&keys, table.frame, aggregates, &columns)?;
                meets_null(ours, &counts[0], &counts[1])
            }
            _ => self.might_equal_row(&keys, &ours, table)?,
        };
        Ok(found.or(might_equal.and(unknown())))
    }

    /// Whether some row differs from ours only where one of the two has a NULL.
    fn might_equal_row(&mut self, keys: &[Term], ours: &[Term], table: Table) -> Result<Expr> {
        let all_keys: Vec<_> = keys.iter().chain(ours).map(|key| Term { spelling: None, ..key.clone() }).collect();
        let mut ways = Vec::new();
        // Only the rows with a NULL are tried against all the others.
        for is_null_ours in [true, false] {
            let (mut pairs, mut theirs) = (self.site.distinct(&all_keys)?, table.frame.clone());
            let (outer, values) = pairs.keys.split_at(keys.len());
            let links = outer.iter().zip(&theirs.keys).map(|(a, b)| null_safe_equal(a, b));
            let mut on = links.collect::<Result<Vec<_>>>()?;
            on.extend(values.iter().zip(&table.columns).map(|(a, b)| !a.expr.clone().not_eq(b.expr.clone()).is_true()));
            match is_null_ours {
                true => pairs.filter(has_null(values))?,
                false => theirs.filter(has_null(&table.columns))?,
            }
            pairs.join(theirs, JoinType::Inner, on)?;
            ways.push(self.has_rows(&all_keys, pairs)?);
        }
        Ok(any(ways))
    }

    /// Whether the comparison, or else its opposite, holds with some value of a subquery or a list.
    pub(super) fn any(
        &mut self,
        left: &ast::Expr,
        written: &BinaryOperator,
        opposite: bool,
        right: &ast::Expr,
    ) -> Result<Expr> {
        let operator = operators::comparison(written).and_then(|op| if opposite { op.negate() } else { Some(op) });
        let operator = operator.ok_or_else(|| unsupported(format_args!("`ANY` or `ALL` after `{written}`")))?;
        match (bare(right), operator) {
            (ast::Expr::Subquery(query), Operator::Eq) => self.in_subquery(row_items(left), query),
            (ast::Expr::Subquery(query), _) => self.any_row(left, operator, query),
            (ast::Expr::Array(list), Operator::Eq) => is_in(&self.term(left)?, &self.terms(&list.elem)?, OnBad::Error),
            (ast::Expr::Array(list), _) => Ok(any(list
                .elem
                .iter()
                .map(|item| self.comparison(left, operator, item))
                .collect::<Result<Vec<_>>>()?)),
            (list, Operator::Eq) => {
                Ok(functions::call("array_has", &self.terms([list, left])?, self.planner.now)?.expr)
            }
            _ => Err(unsupported(format_args!("`{written}` with `ANY` or `ALL` of a column"))),
        }
    }

    /// If any value meets an inequality, the least or the greatest does.
    fn any_row(&mut self, left: &ast::Expr, operator: Operator, query: &Query) -> Result<Expr> {
        let ours = self.term(left)?;
        let Dependent { keys, table, .. } = self.planner.dependent(self.site, query, false)?;
        let theirs = &same_width(&[&ours], &table.columns)?.1[0].clone();
        let is_text = theirs.kind() == Kind::Text;
        let sortable = if is_text { to_sort_key(theirs) } else { as_key(&typed(theirs))? };
        let mut aggregates = Aggregates::new(&table.frame.names);
        let mut columns = vec![aggregates.count_rows()?];
        for function in [count_udaf(), min_udaf(), max_udaf()] {
            columns.push(aggregates.apply(function, &sortable)?);
        }
        let found = self.summarise(&keys, table.frame, aggregates, &columns)?;
        let meets = |extreme: &Term| {
            let extreme = if is_text { from_sort_key(extreme.clone()) } else { extreme.clone() };
            Ok(compare(&ours, operator, &Term { decimal_comma: theirs.decimal_comma, ..extreme }, OnBad::Error)?
                .is_true())
        };
        let holds = any(found[2..].iter().map(meets).collect::<Result<Vec<_>>>()?);
        Ok(holds.or(meets_null(&ours, &found[0], &found[1]).and(unknown())))
    }
}

fn is_positive(count: &Term) -> Expr {
    count.expr.clone().gt(lit(0i64)).is_true()
}

fn has_null(values: &[Term]) -> Expr {
    !all(values.iter().map(|value| value.expr.clone().is_not_null()))
}

/// Whether a comparison of `ours` with each of some rows has a NULL on either side.
fn meets_null(ours: &Term, rows: &Term, values: &Term) -> Expr {
    is_positive(rows).and(ours.expr.clone().is_null().or(rows.expr.clone().gt(values.expr.clone())))
}
