//! A plan under construction.

use std::sync::Arc;

use assay_sql::sqlparser::ast::OrderByOptions;
use datafusion::common::{JoinType, ScalarValue};
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder, SortExpr, Volatility, create_udf, ident, lit};

use super::aggregates::typed;
use crate::error::{Error, Result};
use crate::sql::planner::{Names, Scope, Site};
use crate::table::{Scan, View};
use crate::values::conversion::{OnBad, to_float};
use crate::values::logic::{all, choose, rejects_values};
use crate::values::text::ordering;
use crate::values::{Kind, Term};

/// Each correlated subquery reads its outer rows again, so nested ones multiply.
const MAX_SCANS: usize = 1024;

#[derive(Clone)]
pub(in crate::sql) struct Frame {
    pub plan: LogicalPlan,
    /// The same rows, before subqueries added their columns.
    base: LogicalPlan,
    scans: usize,
    pub names: Names,
    pub scope: Scope,
    /// In a correlated subquery, the columns that hold the outer values.
    pub keys: Vec<Term>,
    /// Columns that break ties, so that the same data always gets the same verdict.
    pub order: Vec<SortKey>,
}

#[derive(Clone)]
pub(in crate::sql) struct SortKey {
    pub value: Term,
    pub rising: bool,
    pub nulls_first: bool,
}

impl SortKey {
    pub fn new(value: Term, options: &OrderByOptions) -> Self {
        Self { value, rising: options.asc != Some(false), nulls_first: options.nulls_first == Some(true) }
    }

    pub fn rising(value: Term) -> Self {
        Self { value, rising: true, nulls_first: false }
    }

    /// What DataFusion should sort by.
    pub(super) fn stand_in(&self) -> Result<Term> {
        Ok(Term { spelling: None, ..ordering(&as_key(&typed(&self.value))?) })
    }

    pub(super) fn sort(&self) -> Result<SortExpr> {
        Ok(self.stand_in()?.expr.sort(self.rising, self.nulls_first))
    }
}

impl Frame {
    /// One row with no columns.
    pub fn unit(names: &Names) -> Result<Self> {
        Ok(Self::of(LogicalPlanBuilder::empty(true).build()?, 0, names))
    }

    pub(super) fn of(plan: LogicalPlan, scans: usize, names: &Names) -> Self {
        let (scope, keys, order) = Default::default();
        Self { base: plan.clone(), plan, scans, names: names.clone(), scope, keys, order }
    }

    /// A view's rows, and the columns that hold `values`.
    pub fn scan(view: &View, values: &[Term], names: &Names) -> Result<(Self, Vec<Term>)> {
        let mut outputs = Vec::new();
        let columns = name_parts(values, names, &mut |name, part| outputs.push((name, part)));
        let unqualified: Vec<_> = outputs.iter().map(|(name, _)| ident(format!(".{name}")).alias(name)).collect();
        let scan = Scan::new(view, outputs.into_iter().map(|(name, part)| (format!(".{name}"), part)));
        Ok((Self::of(scan.plan()?.project(unqualified)?.build()?, 1, names), columns))
    }

    pub(super) fn scans(&self) -> usize {
        self.scans
    }

    pub(super) fn builder(&self) -> LogicalPlanBuilder {
        LogicalPlanBuilder::from(self.plan.clone())
    }

    /// Goes on with other rows.
    pub(super) fn restart(&mut self, plan: LogicalPlanBuilder) -> Result<()> {
        self.plan = plan.build()?;
        self.base = self.plan.clone();
        Ok(())
    }

    /// Adds a column for each value that isn't one yet.
    pub fn hold(&mut self, values: &[Term]) -> Result<Vec<Term>> {
        let is_column = |expr: &Expr| matches!(expr, Expr::Column(_));
        let mut added = Vec::new();
        let mut hold = |value: &Term| match is_column(&value.expr) && value.spelling.iter().all(is_column) {
            true => vec![value.clone()],
            false => name_parts(std::slice::from_ref(value), &self.names, &mut |name, part| {
                added.push(pinned(part).alias(name))
            }),
        };
        let held = values.iter().flat_map(&mut hold).collect();
        if !added.is_empty() {
            let kept = self.plan.schema().columns().into_iter().map(Expr::Column);
            self.plan = self.builder().project(kept.chain(added))?.build()?;
        }
        Ok(held)
    }

    /// A plan of these values alone, with the given names.
    pub fn project(&self, values: impl IntoIterator<Item = (String, Term)>) -> Result<LogicalPlan> {
        Ok(self.builder().project(values.into_iter().map(|(name, value)| pinned(value).alias(name)))?.build()?)
    }

    /// A condition that can reject a value is evaluated only on the rows that have come this far.
    pub fn filter(&mut self, mut condition: Expr) -> Result<()> {
        if rejects_values(&condition) {
            condition = self.hold(&[Term::boolean(condition)])?.remove(0).expr;
        }
        self.filter_anywhere(condition)
    }

