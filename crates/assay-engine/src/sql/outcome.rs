//! The worst of several rows' outcomes: failed, else unknown, else passed.

use datafusion::functions_aggregate::min_max::max_udaf;
use datafusion::logical_expr::{Expr, lit};

use super::plan::{Aggregates, Frame};
use super::planner::Site;
use crate::error::Result;
use crate::values::Term;
use crate::values::logic::{choose, only_where};

const PASSED: i64 = 0;
const UNKNOWN: i64 = 1;
const FAILED: i64 = 2;

/// The verdict of each row at `site`, from the `rows` whose keys are its `keys`. It is unknown if there are none.
pub(super) fn worst(site: &mut dyn Site, keys: &[Term], mut rows: Frame, fails: Expr) -> Result<Expr> {
    let fails = rows.hold(&[Term::boolean(fails)])?.remove(0).expr;
    let rank = choose([(fails.clone(), lit(FAILED)), (!fails, lit(PASSED))], Some(lit(UNKNOWN)));
    let mut aggregates = Aggregates::new(&rows.names);
    let worst = aggregates.apply(max_udaf(), &Term { expr: rank, ..Term::constant(PASSED.into()) })?;
    rows.group(&[], aggregates)?;
    let worst = site.attach(keys, rows, &[worst])?.remove(0).expr;
    Ok(only_where(worst.clone().not_eq(lit(UNKNOWN)), worst.eq(lit(FAILED))))
}
