//! What each aggregate function means, over a group or a window alike.

use assay_io::convert::Number;
use std::sync::{Arc, LazyLock};

use assay_sql::sqlparser::ast::{self, DuplicateTreatment, Function, FunctionArgumentClause, FunctionArguments};
use datafusion::functions_aggregate::all_default_aggregate_functions;
use datafusion::logical_expr::expr::NullTreatment;
use datafusion::logical_expr::{AggregateUDF, Expr, SortExpr};

use super::{SortKey, as_key};
use crate::error::{Error, Result};
use crate::sql::expr::{Compiler, arithmetic, to_boolean, to_integer};
use crate::sql::syntax::{arguments, unsupported, word};
use crate::values::arithmetic::Operation;
use crate::values::conversion::{OnBad, to_float};
use crate::values::figures::{halvable, summable};
use crate::values::logic::only_where;
use crate::values::text::{from_sort_key, to_sort_key};
use crate::values::{Kind, Term};

/// A call as it was written, with its parts compiled.
pub(super) struct Call {
    pub name: String,
    pub arguments: Vec<Term>,
    pub distinct: bool,
    pub filter: Option<Expr>,
    pub order: Vec<SortKey>,
    pub nulls: Option<NullTreatment>,
}

/// A call to one of DataFusion's aggregates.
pub(super) struct Reduction {
    pub function: Arc<AggregateUDF>,
    pub arguments: Vec<Term>,
    pub distinct: bool,
    pub filter: Option<Expr>,
    pub order: Vec<SortExpr>,
    pub nulls: Option<NullTreatment>,
}

impl Reduction {
    pub fn of(function: Arc<AggregateUDF>, arguments: Vec<Term>) -> Self {
        Self { function, arguments, distinct: false, filter: None, order: Vec::new(), nulls: None }
    }

    fn named(name: &str, arguments: Vec<Term>) -> Result<Self> {
        static LIBRARY: LazyLock<Vec<Arc<AggregateUDF>>> = LazyLock::new(all_default_aggregate_functions);
        let function = LIBRARY
            .iter()
            .find(|function| function.name() == name || function.aliases().iter().any(|alias| alias == name));
        Ok(Self::of(function.ok_or_else(|| unsupported(format_args!("`{name}` as an aggregate")))?.clone(), arguments))
    }
}

impl Call {
    pub fn compile(written: &Function, compiler: &mut Compiler) -> Result<Self> {
        let filter = written.filter.as_deref().map(|filter| compiler.condition(filter)).transpose()?;
        let name = word(&written.name).to_owned();
        let mut arguments = compiler.terms(arguments(written))?;
        if arguments.is_empty() && name == "count" {
            arguments.push(Term::constant(1i64.into()));
        }
        let (mut order, mut nulls, mut distinct) = (written.within_group.as_slice(), written.null_treatment, false);
        if let FunctionArguments::List(list) = &written.args {
            distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
            for clause in &list.clauses {
                match clause {
                    FunctionArgumentClause::OrderBy(keys) => order = keys,
                    FunctionArgumentClause::IgnoreOrRespectNulls(treatment) => nulls = Some(*treatment),
                    _ => {}
                }
            }
        }
        let order = order.iter().map(|key| compiler.sort_key(key, &[])).collect::<Result<_>>()?;
        let nulls = (nulls == Some(ast::NullTreatment::IgnoreNulls)).then_some(NullTreatment::IgnoreNulls);
        Ok(Self { name, arguments, distinct, filter, order, nulls })
    }

