//! A contract's `quality` rules.

use assay_model::Gate;
use serde_json::{Value, json};

use super::{Candidate, Carried, items, sql_name, sql_value, text, threshold_allowing};

const VIEW: &str = "{{input_view}}";
const OPERATORS: [(&str, &str); 8] = [
    ("mustBe", "="),
    ("mustNotBe", "<>"),
    ("mustBeGreaterThan", ">"),
    ("mustBeGreaterOrEqualTo", ">="),
    ("mustBeLessThan", "<"),
    ("mustBeLessOrEqualTo", "<="),
    ("mustBeBetween", "BETWEEN"),
    ("mustNotBeBetween", "NOT BETWEEN"),
];

pub(super) fn carry(rule: &Value, column: Option<&str>) -> Carried {
    let mut candidate = match rule["type"].as_str().unwrap_or("library") {
        "library" => library(rule, column)?,
        "sql" => query(rule, column)?,
        "text" => return Err("it is prose".into()),
        _ => return Err(format!("it is written for {}", text(&rule["engine"]).unwrap_or("another program".into()))),
    };
    let check = &mut candidate.check;
    (check.name, check.description) = (text(&rule["id"]).or(text(&rule["name"])), text(&rule["description"]));
    let only_warns =
        text(&rule["severity"]).is_some_and(|it| ["info", "warn", "warning"].contains(&it.to_lowercase().as_str()));
    check.gate = only_warns.then_some(Gate::Warn);
    Ok(candidate)
}

fn query(rule: &Value, column: Option<&str>) -> Carried {
    let query = text(&rule["query"]).ok_or("it has no `query`")?;
    let query = query.trim().trim_end_matches(';').replace("${", "{").replace("{object}", VIEW);
    let query = column.map_or(query.clone(), |column| query.replace("{property}", &sql_name(column)));
    Ok(Candidate::whole_table("query", &comparison("figure", rule)?, &format!("({query}\n) AS measured (figure)")))
}

/// A limit on bad rows becomes a check that names them. Any other comparison is one verdict on the count.
fn library(rule: &Value, column: Option<&str>) -> Carried {
    let metric = text(&rule["metric"]).or(text(&rule["rule"])).unwrap_or_default();
    let argument = |key| rule["arguments"].get(key).or(rule.get(key));
    let column = || column.ok_or("it needs a property");
    let bad_rows = |test: String| format!("COUNT(CASE WHEN {test} THEN 1 END)");
    let list =
        |values: &Value| items(values).iter().filter(|it| !it.is_null()).map(sql_value).collect::<Result<Vec<_>, _>>();
    let (by_row, count) = match (metric.as_str(), argument("validValues"), argument("pattern")) {
        ("rowCount", ..) => (None, Some("COUNT(*)".to_owned())),
        ("nullValues" | "nullCount", ..) => {
            let count = bad_rows(format!("{} IS NULL", sql_name(column()?)));
            (Some(Candidate::builtin("not_null", json!({"column": column()?}))), Some(count))
        }
        ("missingValues", ..) => {
            let (name, values) = (sql_name(column()?), argument("missingValues").cloned().unwrap_or(json!([null, ""])));
            let spelt =
                list(&values)?.into_iter().map(|value| format!("CAST({name} AS VARCHAR) = CAST({value} AS VARCHAR)"));
            let null = items(&values).contains(&Value::Null).then(|| format!("{name} IS NULL"));
            let test = null.into_iter().chain(spelt).collect::<Vec<_>>().join(" OR ");
            (Some(Candidate::predicate("not_missing", format!("NOT ({test})"))), Some(bad_rows(test)))
        }
        ("invalidValues" | "validValues", Some(values), None) => {
            let count = bad_rows(format!("{} NOT IN ({})", sql_name(column()?), list(values)?.join(", ")));
            (Some(Candidate::builtin("in_list", json!({"column": column()?, "values": values}))), Some(count))
        }
        ("invalidValues", None, Some(pattern)) => {
            let count = bad_rows(format!("NOT regexp_like({}, {})", sql_name(column()?), sql_value(pattern)?));
            (Some(Candidate::builtin("matches", json!({"column": column()?, "pattern": pattern}))), Some(count))
        }
        ("duplicateValues" | "duplicateCount", ..) => {
            let columns = argument("properties").cloned().map_or_else(|| column().map(|name| json!([name])), Ok)?;
            // `unique` fails the first of each repeated value too, so its count is not the contract's.
            if most_bad_rows(rule) == Some(0) {
                return Ok(Candidate::builtin("unique", json!({"columns": columns})));
            }
            (None, column().ok().map(sql_name).map(|name| format!("COUNT({name}) - COUNT(DISTINCT {name})")))
        }
        _ => return Err("Assay has no counterpart that means the same".into()),
    };
    let is_percent = rule["unit"] == "percent";
    let most_percent = text(&rule["mustBeLessOrEqualTo"]).filter(|_| is_percent && operators(rule).count() == 1);
    match (by_row, most_bad_rows(rule), most_percent.and_then(|percent| percent.parse().ok())) {
        (Some(mut candidate), most @ Some(_), _) => {
            candidate.check.max_failed = most.filter(|most| *most > 0);
            Ok(candidate)
        }
        (Some(mut candidate), _, Some(percent)) => {
            candidate.check.threshold = Some(threshold_allowing(percent)?);
            Ok(candidate)
        }
        _ => {
            let count = count.ok_or("only a limit of no duplicates can be carried over for several properties")?;
            let figure = if is_percent { format!("({count}) * 100 / NULLIF(COUNT(*), 0)") } else { count };
            Ok(Candidate::whole_table(&metric, &comparison(&figure, rule)?, VIEW))
        }
    }
}

fn operators(rule: &Value) -> impl Iterator<Item = (&'static str, &Value)> {
    OPERATORS.into_iter().filter_map(|(key, sign)| Some((sign, rule.get(key)?)))
}

/// How many rows may be bad, if that is all that the rule says. With no operator, none may.
fn most_bad_rows(rule: &Value) -> Option<u64> {
    let count = |value| text(value)?.parse::<u64>().ok();
    match (Vec::from_iter(operators(rule)).as_slice(), rule["unit"] == "percent") {
        ([], _) => Some(0),
        ([("=" | "<=", value)], _) if count(value) == Some(0) => Some(0),
        ([("<=", value)], false) => count(value),
        ([("<", value)], false) => count(value)?.checked_sub(1),
        _ => None,
    }
}

fn comparison(figure: &str, rule: &Value) -> Result<String, String> {
    let tests = operators(rule).map(|(sign, value)| {
        let bounds = items(value).iter().map(sql_value).collect::<Result<Vec<_>, _>>()?;
        if bounds.len() != if sign.ends_with("BETWEEN") { 2 } else { 1 } {
            return Err(format!("{value} is not what its operator takes"));
        }
        Ok(format!("{figure} {sign} {}", bounds.join(" AND ")))
    });
    let tests = tests.collect::<Result<Vec<_>, String>>()?;
    if tests.is_empty() { Err("it has no operator, such as `mustBe`".into()) } else { Ok(tests.join(" AND ")) }
}
