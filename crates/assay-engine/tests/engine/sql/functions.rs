use assay_engine::Plan;
use assay_model::Status;
use assay_sql::{Dialect, QueryLevel, Template, function_names};
use serde_json::json;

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

/// The allow-list and the rewrites are in one crate, and the functions that they rely on in another.
#[test]
fn every_allowed_function_gives_a_value_for_some_arguments() {
    for dialect in [Dialect::Standard, Dialect::Spark, Dialect::Tsql] {
        let mut untried = function_names(dialect);
        let standard = function_names(Dialect::Standard);
        untried.retain(|name| dialect == Dialect::Standard || !standard.contains(name));
        for arguments in ARGUMENTS {
            let query = |name| {
                format!(
                    "SELECT count(v) > 0 AS condition FROM (SELECT {name}{arguments} AS v FROM {{{{input_view}}}}) t"
                )
            };
            let parses = |name| Template::rule(&query(name), dialect, &[], Some(QueryLevel::Dataset), &[]).is_ok();
            let tried: Vec<_> = untried.iter().copied().filter(|&name| parses(name)).collect();
            if tried.is_empty() {
                continue;
            }
            let rules = tried.iter().map(|&name| json!({"dialect": dialect, "level": "dataset", "sql": query(name)}));
            let checks = super::judge(&[("main", MAIN)], &Vec::from_iter(rules), Plan::Tuned).report.checks;
            for (name, _) in tried.iter().zip(checks).filter(|(_, check)| check.status == Status::Fail) {
                untried.retain(|other| other != name);
            }
        }
        assert_eq!(untried, [""; 0], "in {dialect:?}");
    }
}
