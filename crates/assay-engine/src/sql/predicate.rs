//! A predicate, with or without joins.

use assay_sql::sqlparser::ast::{self, Join, Query, Select, SelectItem, SetExpr};
use datafusion::common::JoinType;
use datafusion::logical_expr::Expr;

use super::expr::{Compiler, to_boolean};
use super::judged_row::JudgedRow;
use super::outcome;
use super::partners::Partners;
use super::planner::Planner;
use super::syntax::{self, is_subquery, join_parts, unsupported};
use crate::bind::{BoundCheck, Fallback};
use crate::error::Result;
use crate::values::logic::{all, only_where};

pub(super) struct Predicate<'a> {
    select: &'a Select,
    valid: &'a ast::Expr,
    joins: &'a [Join],
}

impl<'a> Predicate<'a> {
    pub fn of(query: &'a Query) -> Result<Self> {
        if let SetExpr::Select(select) = &*query.body
            && let ([SelectItem::ExprWithAlias { expr, .. }], [from]) =
                (select.projection.as_slice(), select.from.as_slice())
        {
            return Ok(Self { select, valid: expr, joins: &from.joins });
        }
        Err(unsupported("a whole query in place of a condition"))
    }

    /// TRUE where it is; elsewhere FALSE or NULL.
    pub fn holds(&self, planner: &Planner, row: &mut JudgedRow) -> Result<Expr> {
        if !self.joins.is_empty() {
            return Ok(!self.worst_pairing(planner, row)?);
        }
        Compiler::new(planner, row).filter(self.valid)
    }

    pub fn check(&self, planner: &Planner, row: &mut JudgedRow, failure: String) -> Result<BoundCheck> {
        if self.joins.is_empty() {
            return Ok(BoundCheck::rows(!Compiler::new(planner, row).condition(self.valid)?, failure));
        }
        let general = self.worst_pairing(planner, row)?;
        let mut partners = Partners::new(planner, row.binder, &row.scope);
        let (mut probes, mut is_joined) = (Vec::new(), Vec::new());
        for join in self.joins {
            let (kind, condition) = join_parts(&join.join_operator)?;
            let Some(probe) =
                partners.probe(&join.relation, condition)?.filter(|_| !syntax::contains(self.valid, is_subquery))
            else {
                return Ok(BoundCheck::rows(general, failure));
            };
            // A left join keeps every row. Its probe is still named, so that it is built and its keys are seen.
            is_joined.push(if kind == JoinType::Inner { probe.found() } else { probe.found().is_not_null() });
            probes.push(probe);
        }
        let fails = !only_where(all(is_joined), to_boolean(&partners.term(self.valid)?)?);
        let fallback = Some(Fallback { unless_unique: probes, verdict: general });
        Ok(BoundCheck { fallback, ..BoundCheck::rows(fails, failure) })
    }

    /// Joins each distinct combination of the columns that are read, so that no row is multiplied.
    fn worst_pairing(&self, planner: &Planner, row: &mut JudgedRow) -> Result<Expr> {
        let outer = planner.outer(row, self.select)?;
        let mut pairings = outer.start;
        planner.add_joins(&mut pairings, self.joins)?;
        let valid = Compiler::new(planner, &mut pairings).condition(self.valid)?;
        outcome::worst(row, &outer.keys, pairings, !valid)
    }
}
