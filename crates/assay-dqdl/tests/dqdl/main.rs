//! Tests of `assay-dqdl`.

mod casts;
mod conditions;
mod grammar;
mod limits;
mod mistakes;
mod mutations;
mod patterns;

use assay_dqdl::{Assertion, DqdlError, Measure, RowTest, Ruleset, ValueMeasure};

/// Each error on a line: the text at fault, the message and the help.
fn show(text: &str, errors: &[DqdlError]) -> String {
    let line = |error: &DqdlError| {
        let help = error.help.as_ref().map(|help| format!(" [{help}]")).unwrap_or_default();
        format!("«{}» {}{help}", &text[error.span.clone()], error.message)
    };
    errors.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn ruleset(text: &str) -> Ruleset {
    assay_dqdl::parse(text).unwrap_or_else(|errors| panic!("{text}\n{}", show(text, &errors)))
}

fn refusal(text: &str) -> String {
    show(text, &assay_dqdl::parse(text).expect_err(text))
}

fn in_rules(rules: &str) -> String {
    format!("Rules = [ {rules} ]")
}

fn assertion(rule: &str) -> Assertion {
    ruleset(&in_rules(rule)).rules[0].test.assertions()[0].clone()
}

fn row_test(rule: &str) -> RowTest {
    match assertion(rule).metric.measure {
        Measure::Values { measure: ValueMeasure::Share(_, test), .. } => test,
        other => panic!("{rule} tests no rows: {other:?}"),
    }
}
