//! `rolling`.

use arrow::datatypes::DataType;
use assay_model::Function;
use assay_model::builtin::Rolling;
use datafusion::logical_expr::ident;

use super::Rule;
use super::measured::{Figured, Measured};
use super::operand::{Bounds, has_invalid};
use crate::bind::{Binder, BoundCheck, Windows};
use crate::error::Result;
use crate::lookup::{NullKeys, Source};
use crate::table::{Needs, Scan, row_id};
use crate::values::conversion::{OnBad, to_float};
use crate::values::figures::{Aggregator, Statistic, sliding};
use crate::values::keys::groupable;
use crate::values::logic::unless;
use crate::values::text::ordering;
use crate::values::{Kind, Term};

impl Rule for Rolling {
    fn reads(&self, needs: &Needs) {
        needs.columns(self.order_by.iter().chain(&self.group_by));
    }

    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let bounds = Bounds::new(self.min.as_ref(), self.max.as_ref())?;
        let measured = Measured::new(&binder.column(&self.column)?, self.function, bounds.are_instants())?;

        let mut scanned = Vec::new();
        let mut scan = |term: Term| {
            let name = scanned.len().to_string();
            scanned.push((name.clone(), term.clone()));
            Term::new(ident(name), term.data_type)
        };
        let row = scan(row_id()).expr;
        let mut order: Vec<_> = binder.values(&self.order_by)?.iter().map(|key| scan(ordering(key)).expr).collect();
        order.push(row.clone());
        let invalid = has_invalid(binder, self.order_by.iter().chain(&self.group_by))?;
        let groups = binder.values(&self.group_by)?.into_iter().chain(invalid.clone().map(Term::boolean));
        let partition = groups.map(|key| scan(groupable(&key)).expr).collect();
        let is_spoiled = measured.is_spoiled.clone().map(|is_spoiled| scan(Term::boolean(is_spoiled)).expr);
        let measured = Measured { value: scan(measured.value.clone()), is_spoiled, ..measured };

        // No window is longer than the table, and DataFusion would overflow on one near the largest integer.
        let rows = self.rows.min(binder.relation().table.rows()).max(1);
        let mut windows = Windows::trailing(partition, order, rows);
        let figured =
            Figured { figure: figure(&measured, rows, &mut windows)?, spoilers: measured.spoilers(&mut windows)? };
        let outputs = [row, figured.fails(&bounds)?.expr, figured.figure.expr.clone(), figured.spoilers.expr.clone()];
        let outputs = outputs.into_iter().enumerate().map(|(place, output)| output.alias(format!("output{place}")));
        let plan = windows.over(Scan::new(binder.view(), scanned).plan()?)?.project(outputs)?.build()?;

        let probe =
            binder.probe(Source::PerRow { plan, view: binder.view().clone() }, NullKeys::NeverMatch, Vec::new());
        let failure =
            format!("end a window of {} rows where {} is not {}", self.rows, measured.wording, bounds.wording);
        Ok(BoundCheck {
            detail: Some(measured.detail(&Figured::fetched(&probe, &figured)).expr),
            ..BoundCheck::rows(unless(invalid, probe.column(0, DataType::Boolean).expr), failure)
        })
    }
}

fn figure(measured: &Measured, rows: u64, windows: &mut Windows) -> Result<Term> {
    let is_float = measured.value.kind() == Kind::Float;
    let statistic = match measured.function {
        Function::Sum if is_float => Statistic::Sum,
        Function::Avg if is_float => Statistic::Mean,
        Function::Stddev => Statistic::Deviation,
        function => return windows.figure(function, &measured.value),
    };
    let value = to_float(&measured.value, OnBad::Null)?;
    Ok(windows.call(sliding(statistic, Some(rows as usize)), vec![value.expr], false, DataType::Float64))
}
