//! DataFusion's own functions.

use std::sync::{Arc, LazyLock};

use arrow::datatypes::{DataType, Field, Schema};
use datafusion::common::DFSchema;
use datafusion::logical_expr::{Expr, ExprSchemable, ScalarUDF, cast, ident};
use datafusion_spark::function::{hash, math, string};
use foldhash::HashMap;

use super::Routine;
use crate::error::{Error, Result};
use crate::sql::expr::{folded, to_integer};
use crate::sql::syntax::unsupported;
use crate::values::conversion::{OnBad, to_float, to_instant, to_number};
use crate::values::{Kind, Term};

/// What an argument is converted to, so that DataFusion's own coercion never has to.
#[derive(Clone, Copy)]
enum Takes {
    Any,
    Number,
    Float,
    Integer,
    ShortInteger,
    Text,
    Instant,
}

/// The last parameter of each repeats. Functions that aren't listed take their arguments as they are.
#[rustfmt::skip]
const PARAMETERS: &[(&str, &[Takes])] = {
    use Takes::*;
    &[
        ("acos acosh asin asinh atan atan2 atanh cbrt cos cosh cot degrees exp isnan iszero ln log log10 log2 nanvl \
          power radians signum sin sinh spark_rint sqrt tan tanh", &[Float]),
        ("abs", &[Number]),
        ("chr factorial from_unixtime gcd lcm to_hex to_timestamp_micros to_timestamp_millis to_timestamp_seconds", &[Integer]),
        ("make_date", &[ShortInteger]),
        ("ascii btrim character_length concat_ws contains decode ends_with find_in_set initcap levenshtein lower ltrim md5 \
          octet_length regexp_match replace reverse rtrim sha256 spark_luhn_check spark_sha1 spark_soundex starts_with \
          string_to_array strpos translate upper", &[Text]),
        ("left repeat right spark_substring substr", &[Text, Integer]),
        ("lpad rpad", &[Text, Integer, Text]),
        ("overlay split_part substr_index", &[Text, Text, Integer]),
        ("regexp_count regexp_instr", &[Text, Text, Integer, Any]),
        ("spark_sha2", &[Text, ShortInteger]),
        ("array_element array_slice", &[Any, Integer]),
        ("to_unixtime", &[Instant]),
        ("date_bin", &[Any, Instant]),
    ]
};

/// They fail on some values, so the conditions around them must guard them.
const PARTIAL: [&str; 8] = ["chr", "decode", "factorial", "lcm", "make_date", "split_part", "sqrt", "substr"];

static FUNCTIONS: LazyLock<HashMap<String, Arc<ScalarUDF>>> = LazyLock::new(|| {
    let mut functions = HashMap::default();
    let nested = datafusion::functions_nested::all_default_nested_functions();
    for function in datafusion::functions::all_default_functions().into_iter().chain(nested) {
        functions.extend(function.aliases().iter().map(|alias| (alias.clone(), function.clone())));
        functions.insert(function.name().to_owned(), function);
    }
    let spark =
        [string::luhn_check(), string::soundex(), string::substring(), hash::sha1(), hash::sha2(), math::rint()];
    functions.extend(spark.map(|function| (format!("spark_{}", function.name()), function)));
    functions
});

pub(super) fn call(name: &str, arguments: &[Term]) -> Result<Term> {
    let function = FUNCTIONS.get(name).ok_or_else(|| unsupported(format_args!("`{name}` with these arguments")))?;
    let listed = PARAMETERS.iter().find(|(names, _)| names.split_whitespace().any(|listed| listed == name));
    let parameters = listed.map_or([Takes::Any].as_slice(), |(_, parameters)| parameters);
    let converted = arguments.iter().enumerate().map(|(place, argument)| {
        convert(argument, parameters[place.min(parameters.len() - 1)]).map(folded).map_err(|error| match error {
            Error::Rule(reason) => Error::rule(format!("in `{name}`: {reason}")),
            other => other,
        })
    });
    let arguments = converted.collect::<Result<Vec<_>>>()?;
    let reads_nested =
        name.starts_with("array") || name.starts_with("list") || matches!(name, "cardinality" | "get_field");
    if reads_nested && arguments.first().is_some_and(|nested| nested.kind() == Kind::Null) {
        return Ok(arguments[0].clone());
    }
    let returns = type_of_call(name, &arguments, |samples| function.call(samples))?;
    let call = function.call(arguments.into_iter().map(|argument| argument.expr).collect());
    let result = match returns {
        DataType::UInt64 => Term::new(cast(call, DataType::Int64), DataType::Int64),
        other => Term::new(call, other),
    };
    Ok(if PARTIAL.contains(&name) { guarded(result) } else { result })
}

fn guarded(result: Term) -> Term {
    Routine::new("guarded", result.data_type.clone()).on_bad(OnBad::Error).of([result], |result| Ok(result[0].clone()))
}

fn convert(argument: &Term, to: Takes) -> Result<Term> {
    match to {
        Takes::Any => Ok(argument.clone()),
        Takes::Number => to_number(argument, OnBad::Error),
        Takes::Float => to_float(argument, OnBad::Error),
        Takes::Integer => to_integer(argument),
        Takes::ShortInteger => {
            let whole = to_integer(argument)?;
            Ok(Term { expr: cast(whole.expr, DataType::Int32), data_type: DataType::Int32, spelling: None, ..whole })
        }
        Takes::Text => Ok(argument.text()),
        Takes::Instant => to_instant(argument, OnBad::Error),
    }
}

/// The type that a call returns. `call` makes it from stand-ins for the arguments.
pub(in crate::sql) fn type_of_call(
    name: &str,
    arguments: &[Term],
    call: impl Fn(Vec<Expr>) -> Expr,
) -> Result<DataType> {
    let numbered = || arguments.iter().enumerate().map(|(place, argument)| (place.to_string(), argument));
    let fields: Vec<_> =
        numbered().map(|(name, argument)| Field::new(name, argument.data_type.clone(), true)).collect();
    let samples =
        numbered().map(|(name, argument)| argument.literal().map_or_else(|| ident(name), |_| argument.expr.clone()));
    call(samples.collect()).get_type(&DFSchema::try_from(Schema::new(fields))?).map_err(|_| {
        let given: Vec<_> = arguments.iter().map(|argument| argument.kind().noun()).collect();
        Error::rule(format!("`{name}` cannot be called with ({})", given.join(", ")))
    })
}