    /// The optimiser may move this condition, and make it a join's key.
    pub(super) fn filter_anywhere(&mut self, condition: Expr) -> Result<()> {
        self.restart(self.builder().filter(condition)?)
    }

    pub fn join(&mut self, other: Self, kind: JoinType, conditions: Vec<Expr>) -> Result<()> {
        let plan = match kind {
            JoinType::Inner if conditions.is_empty() && self.is_unit() => other.builder(),
            _ => self.joined(other.plan, other.scans, kind, conditions)?,
        };
        self.scans = self.scans.max(other.scans);
        if !matches!(kind, JoinType::LeftSemi | JoinType::LeftAnti) {
            self.scope.columns.extend(other.scope.columns);
            self.order.extend(other.order);
        }
        self.restart(plan)
    }

    fn is_unit(&self) -> bool {
        matches!(self.plan, LogicalPlan::EmptyRelation(_))
    }

    fn joined(
        &mut self,
        other: LogicalPlan,
        scans: usize,
        kind: JoinType,
        on: Vec<Expr>,
    ) -> Result<LogicalPlanBuilder> {
        self.scans += scans;
        if self.scans > MAX_SCANS {
            return Err(Error::rule("the query has too many correlated subqueries; split it into several rules"));
        }
        Ok(match kind {
            JoinType::Inner if on.is_empty() => self.builder().cross_join(other)?,
            _ => self.builder().join_on(other, kind, [all(on)])?,
        })
    }
}

impl Site for Frame {
    fn scope(&self) -> &Scope {
        &self.scope
    }

    fn distinct(&self, keys: &[Term]) -> Result<Frame> {
        let mut read = keys.iter().flat_map(|key| key.expr.column_refs());
        let plan = if read.all(|column| self.base.schema().has_column(column)) { &self.base } else { &self.plan };
        let mut outputs = Vec::new();
        let keys = name_parts(keys, &self.names, &mut |name, part| outputs.push((name, part)));
        let renamed = Self::of(plan.clone(), 0, &self.names).project(outputs)?;
        Self::of(renamed, self.scans, &self.names).into_distinct(keys)
    }

    fn attach(&mut self, keys: &[Term], summary: Frame, columns: &[Term]) -> Result<Vec<Term>> {
        let mut outputs: Vec<_> = columns.iter().map(|column| column.expr.clone()).collect();
        let theirs = name_parts(&summary.keys, &self.names, &mut |name, key| outputs.push(key.expr.alias(name)));
        let on = self.hold(keys)?.iter().zip(&theirs).map(|(a, b)| null_safe_equal(a, b)).collect::<Result<_>>()?;
        let kind = if keys.is_empty() { JoinType::Inner } else { JoinType::Left };
        self.plan = self.joined(summary.builder().project(outputs)?.build()?, summary.scans, kind, on)?.build()?;
        Ok(columns.to_vec())
    }
}

/// Names each value and each spelling, hands them to `define`, and gives terms that read those names.
fn name_parts(values: &[Term], names: &Names, define: &mut dyn FnMut(String, Term)) -> Vec<Term> {
    let mut name = |part: Term| {
        let name = names.fresh(part.expr.try_as_col().map_or("value", |column| &column.name));
        define(name.clone(), Term { spelling: None, decimal_comma: false, ..part });
        ident(name)
    };
    let named = values.iter().map(|value| match value.kind() {
        Kind::Null => Term::constant(ScalarValue::Null),
        _ => Term {
            expr: name(value.clone()),
            spelling: value.spelling.is_some().then(|| name(value.text())),
            ..value.clone()
        },
    });
    named.collect()
}

/// The optimiser moves nothing past a volatile call, which keeps a conversion away from rows that a filter removes.
fn pinned(value: Term) -> Expr {
    if !rejects_values(&value.expr) {
        return value.expr;
    }
    let types = vec![value.data_type.clone()];
    let pin =
        create_udf("pinned", types, value.data_type, Volatility::Volatile, Arc::new(|values| Ok(values[0].clone())));
    pin.call(vec![value.expr])
}

/// The value in a form whose bytes are equal whenever the values are.
pub(in crate::sql) fn as_key(value: &Term) -> Result<Term> {
    Ok(match value.kind() {
        Kind::Float => Term { spelling: value.spelling.clone(), ..to_float(value, OnBad::Null)? },
        _ => value.clone(),
    })
}

/// Equality of keys of one type, where NULL equals NULL, as two plain equalities that a join can hash.
///
/// DataFusion's own setting for this spreads to neighbouring joins when it reorders them.
pub(in crate::sql) fn null_safe_equal(left: &Term, right: &Term) -> Result<Expr> {
    let filler = lit(ScalarValue::new_default(&left.data_type)?);
    let is_null = |key: &Term| key.expr.clone().is_null();
    let filled = |key: &Term| choose([(is_null(key), filler.clone())], Some(key.expr.clone()));
    Ok(filled(left).eq(filled(right)).and(is_null(left).eq(is_null(right))))
}
