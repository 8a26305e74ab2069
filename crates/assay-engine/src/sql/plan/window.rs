//! Window functions.

use assay_io::convert::Number;
use std::sync::{Arc, LazyLock};

use arrow::datatypes::DataType;
use assay_sql::sqlparser::ast::{self, Function, WindowSpec, WindowType};
use datafusion::common::ScalarValue;
use datafusion::functions_window::all_default_window_functions;
use datafusion::functions_window::row_number::row_number_udwf;
use datafusion::logical_expr::expr::{WindowFunction, WindowFunctionParams};
use datafusion::logical_expr::{
    Expr, SortExpr, WindowFrame, WindowFrameBound, WindowFrameUnits, WindowFunctionDefinition, WindowUDF, cast, ident,
    lit,
};

use super::aggregates::{Call, Reduction, typed};
use super::{Frame, SortKey, as_key};
use crate::error::{Error, Result};
use crate::sql::expr::{Compiler, alternatives};
use crate::sql::functions::{Routine, type_of_call};
use crate::sql::planner::Planner;
use crate::sql::syntax::unsupported;
use crate::values::conversion::{OnBad, to_instant, to_number};
use crate::values::figures::{Statistic, sliding};
use crate::values::logic::choose;
use crate::values::{Kind, Term, number};

/// Functions that tell rows with equal sort keys apart, whatever their window's frame.
const BY_PLACE: [&str; 5] = ["row_number", "lag", "lead", "ntile", "first_value"];

impl Planner {
    /// Adds the call's column to the frame.
    pub(super) fn window(&self, frame: &mut Frame, written: &Function) -> Result<Term> {
        let Some(WindowType::WindowSpec(window)) = &written.over else { return Err(unsupported("this window")) };
        let mut compiler = Compiler::new(self, frame);
        let call = Call::compile(written, &mut compiler)?;
        if !call.order.is_empty() && !call.name.ends_with("percentile_cont") {
            return Err(unsupported(format_args!("`{}` with both an order of its own and `OVER`", call.name)));
        }
        let partition = compiler.terms(&window.partition_by)?;
        let mut order = window.order_by.iter().map(|key| compiler.sort_key(key, &[])).collect::<Result<Vec<_>>>()?;
        let extent = extent(window, &mut order, &mut compiler)?;
        let is_whole = extent.start_bound.is_unbounded() && extent.end_bound.is_unbounded();
        let lists_rows = matches!(call.name.as_str(), "last_value" | "nth_value" | "array_agg" | "string_agg");
        let counts_rows = extent.units == WindowFrameUnits::Rows && (!is_whole || lists_rows);
        if counts_rows
            || BY_PLACE.contains(&call.name.as_str())
                && extent.units == WindowFrameUnits::Range
                && extent.start_bound.is_unbounded()
                && extent.can_accept_multi_orderby()
        {
            order.extend(frame.order.iter().cloned());
        }
        let over = frame.over(&partition, &order, extent)?;

        static LIBRARY: LazyLock<Vec<Arc<WindowUDF>>> = LazyLock::new(all_default_window_functions);
        match LIBRARY.iter().find(|function| function.name() == call.name) {
            Some(function) => frame.place_function(function, &call, over),
            None => call.reduce(&[], &mut |reduction| frame.reduce_over(reduction, over.clone())),
        }
    }
}

