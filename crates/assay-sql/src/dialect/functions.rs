//! The allow-list of functions, and how a call finds its rewrite.

use std::collections::BTreeSet;

use sqlparser::ast::*;

use super::recipe::{Recipe, arity};
use super::{Rewriter, clauses, spark, standard, tsql};
use crate::{Dialect, SqlError, did_you_mean, tree};

/// The engine's own scalar functions that every dialect may call as they are.
const SCALARS: &str = "abs acos acosh array_contains array_distinct array_element array_has array_has_all array_has_any \
    array_intersect array_length array_max array_min array_position array_remove array_slice array_sort array_to_string \
    arrays_overlap asin asinh atan atan2 atanh cardinality cbrt ceil chr coalesce concat concat_ws cos cosh cot \
    current_date current_time date_bin decode degrees encode exp factorial find_in_set floor from_unixtime gcd greatest \
    isnan iszero lcm least list_contains list_distinct list_has_any list_sort ln log log10 log2 make_array make_date \
    named_struct nanvl now nullif pi radians regexp_count regexp_instr regexp_like regexp_match regexp_replace round \
    signum sin sinh sqrt struct tan tanh to_hex to_timestamp_micros to_timestamp_millis to_timestamp_seconds to_unixtime \
    trunc";

const AGGREGATES: &str = "approx_distinct approx_median approx_percentile_cont array_agg avg bit_and bit_or bit_xor \
    bool_and bool_or corr count covar_pop covar_samp first_value last_value max median min percentile_cont \
    regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope stddev stddev_pop stddev_samp string_agg sum var_pop \
    var_samp";

const WINDOWS: &str = "cume_dist dense_rank lag lead nth_value ntile percent_rank rank row_number";

/// Unknown functions are refused anyway. These two lists only give the reason.
const RANDOM: &str = "crypt_gen_random gen_random_uuid monotonically_increasing_id newid newsequentialid \
    rand randn random shuffle uuid uuidv4 uuidv7";
const OPENS_FILES: &str = "file_row_index getenv glob input_file_name java_method load_file lo_export lo_import \
    opendatasource openquery openrowset pg_ls_dir pg_read_binary_file pg_read_file pg_stat_file reflect";

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

pub(super) fn takes_many_rows(name: &str) -> bool {
    lists(AGGREGATES, name) || lists(WINDOWS, name)
}

/// Whether a rewritten call is to an aggregate.
pub fn is_aggregate(function: &Function) -> bool {
    lists(AGGREGATES, &tree::function_name(function))
}

/// A dialect's own recipes come first. All the standard ones serve every dialect.
fn recipes(dialect: Dialect) -> impl Iterator<Item = &'static Recipe> + Clone {
    let own = match dialect {
        Dialect::Standard => &[],
        Dialect::Spark => spark::RECIPES,
        Dialect::Tsql => tsql::RECIPES,
    };
    own.iter().chain(standard::RECIPES)
}

/// Every function that SQL in `dialect` may call, in alphabetical order.
pub fn function_names(dialect: Dialect) -> Vec<&'static str> {
    let lists = recipes(dialect).map(|(names, _)| *names).chain([SCALARS, AGGREGATES, WINDOWS]);
    let is_operator = |name: &str| dialect == Dialect::Spark && name == "div";
    lists
        .flat_map(|names| names.split(' '))
        .filter(|name| !is_operator(name))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

impl Rewriter {
    pub(super) fn function(&mut self, mut function: Function) -> Result<Expr, SqlError> {
        let span = tree::span_of(&tree::name_parts(&function.name));
        let name = tree::function_name(&function);
        function.name = Ident::with_span(span, &name).into();
        if let Some(WindowType::WindowSpec(window)) = &mut function.over {
            clauses::place_nulls(&mut window.order_by, self.dialect);
        }
        self.call(&name, function).map_err(|error| error.at(span))
    }

    /// Rewrites syntax that means the same as a call.
    pub(super) fn named_call(&mut self, name: &str, args: Vec<Expr>) -> Result<Expr, SqlError> {
        self.expr(tree::call(name, args))
    }

