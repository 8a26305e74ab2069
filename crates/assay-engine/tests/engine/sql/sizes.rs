use assay_engine::Plan;
use assay_model::{CheckReport, Status};
use serde_json::json;

/// `code` is text, so that comparing it with a number needs guards.
const MAIN: &str = "n,code\n1,01\n2,02\n3,9999\n";

fn checks(predicate: String) -> [CheckReport; 2] {
    let rules = [json!({"sql": predicate})];
    [Plan::Tuned, Plan::Plain].map(|plan| super::judge(&[("main", MAIN)], &rules, plan).report.checks.remove(0))
}

fn nested(levels: usize, innermost: &str, wrap: impl Fn(&str, usize) -> String) -> String {
    (0..levels).fold(innermost.to_owned(), |inner, level| wrap(&inner, level))
}

#[test]
fn long_and_deep_predicates_are_judged() {
    let listed = |count: i32, item: fn(i32) -> String, separator| Vec::from_iter((0..count).map(item)).join(separator);
    for predicate in [
        format!("n IN ({})", listed(1000, |item| (2 - item).to_string(), ", ")),
        listed(200, |item| format!("n = {}", 2 - item), " OR "),
        listed(20, |item| format!("code = {item}"), " OR "),
        format!("n{} < 203", " + 1".repeat(200)),
        nested(50, "n", |inner, _| format!("abs({inner})")) + " < 3",
        nested(4, "n < 3", |inner, level| {
            format!("EXISTS (SELECT 1 FROM main m{level} WHERE m{level}.n = {{{{n}}}} AND {inner})")
        }),
    ] {
        for check in checks(predicate.clone()) {
            assert_eq!((check.failed, check.unknown), (1, 0), "{}: {:.80}", check.message, predicate);
        }
    }
}

#[test]
fn one_expression_may_read_many_windows() {
    let sums = Vec::from_iter((0..16).map(|more| format!("max(n + {more}) OVER (PARTITION BY code)"))).join(" + ");
    let rules = [json!({"merge_on": ["n"], "violations": format!("SELECT n FROM main QUALIFY {sums} = 16 * 3 + 120")})];
    let check = super::judge(&[("main", MAIN)], &rules, Plan::Tuned).report.checks.remove(0);
    assert_eq!(check.failed, 1, "{}", check.message);
}

#[test]
fn sql_that_doubles_with_each_level_is_refused() {
    let laterals = (0..30).map(|level| format!(" CROSS JOIN LATERAL (SELECT n + {level} AS v) t{level}"));
    for predicate in [
        nested(40, "n", |inner, _| format!("coalesce({inner}, 0)")) + " < 3",
        "true".to_owned() + &laterals.collect::<String>(),
    ] {
        for check in checks(predicate) {
            assert!(check.status == Status::Error && check.message.contains("split it"), "{}", check.message);
        }
    }
}