/// Which rows around the current one the function sees. A distance converts the sort key that it applies to.
fn extent(window: &WindowSpec, order: &mut [SortKey], compiler: &mut Compiler) -> Result<WindowFrame> {
    let Some(written) = &window.window_frame else { return Ok(WindowFrame::new((!order.is_empty()).then_some(false))) };
    let units = WindowFrameUnits::from(written.units);
    let mut distance = |distance: &Option<Box<ast::Expr>>| {
        let Some(distance) = distance else { return Ok(ScalarValue::UInt64(None)) };
        let distance = compiler.term(distance)?;
        let invalid = || Error::rule("the distance in a window's frame must be a constant, and not negative");
        let count = distance.literal_number().filter(|count| Number::to_f64(*count) >= 0.0).map(number::spell);
        match (units, &mut *order, count) {
            (WindowFrameUnits::Range, [key], Some(days)) if key.value.kind().is_instant() => {
                Ok(format!("{days} days").into())
            }
            (WindowFrameUnits::Range, [key], Some(count)) => {
                key.value = to_number(&key.value, OnBad::Error)?;
                Ok(count.into())
            }
            (WindowFrameUnits::Range, [key], None) if distance.kind() == Kind::Span => {
                key.value = to_instant(&key.value, OnBad::Error)?;
                distance.literal().cloned().ok_or_else(invalid)
            }
            (WindowFrameUnits::Range, [] | [_, _, ..], _) => {
                Err(Error::rule("`RANGE` with a distance needs one sort key"))
            }
            (.., count) => count.and_then(|count| count.parse::<u64>().ok()).map(ScalarValue::from).ok_or_else(invalid),
        }
    };
    let mut bound = |bound: &ast::WindowFrameBound| match bound {
        ast::WindowFrameBound::CurrentRow => Ok(WindowFrameBound::CurrentRow),
        ast::WindowFrameBound::Preceding(rows) => distance(rows).map(WindowFrameBound::Preceding),
        ast::WindowFrameBound::Following(rows) => distance(rows).map(WindowFrameBound::Following),
    };
    let start = bound(&written.start_bound)?;
    let end = bound(written.end_bound.as_ref().unwrap_or(&ast::WindowFrameBound::CurrentRow))?;
    if matches!(start, WindowFrameBound::Following(ScalarValue::UInt64(None)))
        || matches!(end, WindowFrameBound::Preceding(ScalarValue::UInt64(None)))
    {
        return Err(Error::rule("a window's frame cannot start at its last row, or end at its first"));
    }
    Ok(WindowFrame::new_bounds(units, start, end))
}

impl Frame {
    /// Each row's place from 1, in the frame's order, among the rows with the same keys and `partition`.
    pub(super) fn number_rows(&mut self, partition: &[Term]) -> Result<Term> {
        let over = self.over(partition, &self.order.clone(), WindowFrame::new(None))?;
        self.add_window(row_number_udwf().into(), &[], over)
    }

    fn over(
        &mut self,
        partition: &[Term],
        order: &[SortKey],
        window_frame: WindowFrame,
    ) -> Result<WindowFunctionParams> {
        let partition = self.hold(&partition.iter().map(as_key).collect::<Result<Vec<_>>>()?)?;
        let partition = self.keys.iter().chain(&partition).filter(|key| key.kind() != Kind::Null);
        let partition_by = partition.map(|key| key.expr.clone()).collect();
        let mut order_by = self.sorts(order)?;
        window_frame.regularize_order_bys(&mut order_by)?;
        let (args, filter, null_treatment, distinct) = Default::default();
        Ok(WindowFunctionParams { args, partition_by, order_by, window_frame, filter, null_treatment, distinct })
    }

    /// Adds the columns to sort by.
    pub(super) fn sorts(&mut self, order: &[SortKey]) -> Result<Vec<SortExpr>> {
        let held = self.hold(&order.iter().map(SortKey::stand_in).collect::<Result<Vec<_>>>()?)?;
        Ok(held.into_iter().zip(order).map(|(column, key)| column.expr.sort(key.rising, key.nulls_first)).collect())
    }

