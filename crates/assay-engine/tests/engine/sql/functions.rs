use assay_engine::Plan;
use assay_model::Status;
use assay_sql::{Dialect, Template, function_names};
use serde_json::{Value, json};

const MAIN: &str = "n,x,s,d\n1,0.5,ab,2025-01-31\n2,0.25,cd,2025-02-01\n";

const ARGUMENTS: &[&str] = &[
    "(n)",
    "(s)",
    "(d)",
    "()",
    "(n, n)",
    "(s, 2)",
    "(s, 'a')",
    "(s, 'b', 'c')",
    "(s, 'b', 2)",
    "(n > 1)",
    "(n > 1, n, n)",
    "(n, n, n)",
    "(x, 0.5)",
    "('day', d)",
    "('day', d, d)",
    "('day', n, d)",
    "(d, d)",
    "(d, 2)",
    "(d, 'yyyy')",
    "(d, 'month')",
    "(d, '%Y-%m-%d')",
    "(s, 1, 1, s)",
    "(s, 'hex')",
    "('6162', 'hex')",
    "('a', n)",
    "(list_value(n))",
    "(list_value(n), n)",
    "(list_value(n), list_value(n))",
    "(list_value(n), 1, 1)",
    "(list_value(s), ',')",
    "(s, 256)",
    "(INTERVAL '1' DAY, d)",
    "() OVER (ORDER BY n)",
    "(n) OVER (ORDER BY n)",
    "(2) OVER (ORDER BY n)",
    "(n, 2) OVER (ORDER BY n)",
];

/// A rule that fails if the call gives a value; `None` if the call is refused without data.
fn rule(call: &str, dialect: Dialect) -> Option<Value> {
    let predicate = format!("({call}) IS NULL");
    match Template::rule(&predicate, dialect, &[], None, &[]) {
        Ok(_) => Some(json!({"dialect": dialect, "sql": predicate})),
        Err(error) if error.code == "aggregate-in-predicate" => {
            let query = format!("SELECT count(v) > 0 AS condition FROM (SELECT {call} AS v FROM {{{{input_view}}}}) t");
            Some(json!({"dialect": dialect, "level": "dataset", "sql": query}))
        }
        Err(_) => None,
    }
}

/// The allow-list and the rewrites are in one crate, and the functions that they rely on in another.
#[test]
fn every_allowed_function_gives_a_value_for_some_arguments() {
    for dialect in [Dialect::Standard, Dialect::Spark, Dialect::Tsql] {
        let mut untried = function_names(dialect);
        let standard = function_names(Dialect::Standard);
        untried.retain(|name| dialect == Dialect::Standard || !standard.contains(name));
        for arguments in ARGUMENTS {
            let (tried, rules): (Vec<_>, Vec<_>) =
                untried.iter().filter_map(|&name| Some((name, rule(&format!("{name}{arguments}"), dialect)?))).unzip();
            if tried.is_empty() {
                continue;
            }
            let checks = super::judge(&[("main", MAIN)], &rules, Plan::Tuned).report.checks;
            for (name, _) in tried.iter().zip(checks).filter(|(_, check)| check.status == Status::Fail) {
                untried.retain(|other| other != name);
            }
        }
        assert_eq!(untried, [""; 0], "in {dialect:?}");
    }
}