    fn call(&mut self, name: &str, mut function: Function) -> Result<Expr, SqlError> {
        let mut written = match &mut function.args {
            FunctionArguments::List(list) => std::mem::take(&mut list.args),
            _ => Vec::new(),
        };
        if written.iter().any(|arg| matches!(arg, FunctionArg::Unnamed(FunctionArgExpr::Wildcard))) {
            if !matches!((name, written.len()), ("count" | "count_big", 1)) {
                return Err(SqlError::unsupported(format_args!("`*` as an argument of `{name}`")));
            }
            function.name = Ident::with_span(function.name.span(), "count").into();
            return Ok(with_args(function, written));
        }
        let named = recipes(self.dialect).filter(|(names, _)| lists(names, name));
        if let Some((_, sql)) = named.clone().find(|(_, sql)| arity(sql).is_none_or(|count| count == written.len())) {
            let args = written.drain(..).filter_map(|arg| match arg {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
                _ => None,
            });
            return self.follow_recipe(name, sql, args.collect(), function);
        }
        if lists(WINDOWS, name) && function.over.is_none() {
            let error = SqlError::new("missing-window", format!("`{name}` needs a window"));
            return Err(error.with_help("follow it with `OVER (PARTITION BY … ORDER BY …)`"));
        }
        if lists(SCALARS, name) && function.over.is_some() {
            return Err(SqlError::unsupported(format_args!("`OVER` after `{name}`")));
        }
        if lists(SCALARS, name) || takes_many_rows(name) {
            return Ok(with_args(function, written));
        }
        let counts: BTreeSet<_> = named.filter_map(|(_, sql)| arity(sql)).map(|count| count.to_string()).collect();
        if counts.is_empty() {
            return Err(self.unknown(name));
        }
        let (counts, given) = (Vec::from_iter(counts).join(" or "), written.len());
        let noun = if counts == "1" { "argument" } else { "arguments" };
        Err(SqlError::new("argument-count", format!("`{name}` takes {counts} {noun}, but is given {given}")))
    }

    fn follow_recipe(&mut self, name: &str, sql: &str, args: Vec<Expr>, mut call: Function) -> Result<Expr, SqlError> {
        let aggregates = sql.split(['(', ' ']).any(takes_many_rows);
        if !aggregates && (call.over.is_some() || call.filter.is_some() || !call.within_group.is_empty()) {
            return Err(SqlError::unsupported(format_args!("`OVER`, `FILTER` or `WITHIN GROUP` after `{name}`")));
        }
        if let FunctionArguments::List(list) = &mut call.args
            && !call.within_group.is_empty()
        {
            list.clauses.push(FunctionArgumentClause::OrderBy(std::mem::take(&mut call.within_group)));
        }
        self.expand_call(sql, args, Some(&call))
    }

    fn unknown(&self, name: &str) -> SqlError {
        if lists(RANDOM, name) {
            let message = format!("`{name}` is not allowed: the same data must always get the same verdict");
            return SqlError::new("not-deterministic", message);
        }
        if lists(OPENS_FILES, name) || name.starts_with("read_") || name.ends_with("_scan") {
            let message = format!("`{name}` is not allowed: SQL reads only the project's tables");
            return SqlError::new("opens-file", message);
        }
        let error = SqlError::new("unknown-function", format!("there is no function `{name}`"));
        let others = [(Dialect::Spark, "spark"), (Dialect::Tsql, "tsql")];
        match others.into_iter().find(|(dialect, _)| function_names(*dialect).contains(&name)) {
            Some((_, dialect)) => error.with_help(format!("it is in rules that have `dialect: {dialect}`")),
            None => error.suggesting(did_you_mean(name, function_names(self.dialect))),
        }
    }
}

fn with_args(mut function: Function, args: Vec<FunctionArg>) -> Expr {
    if let FunctionArguments::List(list) = &mut function.args {
        list.args = args;
    }
    Expr::Function(function)
}