    /// The call's value, from the aggregates that `reduce` applies. `ties` orders what the call's own order doesn't.
    pub fn reduce(&self, ties: &[SortKey], reduce: &mut dyn FnMut(Reduction) -> Result<Term>) -> Result<Term> {
        let values: Vec<_> = self.arguments.iter().map(|argument| self.masked(argument)).collect();
        let mut apply = |name: &str, arguments: Vec<Term>| {
            reduce(Reduction { distinct: self.distinct, ..Reduction::named(name, arguments)? })
        };
        let floats = |values: &[Term]| values.iter().map(|value| to_float(value, OnBad::Error)).collect::<Result<_>>();
        match (self.name.as_str(), values.as_slice()) {
            ("count", [value]) => apply("count", vec![as_key(&typed(value))?]),
            ("approx_distinct", [value]) => {
                reduce(Reduction { distinct: true, ..Reduction::named("count", vec![as_key(&typed(value))?])? })
            }
            // The aggregate is still asked for, since it makes the query return one row.
            ("sum" | "avg" | "min" | "max" | "median" | "approx_median", [value]) if value.kind() == Kind::Null => {
                apply("count", vec![typed(value)]).map(|_| value.clone())
            }
            ("sum", [value]) => apply("sum", vec![summable(value)?]),
            ("avg", [value]) => {
                let value = summable(value)?;
                arithmetic(&apply("sum", vec![value.clone()])?, Operation::Divide, &apply("count", vec![value])?)
            }
            ("min" | "max", [value]) if value.kind() == Kind::Text => {
                let extreme = from_sort_key(apply(&self.name, vec![to_sort_key(value)])?);
                Ok(Term { decimal_comma: value.decimal_comma, ..extreme })
            }
            ("min" | "max", [value]) => apply(&self.name, vec![as_key(value)?]),
            ("median" | "approx_median", [value]) => apply("median", vec![halvable(value)?]),
            ("bool_and" | "bool_or", [value]) => apply(&self.name, vec![Term::boolean(to_boolean(value)?)]),
            ("bit_and" | "bit_or" | "bit_xor", [value]) => apply(&self.name, vec![to_integer(value)?]),
            ("percentile_cont" | "approx_percentile_cont", _) => apply("percentile_cont", self.percentile()?),
            ("array_agg" | "string_agg" | "first_value" | "last_value", [_, ..]) => self.in_order(ties, reduce),
            (name, _) => apply(name, floats(&values)?),
        }
    }

    /// NULL where the filter leaves the row out, so that its value is never converted.
    fn masked(&self, value: &Term) -> Term {
        match &self.filter {
            Some(filter) if value.kind() != Kind::Null => {
                Term { expr: only_where(filter.clone(), value.expr.clone()), spelling: None, ..value.clone() }
            }
            _ => value.clone(),
        }
    }

    fn percentile(&self) -> Result<Vec<Term>> {
        let (value, share, rising) = match (self.arguments.as_slice(), self.order.as_slice()) {
            ([value, share], []) => (value, share, true),
            ([share], [key]) => (&key.value, share, key.rising),
            _ => return Err(Error::rule("write `percentile_cont(0.5) WITHIN GROUP (ORDER BY value)`")),
        };
        let share = share.literal_number().map(Number::to_f64).filter(|share| (0.0..=1.0).contains(share));
        let share = share.ok_or_else(|| Error::rule("a percentile must be a constant from 0 to 1"))?;
        let share = Term::constant((if rising { share } else { 1.0 - share }).into());
        Ok(vec![to_float(&self.masked(value), OnBad::Error)?, share])
    }

    fn in_order(&self, ties: &[SortKey], reduce: &mut dyn FnMut(Reduction) -> Result<Term>) -> Result<Term> {
        let mut arguments = self.arguments.clone();
        arguments[0] = self.masked(&typed(&arguments[0]));
        let order = match self.order.first() {
            // DataFusion orders distinct values by nothing but themselves.
            key if self.distinct => vec![arguments[0].expr.clone().sort(key.is_none_or(|key| key.rising), false)],
            _ => self.order.iter().chain(ties).map(SortKey::sort).collect::<Result<_>>()?,
        };
        let (distinct, filter, nulls) = (self.distinct, self.filter.clone(), self.nulls);
        let result = reduce(Reduction { distinct, filter, order, nulls, ..Reduction::named(&self.name, arguments)? })?;
        Ok(Term { decimal_comma: self.arguments[0].decimal_comma, ..result })
    }
}

pub(in crate::sql) fn typed(value: &Term) -> Term {
    if value.kind() == Kind::Null { value.text() } else { value.clone() }
}