    /// A function that is no aggregate, such as `rank` or `lag`.
    fn place_function(&mut self, function: &Arc<WindowUDF>, call: &Call, over: WindowFunctionParams) -> Result<Term> {
        if call.filter.is_some() {
            return Err(unsupported(format_args!("`FILTER` after `{}`", call.name)));
        }
        let mut arguments: Vec<_> = call.arguments.iter().map(typed).collect();
        let default =
            (matches!(call.name.as_str(), "lag" | "lead") && arguments.len() == 3).then(|| &call.arguments[2]);
        arguments.truncate(arguments.len() - usize::from(default.is_some()));
        if arguments.iter().skip(1).any(|distance| distance.literal_number().is_none()) {
            return Err(Error::rule(format!("the distance that `{}` takes must be a constant number", call.name)));
        }
        let over = WindowFunctionParams { null_treatment: call.nulls, ..over };
        let mut value = self.add_window(function.clone().into(), &arguments, over.clone())?;
        value.decimal_comma = arguments.first().is_some_and(|argument| argument.decimal_comma);
        let Some(default) = default else { return Ok(value) };

        // DataFusion takes only a constant default, so it is asked whether there is such a row.
        let mut reached = value.clone();
        if call.nulls.is_none() {
            arguments[0] = self.hold(&[Term::boolean(lit(true))])?.remove(0);
            reached = self.add_window(function.clone().into(), &arguments, over)?;
        }
        let both = alternatives(&[value, default.clone()])?;
        let expr = choose([(reached.expr.is_null(), both[1].expr.clone())], Some(both[0].expr.clone()));
        Ok(Term { expr, spelling: None, ..both[0].clone() })
    }

    fn reduce_over(&mut self, reduction: Reduction, over: WindowFunctionParams) -> Result<Term> {
        let Reduction { function, arguments, distinct, filter, .. } = reduction;
        let WindowFrame { units, start_bound, end_bound, .. } = &over.window_frame;
        // DataFusion subtracts the float that leaves a window, which loses precision and never gets rid of a NaN.
        if !start_bound.is_unbounded()
            && !distinct
            && matches!(arguments.as_slice(), [value] if value.kind() == Kind::Float)
            && let Some(statistic) = match function.name() {
                "sum" => Some(Statistic::Sum),
                "stddev" => Some(Statistic::Deviation),
                "stddev_pop" => Some(Statistic::PopulationDeviation),
                "var" => Some(Statistic::Variance),
                "var_pop" => Some(Statistic::PopulationVariance),
                _ => None,
            }
        {
            let rows = match (units, start_bound, end_bound) {
                (
                    WindowFrameUnits::Rows,
                    WindowFrameBound::Preceding(ScalarValue::UInt64(Some(earlier))),
                    WindowFrameBound::CurrentRow,
                ) => Some((*earlier as usize).saturating_add(1)),
                _ => None,
            };
            return self.add_window(sliding(statistic, rows).into(), &arguments, over);
        }
        let is_whole = start_bound.is_unbounded() && end_bound.is_unbounded();
        let figure = self.add_window(
            function.into(),
            &arguments,
            WindowFunctionParams { distinct, filter: filter.map(Box::new), ..over },
        )?;
        if !is_whole {
            return Ok(figure);
        }
        // DataFusion derives a sort order from each such column, and takes exponential time over many in one expression.
        let copy = Routine::new("copy", figure.data_type.clone()).of([figure], |figure| Ok(figure[0].clone()));
        Ok(self.hold(&[copy])?.remove(0))
    }

    fn add_window(
        &mut self,
        fun: WindowFunctionDefinition,
        arguments: &[Term],
        over: WindowFunctionParams,
    ) -> Result<Term> {
        let call = |params| Expr::from(WindowFunction { fun: fun.clone(), params });
        let data_type =
            type_of_call(fun.name(), arguments, |samples| WindowFunction::new(fun.clone(), samples).into())?;
        let args = arguments.iter().map(|argument| argument.expr.clone()).collect();
        let name = self.names.fresh(fun.name());
        self.plan = self.builder().window([call(WindowFunctionParams { args, ..over }).alias(&name)])?.build()?;
        Ok(match data_type {
            DataType::UInt64 => Term::new(cast(ident(name), DataType::Int64), DataType::Int64),
            other => Term::new(ident(name), other),
        })
    }
}
