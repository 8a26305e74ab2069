//! `UNION`, `INTERSECT`, `EXCEPT` and `VALUES`.

use assay_sql::sqlparser::ast::{SetOperator, SetQuantifier, Values};
use datafusion::common::{JoinType, ScalarValue};
use datafusion::functions_aggregate::min_max::{max_udaf, min_udaf};
use datafusion::logical_expr::{Expr, LogicalPlanBuilder, ident, lit};

use super::aggregates::typed;
use super::{Aggregates, Aggregation, Frame, SortKey, Table};
use crate::error::{Error, Result};
use crate::sql::expr::{Compiler, alternatives, folded};
use crate::sql::planner::Planner;
use crate::sql::syntax::unsupported;
use crate::values::logic::choose;
use crate::values::{Kind, Term};

impl Table {
    pub(super) fn combine(mut self, operator: SetOperator, quantifier: SetQuantifier, mut other: Self) -> Result<Self> {
        use SetQuantifier::*;
        if matches!(quantifier, ByName | AllByName | DistinctByName) {
            let added: Vec<_> = other.names.iter().filter(|name| !self.names.contains(name)).cloned().collect();
            let names = [self.names.clone(), added].concat();
            (self, other) = (self.rearranged(&names), other.rearranged(&names));
        }
        let (width, keeps_copies) = (self.columns.len(), matches!(quantifier, All | AllByName));
        self.unify(&mut other)?;
        if operator == SetOperator::Union && keeps_copies {
            return self.stacked(other);
        }
        for (side, table) in [&mut self, &mut other].into_iter().enumerate() {
            if keeps_copies {
                // The nth copy on one side meets the nth on the other.
                let copy = table.frame.number_rows(&table.columns)?;
                table.columns.push(copy);
            }
            table.columns.push(Term::constant((side as i64).into()));
        }
        let mut table = self.stacked(other)?;
        let mut aggregates = Aggregates::new(&table.frame.names);
        let side = table.columns.remove(table.columns.len() - 1);
        let (first, last) = (aggregates.apply(min_udaf(), &side)?.expr, aggregates.apply(max_udaf(), &side)?.expr);
        table.columns = table.frame.group(&table.columns, aggregates)?;
        table.columns.truncate(width);
        match operator {
            SetOperator::Union => {}
            SetOperator::Intersect => table.frame.filter(first.not_eq(last))?,
            SetOperator::Except | SetOperator::Minus => table.frame.filter(last.eq(lit(0i64)))?,
        }
        Ok(table)
    }

    fn rearranged(self, names: &[String]) -> Self {
        let column = |name| match self.names.iter().position(|own| own == name) {
            Some(place) => self.columns[place].clone(),
            None => Term::constant(ScalarValue::Null),
        };
        Self { columns: names.iter().map(column).collect(), names: names.to_vec(), ..self }
    }

    fn unify(&mut self, other: &mut Self) -> Result<()> {
        for (ours, theirs) in self.columns.iter_mut().zip(&mut other.columns) {
            let both = alternatives(&[ours.clone(), theirs.clone()])?;
            (*ours, *theirs) = (both[0].clone(), both[1].clone());
        }
        Ok(())
    }

    /// The rows of both, whose columns have the same types.
    fn stacked(self, other: Self) -> Result<Self> {
        let values = |table: &Self| table.frame.keys.iter().chain(&table.columns).map(typed).collect::<Vec<_>>();
        let ours = values(&self);
        let fields: Vec<_> = ours.iter().map(|_| self.frame.names.fresh("either")).collect();
        let [top, bottom] = [&self, &other].map(|table| table.frame.project(fields.iter().cloned().zip(values(table))));
        let plan = LogicalPlanBuilder::from(top?).union(bottom?)?.build()?;
        let mut frame = Frame::of(plan, self.frame.scans() + other.frame.scans(), &self.frame.names);
        frame.keys = ours
            .into_iter()
            .zip(fields)
            .map(|(value, name)| Term { expr: ident(name), spelling: None, ..value })
            .collect();
        let mut columns = frame.keys.split_off(self.frame.keys.len());
        for (column, before) in columns.iter_mut().zip(&self.columns).filter(|(_, before)| before.kind() == Kind::Null)
        {
            *column = before.clone();
        }
        frame.order = columns.iter().cloned().map(SortKey::rising).collect();
        Ok(Self { frame, names: self.names, columns, aggregation: Aggregation::Other })
    }
}

impl Planner {
    pub(super) fn values(&self, values: &Values, start: &Frame) -> Result<Table> {
        let width = values.rows.first().map_or(0, |row| row.content.len());
        if width == 0 || values.rows.iter().any(|row| row.content.len() != width) {
            return Err(Error::rule("the rows of `VALUES` must all have the same number of columns"));
        }
        let names = (1..=width).map(|place| format!("column{place}")).collect();
        let mut frame = start.clone();
        let mut compiler = Compiler::new(self, &mut frame);
        let column = |place| alternatives(&compiler.terms(values.rows.iter().map(|row| &row.content[place]))?);
        let cells = (0..width).map(column).collect::<Result<Vec<_>>>()?;
        let places: Vec<_> = (0..values.rows.len() as i64).map(|place| Term::constant(place.into())).collect();
        let constants = |cells: &[Term]| cells.iter().map(|cell| folded(typed(cell))).collect::<Vec<_>>();
        let mut listed: Vec<_> = cells.iter().map(|cells| constants(cells)).collect();
        let are_constant = listed.iter().flatten().all(|cell| cell.literal().is_some());
        if !are_constant {
            listed.clear();
        }
        listed.push(places.clone());

        let (rows, mut columns) = self.constant_rows(&listed)?;
        frame.join(rows, JoinType::Inner, Vec::new())?;
        let place = columns.pop().ok_or_else(|| unsupported("`VALUES` with no rows"))?;
        if !are_constant {
            let pick = |cells: &Vec<Term>| {
                let rows = places
                    .iter()
                    .zip(cells)
                    .map(|(row, cell)| (place.expr.clone().eq(row.expr.clone()), cell.expr.clone()));
                Term { expr: choose(rows, None), spelling: None, ..cells[0].clone() }
            };
            columns = cells.iter().map(pick).collect();
        }
        frame.order.push(SortKey::rising(place));
        Ok(Table { frame, names, columns, aggregation: Aggregation::Other })
    }

    fn constant_rows(&self, columns: &[Vec<Term>]) -> Result<(Frame, Vec<Term>)> {
        let row = |place: usize| columns.iter().map(|cells| cells[place].expr.clone()).collect();
        let rows = LogicalPlanBuilder::values((0..columns[0].len()).map(row).collect())?;
        let names: Vec<_> = columns.iter().map(|_| self.names.fresh("listed")).collect();
        let renamed: Vec<_> =
            rows.schema().columns().into_iter().zip(&names).map(|(old, new)| Expr::Column(old).alias(new)).collect();
        let terms = names.iter().zip(columns).map(|(name, cells)| Term::new(ident(name), cells[0].data_type.clone()));
        Ok((Frame::of(rows.project(renamed)?.build()?, 0, &self.names), terms.collect()))
    }
}
